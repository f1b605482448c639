"""What a user's checkpoint can do for a scene."""

import sys
from dataclasses import replace
from pathlib import Path

from viewshift.core.errors import InputError
from viewshift.core.io.weights import read_weights
from viewshift.core.runtime.device import best_device
from viewshift.model.base import LayoutModel
from viewshift.model.checkpoint import load_model
from viewshift.model.lifted.model import LiftedModel
from viewshift.model.room.network import KIND
from viewshift.scene.lifting.evidence import load_network, packaged_network
from viewshift.scene.lifting.lift import lift_source
from viewshift.scene.scene import Scene
from viewshift.scene.source import Source


def _is_room_network(path: Path) -> bool:
    return read_weights(path)[1].get("kind") == KIND


def _lifted_model(path: Path) -> LiftedModel:
    if not isinstance(model := load_model(path), LiftedModel):
        raise InputError(
            f"a scene needs a room network or a lifted model, and this one is {model.config.name}"
        )
    return model


def require_scene_checkpoint(path: Path) -> None:
    load_network(path) if _is_room_network(path) else _lifted_model(path)


def lift_with(source: Source, checkpoint: str | Path | None) -> Scene:
    """A room network takes the packaged one's place. A lifted model's depth is evidence."""
    if checkpoint is None:
        return lift_source(source, packaged_network())
    if _is_room_network(Path(checkpoint)):
        return lift_source(source, load_network(Path(checkpoint)))
    model = _lifted_model(Path(checkpoint))
    if source.depth is None and source.disparity is None:
        source = replace(source, disparity=1 / model.depth_of(source.layout, source.intrinsics))
    return lift_source(source, packaged_network())


def model_without_scene(path: Path, name: str | None) -> LayoutModel | None:
    """The model, if it can only answer view by view. `name` is a class that the user trusts."""
    if _is_room_network(path):
        return None
    if name and str(Path.cwd()) not in sys.path:
        # Unlike `python -m`, an installed command does not look in the current folder.
        sys.path.append(str(Path.cwd()))
    model = load_model(path, name)
    return None if isinstance(model, LiftedModel) else model.to(best_device())
