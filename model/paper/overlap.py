"""Losses on overlap, which weigh a vase as much as a wall, as mIoU does. The paper has none."""

import torch
from jaxtyping import Float, Int
from torch import Tensor

from viewshift.core.labels.vocabulary import CLASS_COUNT, UNKNOWN
from viewshift.core.runtime.device import in_float32
from viewshift.model.blocks.layers import rescale
from viewshift.model.blocks.objects import Cutouts, paste

SIDE = 16
SMOOTHING_PIXELS, AREA_POWER = 30, 0.3
"""A class of a few pixels is mostly the segmenter's noise, so it counts for a little less."""


@in_float32
def object_misses(
    boxes: Float[Tensor, "n 4"], mask_logits: Float[Tensor, "n m m"], truth: Cutouts
) -> Float[Tensor, " n"]:
    """One less each object's soft IoU, found within its true box."""
    masks, size = mask_logits.sigmoid(), truth.boxes[:, 2:].clamp(min=1e-3)
    centres = (boxes[:, :2] - truth.boxes[:, :2]) / size.flip(1) + 0.5
    within = torch.cat([centres, boxes[:, 2:] / size], dim=1)
    shared = (paste(masks, within, SIDE) * rescale(truth.crops, SIDE)).mean(dim=(1, 2))
    area = masks.mean(dim=(1, 2)) * within[:, 2:].clamp(min=0).prod(dim=1)
    return 1 - shared / (area + truth.crops.mean(dim=(1, 2)) - shared + 1e-3)


@in_float32
def class_misses(
    shares: Float[Tensor, "b k pixels"], classes: Int[Tensor, "b k"], truth: Int[Tensor, "b pixels"]
) -> Tensor:
    """One less the batch's soft mIoU."""

    def by_class(ids: Tensor, amounts: Tensor) -> Tensor:
        return shares.new_zeros(CLASS_COUNT).index_add(0, ids.flatten(), amounts.flatten())

    known = (truth != UNKNOWN).float()
    shares = shares * known[:, None]
    shared = by_class(classes, (shares * (classes[..., None] == truth[:, None])).sum(dim=2))
    true = by_class(truth, known)
    union = by_class(classes, shares.sum(dim=2)) + true - shared
    weights = (true > 0) * (union.detach() + 1) ** AREA_POWER
    return ((1 - shared / (union + SMOOTHING_PIXELS)) * weights).sum() / weights.sum().clamp(min=1)
