"""A tiny model of each family's real class, against what transformers itself makes of it."""

import json
import string
from copy import deepcopy
from functools import partial

import numpy as np
import pytest
import torch
import transformers as tf
from safetensors.torch import load_file, save_file
from scipy.ndimage import gaussian_filter

from viewshift.core.errors import InputError
from viewshift.core.labels.vocabulary import NAMES
from viewshift.core.runtime import device
from viewshift.pipeline.perception import network as interface
from viewshift.pipeline.perception.fitted import Description, FittedNetwork
from viewshift.pipeline.perception.loading import load_network
from viewshift.pipeline.perception.transformers_nets import DEPTH_FAMILIES, MASK_FAMILIES, UNSUITED

pytestmark = pytest.mark.usefixtures("no_gpu")

SQUARE, SHORT = {"size": {"height": 64, "width": 64}}, {"shortest_edge": 64, "longest_edge": 99}
VIT = {"hidden_size": 16, "num_hidden_layers": 4, "num_attention_heads": 2, "image_size": 64}
STAGES = {"out_indices": [1, 2, 3, 4]}
TOKENS = VIT | STAGES | {"reshape_hidden_states": False}
BEIT = VIT | STAGES | {"intermediate_size": 16, "auxiliary_channels": 8}
MIT = {"depths": [1] * 4, "hidden_sizes": [8] * 4, "num_attention_heads": [1] * 4}
MIT |= {"decoder_hidden_size": 8}
NECK = {"neck_hidden_sizes": [8] * 4, "fusion_hidden_size": 8}
DPT = VIT | NECK | {"intermediate_size": 16, "backbone_out_indices": [0, 1, 2, 3]}
SWIN = {"model_type": "swin", "embed_dim": 8, "depths": [1] * 4, "num_heads": [1] * 4} | STAGES
SWIN |= {"window_size": 2}
DINO = {"backbone_config": {"model_type": "dinov2", "patch_size": 14} | TOKENS} | NECK
ANYTHING = DINO | {"reassemble_hidden_size": 16, "head_hidden_size": 8}
TIPS = {"backbone_config": {"model_type": "tipsv2_vision_model"} | TOKENS | {"patch_size": 16}}
QUERIES = {"backbone_config": SWIN, "num_queries": 6, "encoder_layers": 1, "decoder_layers": 2}
QUERIES |= {"hidden_dim": 32, "dim_feedforward": 16, "encoder_feedforward_dim": 16}
EOMT = VIT | {"num_blocks": 1, "num_queries": 6}
DETR = {"model_type": "detr", "d_model": 32, "decoder_layers": 1, "decoder_ffn_dim": 16}
BIT = {"model_type": "bit", "depths": [1] * 3, "hidden_sizes": [8] * 3, "embedding_size": 8}
BIT |= {"num_groups": 1, "out_indices": [1, 2, 3], "layer_type": "bottleneck"}
BIT |= {"global_padding": "same", "embedding_dynamic_padding": True}
BINS = [{"name": n, "n_bins": 4, "min_depth": 0.001, "max_depth": 10.0} for n in ("nyu", "kitti")]
ZOE = NECK | {"backbone_config": {"model_type": "beit"} | BEIT | TOKENS, "bottleneck_features": 8}
ZOE |= {"num_relative_features": 8, "bin_embedding_dim": 8, "bin_configurations": BINS[:1]}
TWO_HEADS = {"bin_configurations": BINS, "num_patch_transformer_layers": 4}
TWO_HEADS |= {"patch_transformer_hidden_size": 128, "patch_transformer_intermediate_size": 8}
TWO_HEADS |= {"patch_transformer_num_attention_heads": 1, "bin_embedding_dim": 128}
PRO = {
    f"{part}_model_config": {"model_type": "dinov2", "patch_size": 4} | VIT | {"image_size": 16}
    for part in ("image", "patch", "fov")
}
PRO |= {"patch_size": 16, "fusion_hidden_size": 8, "intermediate_hook_ids": [1, 0]}
PRO |= {"intermediate_feature_dims": [8] * 2, "scaled_images_feature_dims": [8] * 3}
PRO |= {"merge_padding_value": 0}
MOBILE = {"size": {"shortest_edge": 64}, "crop_size": {"height": 64, "width": 64}}
ATROUS = {"aspp_out_channels": 8}
# As facebook/dpt-dinov2-small-nyu has it.
BYTES = {"do_resize": False, "do_rescale": False, "do_pad": True, "size_divisor": 14}
BYTES |= {"image_mean": [123.675, 116.28, 103.53], "image_std": [58.395, 57.12, 57.375]}
FOURTEENS = {"size": {"height": 56, "width": 56}, "ensure_multiple_of": 14}

