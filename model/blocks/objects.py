"""A view's objects as padded tensors, and the bilinear sampler that moves their masks."""

from dataclasses import dataclass

import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor

from viewshift.core.runtime.device import in_float32

MAX_OBJECTS, MASK_SIDE = 32, 32


@dataclass
class ObjectSet:
    """An object is its class and its mask: equal to a one-hot layout, at 1/150 of the size."""

    ids: Int[Tensor, "b n"]
    classes: Int[Tensor, "b n"]
    masks: Float[Tensor, "b n h w"]
    valid: Bool[Tensor, "b n"]
    """False for padding."""

    @classmethod
    def from_maps(
        cls, instances: Int[Tensor, "b h w"], layout: Int[Tensor, "b h w"], most: int = MAX_OBJECTS
    ) -> "ObjectSet":
        """Each view's largest objects."""
        flat = instances.flatten(1)
        areas = flat.new_zeros(len(flat), int(flat.max()) + 1).scatter_add_(
            1, flat, (flat > 0).long()
        )
        count = int((areas > 0).sum(dim=1).max().clamp(1, most))
        largest, ids = areas.topk(count, dim=1)
        class_of = torch.zeros_like(areas).scatter_(1, flat, layout.flatten(1))
        valid = largest > 0
        ids = torch.where(valid, ids, -1)
        return cls(
            ids, class_of.gather(1, ids.clamp(min=0)) * valid, masks_of(instances, ids), valid
        )


@dataclass
class Cutouts:
    """Masks within their own boxes: objects with no tensor of the image's size."""

    boxes: Float[Tensor, "*n 4"]
    crops: Float[Tensor, "*n m m"]

    @classmethod
    def of(cls, masks: Float[Tensor, "*n h w"], side: int = MASK_SIDE) -> "Cutouts":
        boxes = boxes_of(masks)
        return cls(boxes, crop(masks, boxes, side))


def edges_of(boxes: Float[Tensor, "*n 4"]) -> Float[Tensor, "*n 4"]:
    """Left, top, right and bottom."""
    centre, half = boxes[..., :2], boxes[..., 2:].flip(-1) / 2
    return torch.cat([centre - half, centre + half], dim=-1)


def box_between(edges: Float[Tensor, "*n 4"]) -> Float[Tensor, "*n 4"]:
    low, high = edges.chunk(2, dim=-1)
    return torch.cat([(low + high) / 2, (high - low).flip(-1)], dim=-1)


def at_the_frame(edges: Tensor) -> Tensor:
    return (edges < 0.01) | (edges > 0.99)


def masks_of(instances: Int[Tensor, "b h w"], ids: Int[Tensor, "b n"]) -> Float[Tensor, "b n h w"]:
    return (instances[:, None].int() == ids[:, :, None, None].int()).float()


def boxes_of(masks: Float[Tensor, "*objects h w"]) -> Float[Tensor, "*objects 4"]:
    """`cx cy h w`, and zeros for an empty mask."""

    def span(occupied: Tensor) -> tuple[Tensor, Tensor]:
        low = occupied.argmax(dim=-1) / occupied.shape[-1]
        high = 1 - occupied.flip(-1).argmax(dim=-1) / occupied.shape[-1]
        return (low + high) / 2, high - low

    rows = masks.amax(dim=-1)
    (cy, height), (cx, width) = span(rows), span(masks.amax(dim=-2))
    return torch.stack([cx, cy, height, width], dim=-1) * rows.amax(dim=-1, keepdim=True)


def _centres(count: int, like: Tensor) -> Tensor:
    return (torch.arange(count, device=like.device) + 0.5) / count


def _tents(positions: Tensor, count: int, radius: Tensor | float = 1.0) -> Tensor:
    """Weights that read `count` cells at positions in 0-1, linearly, with zeros outside."""
    offsets = (positions[..., None] - _centres(count, positions)) * count
    return (1 - offsets.abs() / radius).clamp(min=0)


@in_float32
def crop(
    masks: Float[Tensor, "*n h w"], boxes: Float[Tensor, "*n 4"], side: int
) -> Float[Tensor, "*n side side"]:
    """Each mask within its own box. The filter widens with the box, so thin parts survive."""

    def reader(centre: Tensor, size: Tensor, count: int) -> Tensor:
        positions = centre + (_centres(side, centre) - 0.5) * size
        weights = _tents(positions, count, (size * count / side / 1.5).clamp(min=0.6)[..., None])
        return weights / weights.sum(dim=-1, keepdim=True).clamp(min=1e-6)

    cx, cy, height, width = boxes.split(1, dim=-1)
    return reader(cy, height, masks.shape[-2]) @ masks @ reader(cx, width, masks.shape[-1]).mT


@in_float32
def paste(
    crops: Float[Tensor, "*n m m"], boxes: Float[Tensor, "*n 4"], side: int
) -> Float[Tensor, "*n side side"]:
    """The bilinear sampler. Boxes are axis-aligned, so it is two matrix products."""
    count = crops.shape[-1]

    def writer(centre: Tensor, size: Tensor) -> Tensor:
        offset = _centres(side, centre) - centre
        inside = ((size / 2 - offset.abs()) * side + 0.5).clamp(0, 1)
        positions = (offset / size.clamp(min=1e-3) + 0.5).clamp(0.5 / count, 1 - 0.5 / count)
        return _tents(positions, count) * inside[..., None]

    cx, cy, height, width = boxes.split(1, dim=-1)
    return writer(cy, height) @ crops @ writer(cx, width).mT
