import json
import os

import huggingface_hub
import numpy as np
import pytest
import segmentation_models_pytorch as smp
import torch
import transformers
from footage import on_the_cpu, save, stop_once_at
from torch import nn

from viewshift.core.errors import InputError
from viewshift.core.runtime.config import RunConfig
from viewshift.pipeline.perception.config import HUB_DEFAULTS, NetworkConfig, NetworkPlan
from viewshift.pipeline.perception.fitted import Description, FittedNetwork
from viewshift.pipeline.perception.fitting import HeadLesson
from viewshift.pipeline.perception.loading import load_network
from viewshift.pipeline.perception.losses import scale_and_shift_invariant_loss
from viewshift.pipeline.perception.network import Network
from viewshift.pipeline.perception.planning import plan_network
from viewshift.pipeline.perception.preparing import prepare_network

TINY_VIT = {"hidden_size": 16, "num_hidden_layers": 4, "num_attention_heads": 2}


def prepare(plan, location, folder):
    folder.mkdir(exist_ok=True)
    return prepare_network(plan, str(location), folder, folder / "scratch", RunConfig())


def two_tone(edge, height=48, width=64):
    left = np.broadcast_to(np.arange(width) < edge, (height, width))
    return np.where(left[..., None], [220, 40, 40], [40, 40, 220]).astype(np.uint8), left


