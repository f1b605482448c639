"""Depth from a layout alone."""

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from viewshift.core.labels.kinds import IS_GROUND
from viewshift.core.labels.vocabulary import IDS
from viewshift.model.blocks.layers import ClassEmbedding, camera_code, zeroed
from viewshift.model.blocks.objects import ObjectSet, boxes_of, crop
from viewshift.model.blocks.pixels import PixelNet, edges, paint, ray_maps, slots_of, stack_maps
from viewshift.model.config import ModelConfig
from viewshift.model.paper.context import SHAPE_SIDE, ObjectContext

CLASS_SIZE = 12
LOG_RANGE = 3.4
"""Depth stays within about 30 times the median, either way."""


def _contacts(
    layout: Int[Tensor, "b h w"], down: Float[Tensor, "b h w"]
) -> Float[Tensor, "b 4 h w"]:
    """The ray slope at which each pixel's column meets the ground below it, and the ceiling above.

    For a level camera, whatever stands or hangs there has a disparity in proportion to it.
    """
    ground = torch.tensor(IS_GROUND, device=layout.device)[layout]
    below = torch.where(ground, down, 9).flip(1).cummin(dim=1).values.flip(1)
    above = torch.where(layout == IDS["ceiling"], -down, 9).cummin(dim=1).values
    slopes = torch.stack([below, above], dim=1)
    found = slopes < 9
    return torch.cat([found.float(), found * (3 * (slopes.clamp(min=0) + 0.08)).log()], dim=1)


class DepthNet(nn.Module):
    """A plane for each object, from the object context, plus a correction for each pixel."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.context = ObjectContext(config)
        self.classes = ClassEmbedding(CLASS_SIZE)
        self.describe = nn.Linear(config.width, CLASS_SIZE)
        self.plane = zeroed(nn.Linear(config.width, 3))
        self.pixels = PixelNet(CLASS_SIZE + 12, config.width)
        self.output = zeroed(nn.Conv2d(self.pixels.outputs, 1, 1))

    def forward(
        self, layout: Int[Tensor, "b 64 64"], instances: Int[Tensor, "b 64 64"], intrinsics: Tensor
    ) -> Float[Tensor, "b 64 64"]:
        """Log depth, up to a constant."""
        objects = ObjectSet.from_maps(instances, layout)
        boxes = boxes_of(objects.masks)
        crops = crop(objects.masks, boxes, SHAPE_SIDE)
        codes = self.context(objects.classes, boxes, crops, lens_code(intrinsics), objects.valid)
        rays = ray_maps(intrinsics)
        about = paint(
            torch.cat([self.describe(codes), 0.3 * self.plane(codes)], dim=-1),
            slots_of(instances, objects.ids),
        )
        plane = about[:, -1:] + (about[:, -3:-1] * rays).sum(dim=1, keepdim=True)
        lens = (2 * intrinsics[:, :2]).log()[..., None, None].expand_as(rays)
        cues = [
            plane,
            rays,
            lens,
            edges(instances),
            _contacts(layout, rays[:, 1]),
            (layout[:, None] == 0),
        ]
        features, _ = self.pixels(stack_maps(self.classes.paint(layout) + about[:, :-3], *cues))
        return (plane.float() + self.output(features))[:, 0]


def lens_code(intrinsics: Float[Tensor, "b 4"]) -> Tensor:
    """The camera code of no move: geometry has already dealt with the move itself."""
    still = torch.eye(4, device=intrinsics.device).expand(len(intrinsics), 4, 4)
    return camera_code(still, intrinsics, intrinsics)


def to_depth(log_depth: Float[Tensor, "b h w"]) -> Float[Tensor, "b h w"]:
    """In units of its own median."""
    median = log_depth.flatten(1).median(dim=1).values[:, None, None]
    return (log_depth - median).clamp(-LOG_RANGE, LOG_RANGE).exp()


def depth_loss(log_depth: Float[Tensor, "b h w"], truth: Float[Tensor, "b h w"]) -> Tensor:
    """Scale-free L1 and gradient matching on log depth. Near pixels move most, so count most."""
    weight = (truth > 0) * truth.clamp(0.4, 6).rsqrt()
    error = log_depth - truth.clamp(min=1e-3).log()
    total = weight.sum(dim=(1, 2), keepdim=True).clamp(min=1)
    error = error - (error * weight).sum(dim=(1, 2), keepdim=True) / total
    loss = (error.abs() * weight).mean()
    for gap in (1, 4, 12):
        for values, weights in ((error, weight), (error.mT, weight.mT)):
            both = torch.minimum(weights[:, gap:], weights[:, :-gap])
            loss = loss + ((values[:, gap:] - values[:, :-gap]).abs() * both).mean() / gap**0.5
    # A bend in depth becomes a wobble in every straight edge, so curvature is matched too.
    for values, weights in ((error, weight), (error.mT, weight.mT)):
        bend = values[:, 4:] - 2 * values[:, 2:-2] + values[:, :-4]
        loss = (
            loss
            + 0.5 * (bend.abs() * weights[:, 2:-2] * (weights[:, 4:] * weights[:, :-4] > 0)).mean()
        )
    return loss
