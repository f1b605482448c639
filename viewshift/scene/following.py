"""A source and a checkpoint as a scene, and its views along a path."""

import sys
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import cast

import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.runtime.device import best_device
from viewshift.model.base import LayoutModel
from viewshift.model.checkpoint import load_model
from viewshift.model.config import PACKAGED
from viewshift.model.lifted.model import LiftedModel
from viewshift.model.lifted.scene import Scene, View, number_objects
from viewshift.pipeline.annotation.alignment import depth_like
from viewshift.scene.editing import apply_edit, pick_object
from viewshift.scene.edits import Edit
from viewshift.scene.pair_views import PairViews
from viewshift.scene.source import Source


def follow(
    source: Source,
    poses: np.ndarray,
    checkpoint: str | Path | None = None,
    seed: int = 0,
    edits: Sequence[Edit] = (),
    depth: np.ndarray | None = None,
    model_name: str | None = None,
) -> Iterator[View]:
    """The views one at a time. Bad input fails here, before the first is asked for."""
    model = open_model(checkpoint, model_name)
    for edit in edits:
        if edit.view is not None and edit.view >= len(poses):
            raise InputError(f"an edit names view {edit.view}, but the last is {len(poses) - 1}")
    if not isinstance(model, LiftedModel):
        return map(_edited_pairs(model, source, poses, edits, depth).view, poses)
    scene = make_scene(model, source, seed, depth)
    if any(edit.view is not None for edit in edits):
        # Such an edit may point at an invention, so the path is first invented as it was unedited.
        scene.grow(list(poses))
    for edit in edits:
        apply_edit(scene, edit, _pose_of(edit, poses), source.intrinsics)
    return scene.views(list(poses))


def _pose_of(edit: Edit, poses: np.ndarray) -> np.ndarray:
    return np.eye(4) if edit.view is None else poses[edit.view]


def _edited_pairs(
    model: LayoutModel,
    source: Source,
    poses: np.ndarray,
    edits: Sequence[Edit],
    depth: np.ndarray | None,
) -> PairViews:
    """The packaged model makes the edits, and its view from the source's camera is the input."""
    if not edits:
        return PairViews(
            model, source.layout, number_objects(source.layout), source.intrinsics, depth
        )
    scene = make_scene(cast(LiftedModel, _packaged_model()), source, 0, depth)

    def as_it_stands() -> PairViews:
        view = next(scene.views([np.eye(4)]))
        known = None if depth is None else view.depth
        return PairViews(model, view.layout, view.instances, source.intrinsics, known)

    for edit in edits:
        pose = _pose_of(edit, poses)
        shown = None if edit.view is None else as_it_stands().view(pose)
        if shown and edit.action != "add" and "instances" not in shown.lacks:
            edit = edit.model_copy(
                update={"id": pick_object(edit, shown), "at": None, "name": None}
            )
        before = as_it_stands().layout
        apply_edit(scene, edit, pose, source.intrinsics)
        if edit.action == "add" and shown and (as_it_stands().layout == before).all():
            raise InputError(f"{model.config.name} knows only the input's frame; add within that")
    return as_it_stands()


def open_model(checkpoint: str | Path | None, name: str | None = None) -> LayoutModel:
    """`name` is the class that the user trusts a checkpoint to load."""
    if checkpoint is None:
        if name not in (None, "lifted"):
            raise InputError(f"the model {name} needs its checkpoint; only lifted is packaged")
        return _packaged_model()
    if name and str(Path.cwd()) not in sys.path:
        # Unlike `python -m`, an installed command does not look in the current folder.
        sys.path.append(str(Path.cwd()))
    return load_model(Path(checkpoint), name).to(best_device())


@cache
def _packaged_model() -> LayoutModel:
    return open_model(PACKAGED)


def make_scene(
    model: LiftedModel, source: Source, seed: int, depth: np.ndarray | None = None
) -> Scene:
    if seed < 0:
        raise InputError("the seed must be 0 or more")
    scene = Scene(model, source.layout, source.intrinsics, depth, seed)
    if source.disparity is None:
        return scene
    # One photo cannot fix its disparity's shift, so that comes from the layout's own depth.
    return Scene(
        model,
        source.layout,
        source.intrinsics,
        depth_like(source.disparity, scene.source_depth),
        seed,
    )