# Each is a family, its config, the name of its processor, and that one's settings.
SEGMENTERS = {
    "segformer": ("segformer", MIT, "Segformer", SQUARE),
    "upernet": ("upernet", {"backbone_config": SWIN, "hidden_size": 8}, "Segformer", SQUARE),
    "beit": ("beit", BEIT, "Beit", SQUARE),
    "data2vec": ("data2vec-vision", BEIT, "Beit", SQUARE),
    "dpt": ("dpt", DPT, "DPT", SQUARE),
    "tips": ("tipsv2_dpt", TIPS | NECK, "Tipsv2Dpt", SQUARE),
    "mobilenet": ("mobilenet_v2", {"depth_multiplier": 0.1}, "MobileNetV2", MOBILE),
    "mobilevit": (
        "mobilevit",
        ATROUS | {"hidden_sizes": [8] * 3, "neck_hidden_sizes": [8] * 7},
        "MobileViT",
        MOBILE,
    ),
    "mobilevit2": ("mobilevitv2", ATROUS | {"width_multiplier": 0.1}, "MobileViT", MOBILE),
    "mask2former": (
        "mask2former",
        QUERIES | {"feature_size": 32, "mask_feature_size": 32},
        "Mask2Former",
        SQUARE,
    ),
    "maskformer": (
        "maskformer",
        {"backbone_config": SWIN, "decoder_config": DETR, "fpn_feature_size": 32},
        "MaskFormer",
        {"size": SHORT},
    ),
    "oneformer": (
        "oneformer",
        QUERIES | {"conv_dim": 32, "mask_dim": 32, "query_dec_layers": 1},
        "OneFormer",
        {"size": SHORT},
    ),
    "eomt": ("eomt", EOMT, "Eomt", {"size": SHORT | {"longest_edge": 64}}),
    "eomt3": ("eomt_dinov3", EOMT, "Eomt", {"size": SHORT | {"longest_edge": 64}}),
}
DISPARITY_NETS = {
    "midas": ("dpt", DPT, "DPT", SQUARE),
    "hybrid": (
        "dpt",
        DPT | {"is_hybrid": True, "backbone_config": BIT, "backbone_featmap_shape": [1, 8, 4, 4]},
        "DPT",
        SQUARE,
    ),
    "swin": (
        "dpt",
        NECK
        | {
            "backbone_config": SWIN | {"model_type": "swinv2"},
            "neck_hidden_sizes": [8, 16, 32, 64],
        },
        "DPT",
        SQUARE,
    ),
    "relative": ("depth_anything", ANYTHING, "DPT", FOURTEENS),
    "pro": ("depth_pro", PRO, "DepthPro", SQUARE),
}
METRIC_NETS = {
    "metric": ("depth_anything", ANYTHING | {"depth_estimation_type": "metric"}, "DPT", FOURTEENS),
    "dinov2": ("dpt", DINO, "DPT", BYTES),
    "zoe": ("zoedepth", ZOE, "ZoeDepth", SQUARE | {"do_pad": False, "ensure_multiple_of": 32}),
    "zoe2": (
        "zoedepth",
        ZOE | TWO_HEADS,
        "ZoeDepth",
        SQUARE | {"do_pad": False, "ensure_multiple_of": 32},
    ),
    "glpn": ("glpn", MIT, "GLPN", {}),
    "tips": ("tipsv2_dpt", TIPS | NECK, "Tipsv2Dpt", SQUARE),
}


def require(family):
    if family not in tf.CONFIG_MAPPING:
        pytest.skip(f"{family} is newer than this transformers")


