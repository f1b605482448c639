"""pix2pix's U-Net (Isola et al., 2017), with the camera code spread over its input."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from viewshift.core.labels.vocabulary import CLASS_COUNT, UNKNOWN
from viewshift.model.base import LayoutModel, Losses, SoftLayout
from viewshift.model.batch import Query, Target
from viewshift.model.blocks.layers import (
    CAMERA_CODE_SIZE,
    ClassEmbedding,
    camera_code,
    conv,
    resize,
    resize_ids,
)
from viewshift.model.config import ModelConfig

CLASS_SIZE, SIDE, FEATURES = 15, 128, 32
DROPOUT_LEVELS = 3


def _up(inputs: int, outputs: int, dropout: bool) -> nn.Module:
    layer = nn.ConvTranspose2d(inputs, outputs, 4, 2, 1, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.Dropout(0.5 * dropout), nn.ReLU())


class UNet(LayoutModel):
    """`model.width=512` gives pix2pix's own channel counts."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        channels = [config.width // 8 * factor for factor in (1, 2, 4, 8, 8, 8, 8)]
        self.classes = ClassEmbedding(CLASS_SIZE)
        sizes = pairwise([CLASS_SIZE + CAMERA_CODE_SIZE, *channels])
        self.down = nn.ModuleList(conv(inputs, outputs, 4, 2) for inputs, outputs in sizes)
        self.up = nn.ModuleList(
            _up(inputs * (2 if level else 1), outputs, level < DROPOUT_LEVELS)
            for level, (inputs, outputs) in enumerate(pairwise([*channels[::-1], FEATURES]))
        )
        self.output = nn.Linear(FEATURES, CLASS_COUNT)

    def forward(self, query: Query) -> Tensor:
        """Each pixel's features. Logits for all 151 classes are made only where needed."""
        camera = camera_code(query.pose, query.intrinsics, query.target_intrinsics)
        spread = camera[:, None, None].expand(-1, SIDE, SIDE, -1)
        skips = [
            torch.cat([self.classes(resize_ids(query.layout, SIDE)), spread], dim=3).permute(
                0, 3, 1, 2
            )
        ]
        for block in self.down:
            skips.append(block(skips[-1]))
        features = self.up[0](skips.pop())
        for block in self.up[1:]:
            features = block(torch.cat([features, skips.pop()], dim=1))
        return resize(features, query.layout.shape[-1]).permute(0, 2, 3, 1)

    def losses(self, query: Query, target: Target) -> Losses:
        row, column = torch.randint(2, (2,))
        logits = self.output(self(query)[:, row::2, column::2])
        truth = target.layout[:, row::2, column::2].flatten()
        entropy = nn.functional.cross_entropy(logits.flatten(0, 2), truth, ignore_index=UNKNOWN)
        classes = torch.arange(CLASS_COUNT, device=self.device).expand(len(logits), -1)
        soft = SoftLayout(logits.softmax(dim=3).permute(0, 3, 1, 2), classes)
        return Losses({"layout": self.config.loss.layout * entropy}, soft)

    def predict(self, query: Query) -> Tensor:
        return torch.stack([self.output(features).argmax(dim=2) for features in self(query)])
