"""The layout model for the view from above, and MonoLayout's network as its rival."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import timm
import torch
from jaxtyping import Float
from torch import Tensor, nn
from torch.nn import functional as F

from viewshift.apps.topview.grids import IMAGE_SIZE, KINDS, FrontView, kinds_of
from viewshift.core.geometry.warp import fill_nearest
from viewshift.core.io.images import stretch_nearest, stretch_smooth
from viewshift.core.io.weights import must_fit
from viewshift.core.labels.kinds import IS_GROUND
from viewshift.core.labels.regions import split_objects
from viewshift.core.labels.vocabulary import IDS
from viewshift.core.runtime.device import best_device
from viewshift.model.blocks.layers import (
    ClassEmbedding,
    activation,
    conv,
    device_of,
    resize,
    to_signed,
    zeroed,
)
from viewshift.model.blocks.objects import Cutouts, ObjectSet, boxes_of, crop
from viewshift.model.blocks.pixels import SIDE, PixelNet, stack_maps
from viewshift.model.config import LossWeights, ModelConfig
from viewshift.model.lifted.depth import lens_code
from viewshift.model.packaged import read_network
from viewshift.model.paper.context import SHAPE_SIDE, ObjectContext
from viewshift.model.paper.generation import Generated, ObjectGenerator

CLASS_SIZE, MASK_SIDE = 6, 16
PITCHES = (0, -0.012, 0.012)
"""The ground is never quite level, so the layout is laid on it at three slopes."""
OBJECT_WEIGHT = 0.05

Logits = Float[Tensor, "b 3 64 64"]
"""Other, road, sidewalk."""


class TopViewNetwork(nn.Module):
    kind: str
    about: dict[str, Any]
    """What builds it again."""

    def own_losses(self, truth: Tensor) -> dict[str, Tensor]:
        """Besides cross-entropy, on the last call's results."""
        return {}

    @torch.inference_mode()
    def predict(self, view: FrontView, side: int) -> np.ndarray:
        """Each cell's kind: the mean of the answers for the view and for its mirror image."""
        plain, mirrored = self.eval()([view, view.mirrored()]).softmax(dim=1)
        shares = F.interpolate((plain + mirrored.flip(2))[None], (side, side), mode="bilinear")
        return shares[0].argmax(dim=0).byte().cpu().numpy()