@pytest.fixture(scope="module")
def stills(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stills")
    for edge in range(8, 56, 3):
        image, left = two_tone(edge)
        split = folder / ("test" if edge % 4 == 0 else "train")
        save(split / "images" / f"{edge}.JPG", image)
        save(split / "labels" / f"{edge}.png", np.where(left, 1, 24).astype(np.uint8))
        save(split / "depth" / f"{edge}.png", np.where(left, 1000, 3000).astype(np.uint16))
    save(folder / "train" / "images" / "lonely.png", image)
    return folder


@pytest.fixture(scope="module")
def dino(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dinov2")
    torch.manual_seed(0)
    transformers.Dinov2Model(transformers.Dinov2Config(**TINY_VIT, patch_size=4)).save_pretrained(
        folder
    )
    return str(folder)


@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize("task", ["labels", "depth"])
def test_a_fitted_network_learns_and_is_the_same_alone_or_in_a_batch(
    stills, dino, tmp_path, task, frozen
):
    plan = NetworkPlan(
        task=task, action="fit", encoder=dino if frozen else "resnet18", steps=50, size=48
    )
    about = prepare(plan, stills, tmp_path)
    assert (about["fitted_on"], about["scored_on"], about["skipped"]) == (12, 4, 1)
    assert about["accuracy"] > 0.95 if task == "labels" else about["abs_rel"] < 0.15
    network, frames = (
        load_network(tmp_path, task).train(),
        [two_tone(edge)[0] for edge in (20, 30, 40)],
    )
    run = network.labels if task == "labels" else network.disparity
    # A GPU's convolutions round differently in another batch, by up to 0.002.
    slack = 5e-3 if torch.cuda.is_available() else 1e-4
    assert run(frames[:1], 48, 64)[0] == pytest.approx(run(frames, 48, 64)[0], abs=slack)
    with pytest.raises(InputError, match=f"holds a network for {task}"):
        load_network(tmp_path, "depth" if task == "labels" else "labels")


@pytest.mark.parametrize(("task", "stride"), [("labels", 8), ("depth", 4)])
def test_a_pretrained_encoders_output_spans_the_frame(task, stride):
    description = Description(task=task, encoder="resnet18.a1_in1k", size=64, class_ids=[1])
    network = FittedNetwork(description, fetch_encoder=False).eval()
    assert network(torch.zeros(1, 3, 64, 104)).shape == (1, 1, 64 // stride, 104 // stride)


class RedOrBlue(Network):
    class_ids = range(1, 151)

    def __init__(self):
        super().__init__()
        self.unused = nn.Parameter(torch.zeros(1))

    def input_size(self, height, width):
        return 96, 160

    def forward(self, images):
        return nn.functional.avg_pool2d(images[:, ::2], 4)


@pytest.mark.parametrize("size", [(360, 640), (361, 641)])
def test_labels_line_up_with_frames_of_odd_sizes(size):
    image, left = two_tone(400, *size)
    assert (RedOrBlue().labels([image], *size)[0] == np.where(left, 1, 2)).mean() > 0.996


def test_the_depth_loss_ignores_scale_and_shift_but_not_sign():
    depth = torch.rand(2, 16, 16, generator=torch.Generator().manual_seed(0)) + 1
    assert scale_and_shift_invariant_loss(3 / depth[:, None] + 5, depth) < 0.01
    assert scale_and_shift_invariant_loss(depth[:, None], depth) > 1


def test_an_smp_model_is_read_with_its_preprocessing_and_channel_0_is_wall(tmp_path):
    model = smp.UPerNet("tu-resnet10t", encoder_weights=None, classes=150, decoder_channels=8)
    model.segmentation_head[0].bias.data[0] = 1e3
    model.save_pretrained(tmp_path / "a")
    steps = [
        {"height": 64, "width": 64},
        {"mean": [51] * 3, "std": [102] * 3, "max_pixel_value": 1},
    ]
    (tmp_path / "a/albumentations_config.json").write_text(
        json.dumps({"transform": {"transforms": steps}})
    )
    prepare(NetworkPlan(task="labels", action="load"), tmp_path / "a", tmp_path)
    network = load_network(tmp_path, "labels")
    assert network.input_size(9, 16) == (64, 64) and network.mean == pytest.approx([0.2] * 3)
    assert (network.labels([two_tone(9)[0]], 9, 16) == 1).all()


def segformer(folder, kind, classes=150):
    sizes = {"depths": [1] * 4, "hidden_sizes": [8] * 4, "num_attention_heads": [1] * 4}
    kind(
        transformers.SegformerConfig(**sizes, decoder_hidden_size=8, num_labels=classes)
    ).save_pretrained(folder)
    transformers.SegformerImageProcessor(size={"height": 64, "width": 64}).save_pretrained(folder)
    return folder


def test_a_transformers_segmenter_must_be_whole_and_of_ade20k(tmp_path):
    whole = transformers.SegformerForSemanticSegmentation
    labels = load_network(segformer(tmp_path / "a", whole), "labels").labels(
        [two_tone(9)[0]], 9, 16
    )
    assert labels.shape == (1, 9, 16) and labels.min() >= 1
    with pytest.raises(InputError, match="no trained weights"):
        load_network(segformer(tmp_path / "b", transformers.SegformerModel), "labels")
    with pytest.raises(InputError, match="19 classes"):
        load_network(segformer(tmp_path / "c", whole, 19), "labels")


def test_dpt_takes_frames_that_are_not_square_and_a_bin_file_of_tensors_alone(tmp_path):
    neck = {
        "neck_hidden_sizes": [8] * 4,
        "fusion_hidden_size": 8,
        "backbone_out_indices": [0, 1, 2, 3],
    }
    model = transformers.DPTForDepthEstimation(
        transformers.DPTConfig(**TINY_VIT, **neck, image_size=64)
    )
    model.save_pretrained(tmp_path)
    transformers.DPTImageProcessor(size={"height": 64, "width": 64}).save_pretrained(tmp_path)
    first = load_network(tmp_path, "depth").disparity([two_tone(9)[0]], 9, 16)
    assert first.shape == (1, 9, 16)
    (tmp_path / "model.safetensors").unlink()
    torch.save(model.state_dict(), tmp_path / "pytorch_model.bin")
    loaded = load_network(tmp_path, "depth").model.cpu().state_dict()
    assert all(torch.equal(loaded[name], one) for name, one in model.state_dict().items())

    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"weight": MakesAFolder()}, tmp_path / "pytorch_model.bin")
    with pytest.raises(InputError, match="more than tensors"):
        load_network(tmp_path, "depth")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("task", ["labels", "depth"])
def test_with_no_hub_one_error_says_what_to_do(task, tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(InputError, match=r"out of reach.*fit:FOLDER"):
        load_network(HUB_DEFAULTS[task], task)


@on_the_cpu
def test_a_stopped_fit_goes_on_to_the_same_network(stills, dino, tmp_path, monkeypatch):
    plan = NetworkPlan(task="labels", action="fit", encoder=dino, steps=6, size=48)
    prepare(plan, stills, tmp_path / "a")
    steps = stop_once_at(3, monkeypatch)
    with pytest.raises(KeyboardInterrupt):
        prepare(plan, stills, tmp_path / "b")
    monkeypatch.setattr(HeadLesson, "_features", lambda *_: pytest.fail("features were lost"))
    prepare(plan, stills, tmp_path / "b")
    a, b = ((tmp_path / name / "model.safetensors").read_bytes() for name in "ab")
    assert steps == [0, 1, 2, 3, 3, 4, 5] and a == b


def test_auto_never_labels_real_frames_with_a_network_of_generated_rooms(tmp_path):
    assert plan_network("labels", NetworkConfig(), True, tmp_path.joinpath).action == "fit"
    assert (
        plan_network("labels", NetworkConfig(), False, tmp_path.joinpath).location
        == HUB_DEFAULTS["labels"]
    )
    for model in ("gvien", "fit:nowhere"):
        with pytest.raises(InputError, match=r"depth\.model"):
            plan_network("depth", NetworkConfig(model=model), False, tmp_path.joinpath)


@pytest.mark.parametrize("task", ["labels", "depth"])
@pytest.mark.parametrize("encoder", ["resnet18", "resnet18.a1_in1k"])
def test_a_network_made_ready_for_inference_answers_as_before(task, encoder):
    torch.manual_seed(0)
    description = Description(
        task=task, encoder=encoder, size=64, class_ids=[1, 2][: 1 + (task == "labels")]
    )
    network, images = FittedNetwork(description, fetch_encoder=False), torch.randn(4, 3, 64, 96)
    with torch.no_grad():
        network.train()(3 * images + 1)
        before, after = network.eval()(images), network.for_inference(mixed=False)(images)
    assert sum(isinstance(layer, nn.BatchNorm2d) for layer in network.modules()) == 1
    assert after.numpy() == pytest.approx(before.numpy(), abs=1e-4) and before.std() > 1e-3