def publish(folder, task, family, settings, processor, steps, names=NAMES[1:]):
    """Saves it in float16. Gives the same weights in float32, and the processor."""
    require(family)
    torch.manual_seed(0)
    kind = tf.AutoModelForDepthEstimation
    if task == "labels":
        settings = settings | {"id2label": dict(enumerate(names))}
        kind = tf.AutoModelForSemanticSegmentation
        kind = tf.AutoModelForUniversalSegmentation if family in MASK_FAMILIES else kind
    model = kind.from_config(tf.AutoConfig.for_model(family, **deepcopy(settings)))
    # As transformers starts them, outputs hardly depend on the picture.
    for layer in model.modules():
        if isinstance(layer, torch.nn.Conv2d | torch.nn.ConvTranspose2d | torch.nn.Linear):
            torch.nn.init.kaiming_normal_(layer.weight, nonlinearity="linear")
        elif isinstance(layer, torch.nn.Embedding) and family not in ("mask2former", "oneformer"):
            torch.nn.init.normal_(layer.weight, std=3)
    model.half().save_pretrained(folder)
    processor = getattr(tf, f"{processor}ImageProcessor")(**steps)
    processor.save_pretrained(folder)
    return kind.from_pretrained(folder, dtype=torch.float32), processor


def add_tokenizer(folder, processor):
    letters = [letter + end for letter in string.ascii_lowercase for end in ("", "</w>")]
    words = ["<|startoftext|>", "<|endoftext|>", *letters]
    tokenizer = tf.CLIPTokenizer(vocab={word: at for at, word in enumerate(words)}, merges=[])
    tokenizer.save_pretrained(folder)
    # The published ones name a file of another repository, which must not be needed.
    path = folder / "preprocessor_config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"class_info_file": "absent.json"}))
    return partial(tf.OneFormerProcessor(processor, tokenizer), task_inputs=["semantic"])


def picture(size, seed=0):
    noise = gaussian_filter(np.random.default_rng(seed).normal(size=(*size, 3)), (4, 4, 0))
    return np.clip(128 + 60 * noise / noise.std(), 0, 255).astype(np.uint8)


def as_a_stage_loads(folder, task):
    (folder / "kept").mkdir()
    load_network(folder, task).save(folder / "kept")
    return load_network(folder / "kept", task).for_inference(mixed=False)


def in_bfloat16(network, monkeypatch):
    for module in (device, interface):
        monkeypatch.setattr(module, "has_fast_bfloat16", lambda _: True)
    return network.for_inference(mixed=True)


@pytest.mark.parametrize("name", SEGMENTERS)
def test_a_segmenter_labels_as_transformers_does(name, tmp_path, monkeypatch):
    model, processor = publish(tmp_path, "labels", *SEGMENTERS[name])
    encode = add_tokenizer(tmp_path, processor) if name == "oneformer" else processor
    network, frame = as_a_stage_loads(tmp_path, "labels"), picture((64, 64))
    with torch.no_grad():
        output = model(**encode(images=[frame], return_tensors="pt"))
    (theirs,) = processor.post_process_semantic_segmentation(output, target_sizes=[(64, 64)])
    ours = network.labels([frame, picture((64, 64), 1)], 64, 64)[0]
    assert len(np.unique(ours)) > 1 and (ours == theirs.numpy() + 1).mean() > 0.9
    assert (in_bfloat16(network, monkeypatch).labels([frame], 64, 64) == ours).mean() > 0.8
    assert network.labels([picture((45, 80))], 9, 16).shape == (1, 9, 16)


@pytest.mark.parametrize("name", DISPARITY_NETS | METRIC_NETS)
def test_every_depth_net_gives_disparity(name, tmp_path):
    model, processor = publish(tmp_path, "depth", *(DISPARITY_NETS | METRIC_NETS)[name])
    network = as_a_stage_loads(tmp_path, "depth")
    frame = picture(network.input_size(45, 80))
    with torch.no_grad():
        theirs = model(**processor(images=[frame], return_tensors="pt")).predicted_depth[0].numpy()
    ours = network.disparity([frame, 255 - frame], *theirs.shape)[0]
    seen = theirs > 0.01
    assert theirs[seen].std() > 1e-3
    expected = 1 / theirs[seen] if name in METRIC_NETS else theirs[seen]
    assert np.allclose(ours[seen], expected, rtol=0.01)


