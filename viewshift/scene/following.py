"""A source, a checkpoint and edits, as a scene and as its views along a path."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.geometry.pinhole import Intrinsics
from viewshift.scene.checks import checked_seed
from viewshift.scene.edits import Edit
from viewshift.scene.scene import Scene
from viewshift.scene.source import Source
from viewshift.scene.view import View

# What needs torch is imported where it is used, so that a saved scene is drawn without it.


def estimate_lens(layout: np.ndarray) -> Intrinsics:
    """Centred, with square pixels."""
    from viewshift.scene.lifting.camera import fit_camera
    from viewshift.scene.lifting.evidence import packaged_network
    from viewshift.scene.outlines import without_outlines

    return fit_camera(packaged_network(), without_outlines(layout), None).lens


def scene_of(
    source: Source, checkpoint: str | Path | None = None, seed: int = 0, furnish: bool = True
) -> Scene:
    """A scene that is given keeps its furniture, unless another seed is asked for, or none."""
    checked_seed(seed)
    if (scene := source.scene) is None:
        from viewshift.scene.checkpoints import lift_with

        scene = lift_with(source, checkpoint)
    elif checkpoint is not None:
        raise InputError("a saved scene is lifted already, so it takes no checkpoint")
    elif furnish and seed in (0, scene.seed):
        return scene
    return scene.furnished(seed if furnish else None)


def follow(
    source: Source,
    poses: np.ndarray,
    checkpoint: str | Path | None = None,
    seed: int = 0,
    edits: Sequence[Edit] = (),
    model_name: str | None = None,
    furnish: bool = True,
) -> Iterator[View]:
    """The views one at a time. Bad input fails here, before the first is asked for."""
    for edit in edits:
        edit.pose_in(poses)
    if checkpoint is None and model_name not in (None, "lifted"):
        raise InputError(f"the model {model_name} needs its checkpoint; it is not packaged")
    if checkpoint is not None:
        from viewshift.scene.checkpoints import model_without_scene
        from viewshift.scene.pair_views import edited_pairs

        if model := model_without_scene(Path(checkpoint), model_name):
            return map(edited_pairs(model, source, poses, edits).view, poses)
    return map(scene_of(source, checkpoint, seed, furnish).edit(*edits, poses=poses).view, poses)
