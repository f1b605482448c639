"""A source and a checkpoint as a scene, and its views along a path."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch

from viewshift.core.errors import InputError
from viewshift.core.io.images import stretch_nearest
from viewshift.core.labels.regions import split_objects
from viewshift.core.runtime.device import best_device
from viewshift.model.base import LayoutModel
from viewshift.model.batch import Query
from viewshift.model.checkpoint import load_model
from viewshift.model.config import PACKAGED
from viewshift.model.lifted.model import LiftedModel
from viewshift.model.lifted.scene import Scene, View
from viewshift.pipeline.annotation.alignment import depth_like
from viewshift.scene.editing import apply_edit
from viewshift.scene.edits import Edit
from viewshift.scene.source import Source

PAIR_MODEL_SIDE = 128


def follow(
    source: Source,
    poses: np.ndarray,
    checkpoint: str | Path | None = None,
    seed: int = 0,
    edits: Sequence[Edit] = (),
    depth: np.ndarray | None = None,
) -> Iterator[View]:
    """The views one at a time. Bad input fails here, before the first is asked for."""
    model = open_model(checkpoint)
    if not isinstance(model, LiftedModel):
        if edits:
            raise InputError(
                f"edits need a lifted model, and this checkpoint is {model.config.name}"
            )
        return (_pair_view(model, source, pose) for pose in poses)
    scene = make_scene(model, source, seed, depth)
    if any(edit.view is not None for edit in edits):
        # Such an edit may point at an invention, so the path is first invented as it was unedited.
        scene.grow(list(poses))
    for edit in edits:
        if edit.view is not None and edit.view >= len(poses):
            raise InputError(f"an edit names view {edit.view}, but the last is {len(poses) - 1}")
        apply_edit(
            scene, edit, np.eye(4) if edit.view is None else poses[edit.view], source.intrinsics
        )
    return scene.views(list(poses))


def open_model(checkpoint: str | Path | None) -> LayoutModel:
    return (
        _packaged_model() if checkpoint is None else load_model(Path(checkpoint)).to(best_device())
    )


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


@torch.inference_mode()
def _pair_view(model: LayoutModel, source: Source, pose: np.ndarray) -> View:
    """Other models answer for each pose alone, and know no instances, depth or inventions."""
    small = stretch_nearest(source.layout, PAIR_MODEL_SIDE, PAIR_MODEL_SIDE)
    ids = [torch.tensor(one[None]).long() for one in (small, split_objects(small))]
    numbers = [
        torch.tensor(one[None]).float()
        for one in (0 * small, source.intrinsics, source.intrinsics, pose)
    ]
    predicted = (
        model.predict(Query(*(one.to(model.device) for one in ids + numbers)))[0].cpu().numpy()
    )
    layout = stretch_nearest(predicted.astype(np.uint8), *source.layout.shape)
    instances, depth, invented = (np.zeros(layout.shape, k) for k in (np.uint16, np.float32, bool))
    return View(layout, instances, depth, invented, pose)