@pytest.mark.parametrize("name", ["hybrid", "metric", "pro", "zoe", "tips"])
def test_depth_nets_run_in_bfloat16(name, tmp_path, monkeypatch):
    publish(tmp_path, "depth", *(DISPARITY_NETS | METRIC_NETS)[name])
    network, frames = load_network(tmp_path, "depth"), [picture((45, 80))]
    exact = network.disparity(frames, 9, 16).ravel()
    rough = in_bfloat16(network, monkeypatch).disparity(frames, 9, 16).ravel()
    assert np.corrcoef(exact, rough)[0, 1] > 0.9


@pytest.mark.parametrize(
    ("task", "family"),
    [("depth", family) for family in (*UNSUITED, "segformer", "vit")]
    + [("labels", family) for family in ("detr", "videomt", "glpn", "vit")],
)
def test_other_families_are_refused_by_name(task, family, tmp_path):
    require(family)
    (tmp_path / "config.json").write_text(json.dumps({"model_type": family}))
    with pytest.raises(InputError, match=f"is a {family} model"):
        load_network(tmp_path, task)


def test_every_depth_family_that_we_take_is_tested():
    tested = {family for family, *_ in (DISPARITY_NETS | METRIC_NETS).values()}
    assert tested == {*DEPTH_FAMILIES}


SYNONYMS = [f"{name.title()} , other" if at % 4 else "synonym" for at, name in enumerate(NAMES[1:])]


@pytest.mark.parametrize(
    ("names", "ids"),
    [
        ([f"LABEL_{at}" for at in range(150)], range(1, 151)),
        (SYNONYMS, range(1, 151)),
        (["background", *SYNONYMS], range(151)),
        (NAMES[:0:-1], range(150, 0, -1)),
        ([f"bird {at}" for at in range(150)], None),
        ([f"LABEL_{at}" for at in range(151)], None),
        (NAMES[1:101], None),
    ],
)
def test_channels_are_read_by_their_names(names, ids, tmp_path):
    publish(tmp_path, "labels", *SEGMENTERS["segformer"], names)
    if ids:
        assert [*load_network(tmp_path, "labels").class_ids] == [*ids]
    else:
        with pytest.raises(InputError, match=f"predicts {len(names)} classes"):
            load_network(tmp_path, "labels")


def test_only_weights_that_never_run_may_be_missing(tmp_path):
    publish(tmp_path, "labels", *SEGMENTERS["upernet"])
    frames, path = [picture((64, 64))], tmp_path / "model.safetensors"
    whole, weights = load_network(tmp_path, "labels").labels(frames, 8, 8), load_file(path)

    def without(part):
        path.unlink()
        save_file({name: one for name, one in weights.items() if part not in name}, path)
        return load_network(tmp_path, "labels")

    assert (without("auxiliary_head").labels(frames, 8, 8) == whole).all()
    with pytest.raises(InputError, match="no trained weights"):
        without("psp_modules")


def test_a_model_that_cannot_run_is_refused_when_it_is_loaded(tmp_path):
    publish(tmp_path / "a", "labels", *SEGMENTERS["oneformer"])
    with pytest.raises(InputError, match="tokenizer"):
        load_network(tmp_path / "a", "labels")
    publish(tmp_path / "b", "depth", *DISPARITY_NETS["hybrid"][:3], FOURTEENS)
    with pytest.raises(InputError, match=f"cannot load the model {tmp_path / 'b'}"):
        load_network(tmp_path / "b", "depth")


def test_damaged_weights_are_one_error(tmp_path):
    publish(tmp_path / "hub", "depth", *DISPARITY_NETS["midas"])
    description = Description(task="depth", encoder="resnet10t", size=64, class_ids=[])
    FittedNetwork(description, fetch_encoder=False).save(tmp_path)
    for folder in (tmp_path / "hub", tmp_path):
        path = folder / "model.safetensors"
        spoilt = {name: one * torch.nan for name, one in load_file(path).items()}
        path.unlink()
        save_file(spoilt, path)
        with pytest.raises(InputError, match=r"NaN|not finite"):
            load_network(folder, "depth")
        path.write_bytes(path.read_bytes()[:5000])
        with pytest.raises(InputError, match="cannot load the model"):
            load_network(folder, "depth")