class LayoutTopView(TopViewNetwork):
    """The flat projection, corrected and continued behind what hides the ground.

    The object context reads the front view. From it, the box and mask branches give the whole
    shape of the road and of the sidewalk, and a U-Net joins those with the projection.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.kind, self.about = "topview", {"width": width}
        self.context, self.generator = (
            ObjectContext(ModelConfig(width=width)),
            ObjectGenerator(width),
        )
        self.classes, self.summary = ClassEmbedding(CLASS_SIZE), nn.Linear(2 * width, 4)
        self.pixels = PixelNet(len(PITCHES) * (CLASS_SIZE + 2) + 12, 4 * width // 3)
        self.output = zeroed(nn.Conv2d(self.pixels.outputs, 3, 1))

    def forward(self, views: Sequence[FrontView]) -> Logits:
        columns = zip(*map(_described, views), strict=True)
        layout, instances, lens, laid, filled, cues = (
            torch.from_numpy(np.stack(column)).to(device_of(self)) for column in columns
        )
        seen = torch.stack([laid == IDS[name] for name in KINDS], dim=2)
        codes = self._ground_codes(layout.long(), instances.long(), lens)
        masks = (seen[:, 0] & (cues[:, :1] > 0)).float()
        boxes = boxes_of(masks)
        self.whole: Generated = self.generator(codes, boxes, crop(masks, boxes, MASK_SIDE))
        guess = F.one_hot(filled.long(), 3).permute(0, 3, 1, 2)
        maps = stack_maps(
            *(self.classes.paint(one.long()) for one in laid.unbind(1)),
            seen.flatten(1, 2),
            guess[:, 1:],
            cues,
            self.whole.pasted(SIDE, self.whole.presence_logits.sigmoid()),
            self.summary(codes.flatten(1))[..., None, None].expand(-1, -1, SIDE, SIDE),
        )
        return self.output(self.pixels(maps)[0]).float() + guess

    def _ground_codes(self, layout: Tensor, instances: Tensor, lens: Tensor) -> Tensor:
        """The road's and the sidewalk's. Each is an object even where none of it shows."""
        objects = ObjectSet.from_maps(instances, layout)
        ground = torch.tensor([IDS[name] for name in KINDS], device=lens.device).expand(
            len(lens), -1
        )
        masks = torch.cat([(layout[:, None] == ground[..., None, None]).float(), objects.masks], 1)
        classes = torch.cat([ground, objects.classes], dim=1)
        valid, boxes = F.pad(objects.valid, (len(KINDS), 0), value=True), boxes_of(masks)
        codes = self.context(classes, boxes, crop(masks, boxes, SHAPE_SIDE), lens_code(lens), valid)
        return codes[:, : len(KINDS)]

    def own_losses(self, truth: Tensor) -> dict[str, Tensor]:
        masks = torch.stack([truth == kind for kind in KINDS.values()], dim=1).float()
        valid = torch.ones_like(masks[..., 0, 0]).bool()
        sums = self.whole.losses(Cutouts.of(masks, MASK_SIDE), valid, LossWeights())
        return {name: OBJECT_WEIGHT * total / len(truth) for name, total in sums.items()}

    @classmethod
    def load(cls, path: Path | None = None) -> "LayoutTopView":
        tensors, about = read_network(path, "topview")
        with must_fit(path, "this release's topview network"):
            network = cls(about["width"])
            network.load_state_dict(tensors)
        return network.to(best_device()).eval()


def _described(view: FrontView) -> tuple[np.ndarray, ...]:
    small = stretch_nearest(view.layout, SIDE, SIDE)
    laid, in_view = zip(*(view.flat_ground(SIDE, pitch) for pitch in PITCHES), strict=True)
    shows = IS_GROUND[laid[0]] & in_view[0]
    x, _, z = np.moveaxis(view.extent.ground(SIDE), 2, 0)
    cues = np.stack([in_view[0], shows, x / 10, z / 20 - 1], dtype=np.float32)
    filled, lens = fill_nearest(kinds_of(laid[0]), shows), view.intrinsics.astype(np.float32)
    return small, split_objects(small), lens, np.stack(laid) * in_view, filled, cues


class ImageTopView(TopViewNetwork):
    """After MonoLayout (Mani et al., 2020): a ResNet-18, a narrow code, and a decoder."""

    def __init__(self, encoder: str, fetch: bool = True) -> None:
        super().__init__()
        self.kind, self.about = "monolayout", {"encoder": encoder}
        self.encoder = timm.create_model(
            encoder, pretrained="." in encoder and fetch, features_only=True, out_indices=(4,)
        )
        channels = self.encoder.feature_info.channels()[0]  # type: ignore[union-attr, operator]
        self.code = nn.Sequential(conv(channels, 128), nn.AdaptiveAvgPool2d(4), conv(128, 128))
        self.decoder = nn.ModuleList(
            nn.Sequential(conv(coarse, fine), conv(fine, fine))
            for coarse, fine in pairwise([128, 128, 64, 32, 16])
        )
        self.output = nn.Conv2d(16, 3, 3, padding=1)

    def forward(self, views: Sequence[FrontView]) -> Logits:
        images = [stretch_smooth(v.image.copy(), *IMAGE_SIZE) for v in views if v.image is not None]
        pictures = torch.from_numpy(np.stack(images)).to(device_of(self))
        features = self.code(self.encoder(2.2 * to_signed(pictures))[0])
        for block in self.decoder:
            features = block(resize(features, 2 * features.shape[-1]))
        return self.output(features).float()

    @classmethod
    def load(cls, path: Path) -> "ImageTopView":
        tensors, about = read_network(path, "monolayout")
        with must_fit(path, "this release's monolayout network"):
            network = cls(about["encoder"], fetch=False)
            network.load_state_dict(tensors)
        return network.to(best_device()).eval()


def grid_critic() -> nn.Module:
    """MonoLayout's patch discriminator, which asks whether a grid looks like a real road."""
    steps = pairwise([3, 8, 16, 32])
    layers = [part for pair in steps for part in (nn.Conv2d(*pair, 3, 2, 1), activation())]
    return nn.Sequential(*layers, nn.Conv2d(32, 1, 3, padding=1))
