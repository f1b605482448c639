"""A network fitted by this project, and the folder that holds it."""

import json
import re
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, Self

from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval

from viewshift.core.errors import InputError
from viewshift.core.settings import Settings, validate
from viewshift.pipeline.perception.architectures import DinoFeatures, MidasNet, PyramidHead, pspnet
from viewshift.pipeline.perception.config import Task
from viewshift.pipeline.perception.network import Network

DESCRIPTION_FILE, WEIGHTS_FILE = "viewshift.json", "model.safetensors"


def is_dino(encoder: str) -> bool:
    return "dinov2" in encoder.lower()


class Description(Settings):
    format: Literal[1] = 1
    task: Task
    encoder: str
    size: int
    class_ids: list[int]
    dino_config: dict[str, Any] | None = None


class FittedNetwork(Network):
    def __init__(self, description: Description, fetch_encoder: bool) -> None:
        super().__init__()
        self.description, self.class_ids = description, description.class_ids
        encoder, outputs = description.encoder, max(len(description.class_ids), 1)
        self.frozen: nn.Module = nn.Identity()
        self.head: nn.Module
        self.multiple = 8
        if is_dino(encoder):
            features = DinoFeatures(self._dino(fetch_encoder))
            self.frozen, self.multiple = features, features.patch
            self.head = PyramidHead(features.channels, outputs)
        elif description.task == "labels":
            self.head = pspnet(encoder, outputs, "." in encoder, fetch_encoder)
        else:
            self.head = MidasNet(encoder, "." in encoder, fetch_encoder)

    def _dino(self, fetch: bool) -> nn.Module:
        # Seconds to import, and a ResNet has no need of it.
        from transformers import AutoConfig, AutoModel

        if not fetch:
            return AutoModel.from_config(AutoConfig.for_model(**self.description.dino_config or {}))
        model = AutoModel.from_pretrained(self.description.encoder, weights_only=True)
        update = {"dino_config": model.config.to_dict()}
        self.description = self.description.model_copy(update=update)
        return model

    def for_inference(self, mixed: bool) -> Self:
        """A ResNet's batch norms are folded into the convolutions before them.

        Not the first, which sees the pixels: folding that one costs accuracy in bfloat16.
        """
        if re.match(r"resnet\d", self.description.encoder):
            for parent in list(self.eval().modules()):
                for (first, conv), (second, norm) in pairwise(list(parent.named_children())):
                    if (
                        type(conv) is nn.Conv2d
                        and type(norm) is nn.BatchNorm2d
                        and conv.in_channels > 3
                    ):
                        setattr(parent, first, fuse_conv_bn_eval(conv, norm))
                        setattr(parent, second, nn.Identity())
        return super().for_inference(mixed)

    def input_size(self, height: int, width: int) -> tuple[int, int]:
        scale = self.description.size / min(height, width) / self.multiple
        return round(height * scale) * self.multiple, round(width * scale) * self.multiple

    def forward(self, images: Tensor) -> Tensor:
        return self.head(self.frozen(images))

    def save(self, folder: Path) -> None:
        (folder / DESCRIPTION_FILE).write_text(self.description.model_dump_json(indent=2))
        weights = {name: value.contiguous() for name, value in self.state_dict().items()}
        save_file(weights, folder / WEIGHTS_FILE)

    @classmethod
    def load(cls, folder: Path, task: Task) -> "FittedNetwork":
        path = folder / DESCRIPTION_FILE
        description = validate(Description, json.loads(path.read_bytes()), str(path))
        if description.task != task:
            raise InputError(f"{folder} holds a network for {description.task}, not for {task}")
        network = cls(description, fetch_encoder=False)
        network.load_state_dict(load_file(folder / WEIGHTS_FILE))
        return network
