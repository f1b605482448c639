"""Views from a model that answers for each pose alone, with no scene behind it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from viewshift.core.geometry.pinhole import Intrinsics, Pose
from viewshift.core.io.images import stretch_nearest
from viewshift.model.base import LayoutModel
from viewshift.model.batch import Query
from viewshift.model.lifted.scene import View

SIDE, MAX_SIDE = 128, 512


@dataclass
class PairViews:
    model: LayoutModel
    layout: np.ndarray
    instances: np.ndarray
    lens: Intrinsics
    depth: np.ndarray | None = None

    @cached_property
    def _maps(self) -> list[Tensor]:
        fitting = int(np.clip(-(-max(self.layout.shape) // SIDE) * SIDE, SIDE, MAX_SIDE))
        side, depth = fitting if self.model.takes_any_size else SIDE, np.zeros((1, 1))
        if self.model.accepts_depth and self.depth is not None and self.depth.any():
            depth = self.depth / np.median(self.depth[self.depth > 0])
        ids = (
            stretch_nearest(one, side, side).astype(int) for one in (self.layout, self.instances)
        )
        return [*map(self._batched, (*ids, stretch_nearest(depth, side, side)))]

    def _batched(self, values: np.ndarray) -> Tensor:
        kind = torch.float32 if values.dtype.kind == "f" else torch.long
        return torch.tensor(values[None], dtype=kind, device=self.model.device)

    @torch.inference_mode()
    def view(self, pose: Pose) -> View:
        layout, instances, depth = self._maps
        lens, size = self._batched(self.lens), self.layout.shape
        query = Query(layout, instances, depth, lens, lens, self._batched(pose))
        found = self.model.predict_objects(query)
        classes, ids = (
            np.zeros(size) if one is None else stretch_nearest(one[0].cpu().numpy(), *size)
            for one in found
        )
        lacks = ("depth", "invented", *["instances"] * (found[1] is None))
        blank = (np.zeros(size, np.float32), np.zeros(size, bool))
        return View(classes.astype(np.uint8), ids.astype(np.uint16), *blank, pose, lacks=lacks)
