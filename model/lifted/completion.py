"""Fill a view's holes: which object goes on there, and how far away it is."""

from dataclasses import dataclass

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional as F

from viewshift.model.blocks.layers import ClassEmbedding, mlp, zeroed
from viewshift.model.blocks.objects import boxes_of, crop
from viewshift.model.blocks.pixels import (
    SIDE,
    PixelNet,
    edges,
    paint,
    ray_maps,
    slots_of,
    stack_maps,
)
from viewshift.model.config import ModelConfig
from viewshift.model.lifted.depth import lens_code
from viewshift.model.lifted.partial import PartialViews
from viewshift.model.paper.context import ObjectContext
from viewshift.model.paper.generation import Generated, ObjectGenerator

CLASS_SIZE, STUFF_SIZE, MASK_SIDE = 12, 6, 16
ABSENT = -1e4


@dataclass
class Completed:
    logits: Float[Tensor, "b n p"]
    """Over the candidates."""
    log_depth: Float[Tensor, "b 64 64"]
    whole_objects: Generated
    coarse_features: Float[Tensor, "b g 8 8"]


class Completer(nn.Module):
    """Pixels choose among objects, not classes, so it serves for classes it has never met.

    An object's claim on a pixel adds up its distance, the whole shape that the box and mask
    branches expect of it, and the match between its code and the pixel's features. Each pixel
    weighs these for itself. Untrained, that is the nearest-pixel fill.
    """

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.context = ObjectContext(config)
        self.generator = ObjectGenerator(config.width)
        self.classes, self.stuff_classes = ClassEmbedding(CLASS_SIZE), ClassEmbedding(STUFF_SIZE)
        self.describe = nn.Linear(config.width, CLASS_SIZE)
        self.pixels = PixelNet(CLASS_SIZE + STUFF_SIZE + 9, config.width)
        features = self.pixels.outputs
        self.query = mlp(
            config.width + features + CLASS_SIZE, config.width, features + 5, start_at_zero=True
        )
        self.output = zeroed(nn.Conv2d(features, 6, 1))

    def forward(self, views: PartialViews, pixels: Int[Tensor, "b p"] | None = None) -> Completed:
        """Logits are worked out for these flat pixel indices only, or else for all."""
        masks = ((views.distance == 0) & views.valid[..., None, None]).float()
        boxes = boxes_of(masks)
        crops = crop(masks, boxes, MASK_SIDE)
        codes = self.context(views.classes, boxes, crops, lens_code(views.intrinsics), views.valid)
        whole, classes = self.generator(codes, boxes, crops), self.classes(views.classes)
        nearest, nearest_stuff = (
            slots_of(ids, views.ids) for ids in (views.nearest, views.nearest_stuff)
        )
        gaps = views.distance.gather(1, torch.stack([nearest, nearest_stuff], dim=1).clamp(min=0))
        rays = ray_maps(views.intrinsics)
        maps = stack_maps(
            paint(classes + self.describe(codes), nearest),
            paint(self.stuff_classes(views.classes), nearest_stuff),
            torch.stack([views.hole, views.log_depth, views.stuff_log_depth], dim=1),
            gaps.log1p() / 2,
            rays,
            edges(views.nearest) & ~views.hole[:, None],
        )
        features, coarse = self.pixels(maps)
        own = (
            masks.flatten(2)
            @ features.flatten(2).mT
            / masks.sum(dim=(2, 3))[..., None].clamp(min=1)
        )
        query = self.query(torch.cat([codes, own, classes], dim=-1))
        outputs = self.output(features)

        def at_pixels(values: Tensor) -> Tensor:
            flat = values.flatten(2)
            return (
                flat
                if pixels is None
                else flat.gather(2, pixels[:, None].expand(-1, flat.shape[1], -1))
            )

        bias, reach, trust = query[..., -3:].split(1, dim=2)
        near, shape, stuff, closest = at_pixels(outputs[:, :4]).split(1, dim=1)
        slots = torch.arange(views.ids.shape[1], device=views.ids.device)[:, None]
        logits = (
            query[..., :-5] @ at_pixels(features)
            # Claims that are linear in the ray meet in straight lines, as walls and floors do.
            + 3 * query[..., -5:-3] @ at_pixels(rays)
            + torch.where(views.valid[..., None], bias, ABSENT)
            - (1.5 + near + reach) * at_pixels(views.distance).log1p()
            + (1 + shape) * at_pixels(whole.pasted(SIDE, F.softplus(trust[..., 0])))
            + stuff * (at_pixels(nearest_stuff[:, None]) == slots)
            + (0.5 + closest) * (at_pixels(nearest[:, None]) == slots)
        )
        behind = (views.stuff_log_depth - views.log_depth) * outputs[:, 4].sigmoid()
        log_depth = views.log_depth + views.hole * (behind + 0.5 * outputs[:, 5])
        return Completed(logits, log_depth, whole, coarse)
