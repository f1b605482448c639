"""Views from a model that answers for each pose alone, with no scene behind it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from viewshift.core.errors import InputError
from viewshift.core.geometry.pinhole import Pose
from viewshift.core.io.images import stretch_nearest
from viewshift.core.labels.regions import number_objects
from viewshift.core.runtime.device import best_device
from viewshift.model.base import LayoutModel
from viewshift.model.batch import Query
from viewshift.scene.editing.apply import pick_object
from viewshift.scene.edits import Edit
from viewshift.scene.following import scene_of
from viewshift.scene.framing import Frame, Size
from viewshift.scene.scene import Scene
from viewshift.scene.source import Source
from viewshift.scene.view import View

SIDE, MAX_SIDE = 128, 512


@dataclass(frozen=True)
class PairViews:
    """Edits are made in a scene, whose view from the source's camera is then the input."""

    model: LayoutModel
    scene: Scene
    size: Size | None
    layout: np.ndarray
    instances: np.ndarray
    depth: np.ndarray | None

    @classmethod
    def of(cls, model: LayoutModel, source: Source, size: Size | None) -> "PairViews":
        maps = (source.layout, number_objects(source.layout), source.depth)
        return cls(model.to(best_device()), scene_of(source, furnish=False), size, *maps)

    @property
    def frame(self) -> Frame:
        return self.scene.frame(self.size)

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
        lens, size = self.frame
        query = Query(
            layout, instances, depth, *map(self._batched, (self.scene.intrinsics, lens, pose))
        )
        found = self.model.predict_objects(query)
        classes, ids = (
            np.zeros(size) if one is None else stretch_nearest(one[0].cpu().numpy(), *size)
            for one in found
        )
        lacks = ("depth", "invented", *["instances"] * (found[1] is None))
        blank = (np.zeros(size, np.float32), np.zeros(size, bool), np.zeros(size, np.uint8))
        return View(
            classes.astype(np.uint8), ids.astype(np.uint16), *blank, pose, lens, lacks=lacks
        )

    def edited(self, edit: Edit, poses: np.ndarray) -> "PairViews":
        if edit.view is not None and edit.action != "add":
            shown = self._showing(self.scene).view(edit.pose_in(poses))
            if "instances" not in shown.lacks:
                chosen = pick_object(edit, shown, self.scene)
                edit = edit.model_copy(update={"id": chosen, "at": None, "name": None})
        after = self._showing(scene := self.scene.edit(edit, poses=poses, size=self.size))
        if edit.action == "add" and not (after.instances == scene.objects[-1].id).any():
            name = self.model.config.name
            raise InputError(f"{name} knows only the input's frame; add within that")
        return after

    def _showing(self, scene: Scene) -> "PairViews":
        view = scene.view(np.eye(4))
        depth = None if self.depth is None else view.depth
        return replace(self, scene=scene, layout=view.layout, instances=view.instances, depth=depth)
