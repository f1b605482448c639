"""Pretrained smp and transformers models, from the Hugging Face hub or from a saved folder."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import segmentation_models_pytorch as smp
from huggingface_hub import hf_hub_download, snapshot_download
from torch import Tensor

from viewshift.core.errors import InputError
from viewshift.pipeline.perception.config import Task
from viewshift.pipeline.perception.network import HubNetwork, Network
from viewshift.pipeline.perception.transformers_nets import load_transformers_network

SMP_PREPROCESSING = "albumentations_config.json"


class SmpNetwork(HubNetwork):
    def __init__(self, folder: Path, task: Task) -> None:
        super().__init__()
        if task != "labels":
            raise InputError(f"{folder} is an smp segmenter, not a depth net")
        if not (folder / "model.safetensors").is_file():
            raise InputError(f"{folder} has no model.safetensors; pickled weights are not loaded")
        self.folder = folder
        self.model = smp.from_pretrained(str(folder), encoder_weights=None, strict=True)
        if (classes := self.model.config["classes"]) != len(self.class_ids):
            raise InputError(f"{folder} predicts {classes} classes; ADE20K's 150 are needed")
        if isinstance(head := self.model.segmentation_head, smp.base.SegmentationHead):
            # It would enlarge all 150 classes. We enlarge those that win, to the size asked for.
            del head[1:]
        if (folder / SMP_PREPROCESSING).is_file():
            steps = json.loads((folder / SMP_PREPROCESSING).read_bytes())["transform"]["transforms"]
            for step in steps:
                self._adopt(step)

    def _adopt(self, step: dict[str, Any]) -> None:
        if "mean" in step:
            scale = step.get("max_pixel_value", 255) / 255
            self.mean, self.std = ([v * scale for v in step[key]] for key in ("mean", "std"))
        if sides := step.get("height") or step.get("max_size"):
            side = int(np.max(sides))
            self.size = side, side

    def forward(self, images: Tensor) -> Tensor:
        return self.model(images)

    def save(self, folder: Path) -> None:
        for name in ("config.json", "model.safetensors", SMP_PREPROCESSING):
            if (self.folder / name).is_file():
                shutil.copyfile(self.folder / name, folder / name)


def load_hub_network(location: str, task: Task) -> Network:
    """`location` is a folder or a hub name."""
    local = Path(location).is_dir()
    config = Path(location, "config.json") if local else hf_hub_download(location, "config.json")
    if "_model_class" not in json.loads(Path(config).read_bytes()):
        return load_transformers_network(location, task)
    if not local:
        location = snapshot_download(location, allow_patterns=["*.json", "*.safetensors"])
    return SmpNetwork(Path(location), task)
