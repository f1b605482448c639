"""A source, a checkpoint and edits, as a scene and as its views along a path."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.geometry.pinhole import Intrinsics, Pose
from viewshift.core.runtime.threads import in_threads
from viewshift.scene.checks import checked_seed
from viewshift.scene.edits import Edit
from viewshift.scene.framing import Frame, Size
from viewshift.scene.scene import Scene
from viewshift.scene.source import Source
from viewshift.scene.view import View

# What needs torch is imported where it is used, so that a saved scene is drawn without it.

LIFTED_ALREADY = "a saved scene is lifted already, so it takes no checkpoint"
Director = Callable[[Scene], tuple[np.ndarray, list[str]]]
"""Gives a path's poses in a scene, and what the user should know of them."""


@dataclass(frozen=True)
class Take:
    """A path that is ready to be drawn, one view at a time."""

    scene: Scene
    poses: np.ndarray
    notes: list[str]
    frame: Frame
    draw: Callable[[Pose], View]
    is_of_scene: bool = True
    """Otherwise a model answers for each pose alone, and the scene only directs the camera."""

    def views(self) -> Iterator[View]:
        return (in_threads if self.is_of_scene else map)(self.draw, self.poses)


def estimate_lens(layout: np.ndarray) -> Intrinsics:
    """Centred, with square pixels."""
    from viewshift.scene.lifting.camera import estimated_lens
    from viewshift.scene.lifting.evidence import packaged_network

    return estimated_lens(packaged_network(), layout)


def scene_of(
    source: Source, checkpoint: str | Path | None = None, seed: int = 0, furnish: bool = True
) -> Scene:
    """A scene that is given keeps its furniture, unless another seed is asked for, or none."""
    checked_seed(seed)
    if (scene := source.scene) is None:
        from viewshift.scene.checkpoints import lift_with, load_checkpoint

        scene = lift_with(source, load_checkpoint(checkpoint))
    elif checkpoint is not None:
        raise InputError(LIFTED_ALREADY)
    elif furnish and seed in (0, scene.seed):
        return scene
    return scene.furnished(seed if furnish else None)


def follow(
    source: Source,
    direct: Director,
    checkpoint: str | Path | None = None,
    seed: int = 0,
    edits: Sequence[Edit] = (),
    model_name: str | None = None,
    furnish: bool = True,
    size: Size | None = None,
) -> Take:
    """Bad input fails here, before the first view is drawn."""
    if checkpoint is None and model_name not in (None, "lifted"):
        raise InputError(f"the model {model_name} needs its checkpoint; it is not packaged")
    if checkpoint is None:
        scene = scene_of(source, None, seed, furnish)
    else:
        from viewshift.scene.checkpoints import answers_view_by_view, lift_with, load_checkpoint
        from viewshift.scene.pair_views import PairViews

        if answers_view_by_view(model := load_checkpoint(checkpoint, model_name)):
            pairs = PairViews.of(model, source, size)  # type: ignore[arg-type]
            for edit in edits:
                pairs = pairs.edited(edit, _seen_along(pairs.scene, direct, edit))
            return Take(pairs.scene, *direct(pairs.scene), pairs.frame, pairs.view, False)
        if source.scene:
            raise InputError(LIFTED_ALREADY)
        scene = lift_with(source, model).furnished(seed if furnish else None)
    for edit in edits:
        scene = scene.edit(edit, poses=_seen_along(scene, direct, edit), size=size)
    frame = scene.frame(size)
    return Take(scene, *direct(scene), frame, partial(scene.drawer.view, frame=frame))


def _seen_along(scene: Scene, direct: Director, edit: Edit) -> np.ndarray:
    """An edit's view is one of the path as it was before that edit: the one the user looked at."""
    return np.eye(4)[None] if edit.view is None else direct(scene)[0]
