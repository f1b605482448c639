"""Networks of the real classes, with random weights."""

import json

import diffusers
import torch
import transformers

from viewshift.core.labels.vocabulary import IDS
from viewshift.pipeline.perception.fitted import Description, FittedNetwork


def tiny_perception(folder):
    """In `labels`, which knows sea and sky, and in `depth`."""
    for task, class_ids in (("labels", [IDS["sea"], IDS["sky"]]), ("depth", [])):
        (folder / task).mkdir()
        about = Description(task=task, encoder="resnet18", size=64, class_ids=class_ids)
        FittedNetwork(about, False).save(folder / task)


def tiny_pipeline(folder):
    torch.manual_seed(0)
    sizes = {"block_out_channels": (8, 8), "norm_num_groups": 4, "layers_per_block": 1}
    unet = diffusers.UNet2DConditionModel(
        sample_size=16,
        down_block_types=("DownBlock2D", "CrossAttnDownBlock2D"),
        up_block_types=("CrossAttnUpBlock2D", "UpBlock2D"),
        cross_attention_dim=8,
        attention_head_dim=2,
        **sizes,
    )
    control = diffusers.ControlNetModel.from_unet(unet, conditioning_embedding_out_channels=(4, 8))
    for weights in control.parameters():
        torch.nn.init.normal_(weights, std=0.3)
    control.save_pretrained(folder / "control")
    blocks = {
        "down_block_types": ["DownEncoderBlock2D"] * 2,
        "up_block_types": ["UpDecoderBlock2D"] * 2,
    }
    words = {
        word: at for at, word in enumerate(["<|startoftext|>", "<|endoftext|>", "a</w>", "b</w>"])
    }
    (folder / "vocab.json").write_text(json.dumps(words))
    (folder / "merges.txt").write_text("#version: 0.2\n")
    text = transformers.CLIPTextConfig(
        vocab_size=4,
        hidden_size=8,
        intermediate_size=8,
        num_hidden_layers=1,
        num_attention_heads=2,
        bos_token_id=0,
        eos_token_id=1,
    )
    diffusers.StableDiffusionPipeline(
        diffusers.AutoencoderKL(**blocks, **sizes),
        transformers.CLIPTextModel(text),
        transformers.CLIPTokenizer.from_pretrained(folder, model_max_length=8),
        unet,
        diffusers.DDIMScheduler(steps_offset=1, clip_sample=False),
        None,
        None,
        requires_safety_checker=False,
    ).save_pretrained(folder / "base")
    return {"checkpoint": folder / "control", "base_model": folder / "base"}
