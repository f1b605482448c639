"""Views from a model that answers for each pose alone, with no scene behind it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from viewshift.core.errors import InputError
from viewshift.core.geometry.pinhole import Intrinsics, Pose
from viewshift.core.io.images import stretch_nearest
from viewshift.core.labels.regions import number_objects
from viewshift.model.base import LayoutModel
from viewshift.model.batch import Query
from viewshift.scene.editing import pick_object
from viewshift.scene.edits import Edit
from viewshift.scene.following import scene_of
from viewshift.scene.source import Source
from viewshift.scene.view import View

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


def edited_pairs(
    model: LayoutModel, source: Source, poses: np.ndarray, edits: Sequence[Edit]
) -> PairViews:
    """The edits are made in a scene, whose view from the source's camera is then the input."""
    if not edits:
        instances = number_objects(source.layout)
        return PairViews(model, source.layout, instances, source.intrinsics, source.depth)
    scene = scene_of(source, furnish=False)

    def as_it_stands() -> PairViews:
        view = scene.view(np.eye(4))
        known = None if source.depth is None else view.depth
        return PairViews(model, view.layout, view.instances, source.intrinsics, known)

    for edit in edits:
        before = as_it_stands()
        shown = None if edit.view is None else before.view(edit.pose_in(poses))
        if shown and edit.action != "add" and "instances" not in shown.lacks:
            chosen = pick_object(edit, shown, scene)
            edit = edit.model_copy(update={"id": chosen, "at": None, "name": None})
        scene = scene.edit(edit, poses=poses)
        if edit.action == "add" and shown and (as_it_stands().layout == before.layout).all():
            raise InputError(f"{model.config.name} knows only the input's frame; add within that")
    return as_it_stands()
