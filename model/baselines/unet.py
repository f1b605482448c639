"""pix2pix's U-Net (Isola et al., 2017), with the camera code spread over its input."""

from itertools import pairwise

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from viewshift.core.labels.vocabulary import CLASS_COUNT
from viewshift.model.base import LayoutModel, Losses, SoftLayout
from viewshift.model.batch import Query, Target
from viewshift.model.blocks.layers import (
    CAMERA_CODE_SIZE,
    ClassEmbedding,
    camera_code,
    conv,
    layout_loss,
    resize,
    resize_ids,
    zeroed,
)
from viewshift.model.blocks.objects import masks_of
from viewshift.model.blocks.pixels import ray_maps, stack_maps
from viewshift.model.config import ModelConfig

CLASS_SIZE, SIDE, FEATURES = 15, 128, 32
DROPOUT_LEVELS = 3
KEY_GAIN, KEEP_GAIN = 0.3, 3.0
YAW, FORWARD = 2, 8
"""Their places in the camera code."""


def _up(inputs: int, outputs: int, dropout: bool) -> nn.Module:
    layer = nn.ConvTranspose2d(inputs, outputs, 4, 2, 1, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.Dropout(0.5 * dropout), nn.ReLU())


class Guides(nn.Module):
    """What lets a U-Net learn this task in minutes. With zero weights it changes nothing."""

    def __init__(self, channels: list[int]) -> None:
        super().__init__()
        self.gains = nn.ModuleList(nn.Conv2d(CAMERA_CODE_SIZE + 6, size, 1) for size in channels)
        self.keys, self.keep = nn.Linear(CLASS_SIZE, FEATURES), nn.Conv2d(FEATURES, 1, 1)
        nn.init.constant_(self.keep.bias, 2)  # type: ignore[arg-type]
        self.register_buffer("only_source_classes", torch.ones(()))

    def scaled(self, features: Tensor, level: int, camera: Tensor, lens: Tensor) -> Tensor:
        """How far a pixel moves is a product of the camera's move and of where the pixel is."""
        rays, code = resize(ray_maps(lens), features.shape[-1]), camera[..., None, None]
        places = [rays, rays * code[:, [YAW]], rays * code[:, [FORWARD]]]
        spread = code.expand(-1, -1, *rays.shape[2:])
        return features * (1 + self.gains[level](stack_maps(spread, *places)))


class UNet(LayoutModel):
    """`model.width=512` gives pix2pix's own channel counts."""

    added_later = ("guides.",)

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
        zeroed(self.output)
        self.guides = Guides(channels)

    def forward(self, query: Query) -> tuple[Float[Tensor, "b k h w"], Int[Tensor, "b k"]]:
        """Logits, and the class of each."""
        camera = camera_code(query.pose, query.intrinsics, query.target_intrinsics)
        painted = self.classes.paint(resize_ids(query.layout, SIDE))
        skips = [stack_maps(painted, camera[..., None, None].expand(-1, -1, SIDE, SIDE))]
        for level, block in enumerate(self.down):
            skips.append(self.guides.scaled(block(skips[-1]), level, camera, query.intrinsics))
        features = self.up[0](skips.pop())
        for block in self.up[1:]:
            features = block(torch.cat([features, skips.pop()], dim=1))
        features, (classes, allowed) = (
            resize(features, query.layout.shape[-1]),
            self._classes(query),
        )
        keys = self.output.weight[classes] + KEY_GAIN * self.guides.keys(self.classes(classes))
        biases = self.output.bias[classes] - 1e4 * (1 - allowed)
        logits = torch.einsum("bchw,bkc->bkhw", features, keys) + biases[..., None, None]
        # The skip connection from the input itself, at its full size.
        kept = KEEP_GAIN * self.guides.keep(features) * masks_of(query.layout, classes)
        return logits + kept, classes

    def _classes(self, query: Query) -> tuple[Int[Tensor, "b k"], Float[Tensor, "b k"]]:
        """Each view's own, and which of them are not padding. All 151 would cost ten times more."""
        others = 1 - self.guides.get_buffer("only_source_classes")
        allowed = others.repeat(len(query.layout), CLASS_COUNT)
        allowed.scatter_(1, query.layout.flatten(1), 1)
        allowed, classes = allowed.topk(int(allowed.sum(dim=1).max()))
        return classes, allowed

    def losses(self, query: Query, target: Target) -> Losses:
        logits, classes = self(query)
        shares = logits.softmax(dim=1)
        entropy = layout_loss(shares.flatten(2), classes, target.layout.flatten(1))
        return Losses({"layout": self.config.loss.layout * entropy}, SoftLayout(shares, classes))

    def predict(self, query: Query) -> Tensor:
        views = map(self, query.one_by_one())
        return torch.cat([classes[0, logits.max(dim=1).indices] for logits, classes in views])
