"""Pretrained smp and transformers models, from the Hugging Face hub or from a saved folder."""

import json
import shutil
from pathlib import Path
from typing import Any

import segmentation_models_pytorch as smp
import transformers
from huggingface_hub import hf_hub_download, snapshot_download
from torch import Tensor

from viewshift.core.errors import InputError
from viewshift.core.labels.vocabulary import CLASS_COUNT
from viewshift.pipeline.perception.config import Task
from viewshift.pipeline.perception.fetching import loading_from_hub
from viewshift.pipeline.perception.network import Network

ADE_CHANNELS = CLASS_COUNT - 1
SMP_PREPROCESSING = "albumentations_config.json"


class HubNetwork(Network):
    """Frames are stretched to the square that the model was trained on: DPT takes nothing else."""

    class_ids = range(1, CLASS_COUNT)
    side = 512

    def input_size(self, height: int, width: int) -> tuple[int, int]:
        return self.side, self.side


class SmpNetwork(HubNetwork):
    def __init__(self, folder: Path, task: Task) -> None:
        super().__init__()
        if task != "labels":
            raise InputError(f"{folder} is an smp segmenter, not a depth net")
        if not (folder / "model.safetensors").is_file():
            raise InputError(f"{folder} has no model.safetensors; pickled weights are not loaded")
        self.folder = folder
        self.model = smp.from_pretrained(str(folder), encoder_weights=None, strict=True)
        _check_channels(self.model.config["classes"], folder)
        if (folder / SMP_PREPROCESSING).is_file():
            steps = json.loads((folder / SMP_PREPROCESSING).read_bytes())["transform"]["transforms"]
            for step in steps:
                self._adopt(step)

    def _adopt(self, step: dict[str, Any]) -> None:
        if "mean" in step:
            scale = step.get("max_pixel_value", 255) / 255
            self.mean, self.std = ([v * scale for v in step[key]] for key in ("mean", "std"))
        side = step.get("height") or step.get("max_size")
        if isinstance(side, int):
            self.side = side

    def forward(self, images: Tensor) -> Tensor:
        return self.model(images)

    def save(self, folder: Path) -> None:
        for name in ("config.json", "model.safetensors", SMP_PREPROCESSING):
            if (self.folder / name).is_file():
                shutil.copyfile(self.folder / name, folder / name)


class TransformersNetwork(HubNetwork):
    def __init__(self, location: str, task: Task) -> None:
        super().__init__()
        kind = (
            transformers.AutoModelForSemanticSegmentation
            if task == "labels"
            else transformers.AutoModelForDepthEstimation
        )
        self.task = task
        self.model, report = kind.from_pretrained(
            location, weights_only=True, output_loading_info=True
        )
        # DPT declares a layer in its first fusion block that it never runs; some files omit it.
        missing = [k for k in report["missing_keys"] if "layers.0.residual_layer1" not in k]
        if missing:
            raise InputError(
                f"{location} has no trained weights for {len(missing)} tensors, such as "
                f"{min(missing)}; its output would be noise. Name a fully trained model"
            )
        if task == "labels":
            _check_channels(self.model.config.num_labels, location)
        self.processor = transformers.AutoImageProcessor.from_pretrained(location)
        self.mean, self.std = self.processor.image_mean, self.processor.image_std
        size = dict(self.processor.size)
        self.side = size.get("height") or size["shortest_edge"]

    def forward(self, images: Tensor) -> Tensor:
        output = self.model(pixel_values=images)
        if self.task == "labels":
            return output.logits
        depth = output.predicted_depth[:, None]
        # Despite its name, that is inverse depth unless the model says it is metric.
        config = self.model.config
        metric = getattr(config, "depth_estimation_type", "") == "metric"
        return 1 / depth.clamp(min=1e-3) if metric or config.model_type == "glpn" else depth

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self.processor.save_pretrained(folder)


def _check_channels(channels: int, location: object) -> None:
    if channels != ADE_CHANNELS:
        raise InputError(f"{location} predicts {channels} classes; ADE20K's 150 are needed")


def load_hub_network(location: str, task: Task) -> Network:
    """`location` is a folder or a hub name."""
    local = Path(location).is_dir()
    with loading_from_hub(location):
        config = (
            Path(location, "config.json") if local else hf_hub_download(location, "config.json")
        )
        if "_model_class" not in json.loads(Path(config).read_bytes()):
            return TransformersNetwork(location, task)
        if not local:
            location = snapshot_download(location, allow_patterns=["*.json", "*.safetensors"])
        return SmpNetwork(Path(location), task)
