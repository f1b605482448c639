"""Pairs as tensors. What a model may see is kept apart from the answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor

from viewshift.pipeline.pairs.shards import Pair

VIEWS = [f"{s}_{kind}" for s in ("source", "target") for kind in ("layout", "instances", "depth")]
CAMERAS = ["intrinsics", "target_intrinsics", "pose"]

Batch = Mapping[str, Any]
"""Tensors under the shards' column names, with a leading axis of pairs."""
Device = torch.device | str | None


@dataclass
class Cameras:
    source: Float[Tensor, "b 4"]
    target: Float[Tensor, "b 4"]
    pose: Float[Tensor, "b 4 4"]


@dataclass
class Query:
    """A source view and a camera move, in the conventions of the shards."""

    layout: Int[Tensor, "b h w"]
    """ADE20K ids; 0 is unknown."""
    instances: Int[Tensor, "b h w"]
    """An object has the same id in the target; 0 is none."""
    depth: Float[Tensor, "b h w"]
    """Extra input. At evaluation it is all 0 (missing), except in rows marked as using depth."""
    intrinsics: Float[Tensor, "b 4"]
    """`fx fy cx cy` over the image's size."""
    target_intrinsics: Float[Tensor, "b 4"]
    pose: Float[Tensor, "b 4 4"]
    """From the source camera's points to the target's, in the source's median depths."""

    @classmethod
    def of(cls, batch: Batch, device: Device = None, with_depth: bool = True) -> "Query":
        query = cls(*on_device(batch, [*VIEWS[:3], *CAMERAS], device))
        query.depth = query.depth if with_depth else torch.zeros_like(query.depth)
        return query

    def one_by_one(self) -> list["Query"]:
        columns = (values.split(1) for values in vars(self).values())
        return [Query(*parts) for parts in zip(*columns, strict=True)]

    @property
    def cameras(self) -> Cameras:
        return Cameras(self.intrinsics, self.target_intrinsics, self.pose)


@dataclass
class Target:
    """The view to be predicted, with its depth in the query's unit."""

    layout: Int[Tensor, "b h w"]
    instances: Int[Tensor, "b h w"]
    depth: Float[Tensor, "b h w"]

    @classmethod
    def of(cls, batch: Batch, device: Device = None) -> "Target":
        return cls(*on_device(batch, VIEWS[3:], device))


def on_device(batch: Batch, names: Sequence[str], device: Device) -> list[Tensor]:
    """Ids are widened only after the move, so that less is sent."""
    moved = (batch[name].to(device, non_blocking=True) for name in names)
    return [one if one.is_floating_point() else one.long() for one in moved]


def to_tensor(values: np.ndarray) -> Tensor:
    kind = np.float32 if values.dtype.kind == "f" else np.promote_types(values.dtype, np.int16)
    return torch.from_numpy(values.astype(kind))


def collate(pairs: Sequence[Pair]) -> dict[str, Tensor]:
    columns = {name: [getattr(pair, name) for pair in pairs] for name in (*VIEWS, *CAMERAS)}
    return {name: to_tensor(np.stack(values)) for name, values in columns.items()}


def make_query(pairs: Sequence[Pair], device: Device, with_depth: bool) -> Query:
    return Query.of(collate(pairs), device, with_depth)
