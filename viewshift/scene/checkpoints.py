"""What a user's checkpoint can do for a scene."""

import sys
from dataclasses import replace
from pathlib import Path

from viewshift.core.errors import InputError
from viewshift.core.io.weights import read_weights
from viewshift.model.base import LayoutModel
from viewshift.model.checkpoint import load_model
from viewshift.model.lifted.model import LiftedModel
from viewshift.model.room.network import KIND, RoomNet
from viewshift.scene.lifting.camera import estimated_lens
from viewshift.scene.lifting.evidence import load_network, packaged_network
from viewshift.scene.lifting.lift import lift_source
from viewshift.scene.scene import Scene
from viewshift.scene.source import Source


def load_checkpoint(path: str | Path | None, name: str | None = None) -> RoomNet | LayoutModel:
    """`name` is a class that the user trusts."""
    if path is None:
        return packaged_network()
    if read_weights(Path(path))[1].get("kind") == KIND:
        return load_network(Path(path))
    if name and str(Path.cwd()) not in sys.path:
        # Unlike `python -m`, an installed command does not look in the current folder.
        sys.path.append(str(Path.cwd()))
    return load_model(Path(path), name)


def answers_view_by_view(model: RoomNet | LayoutModel) -> bool:
    return not isinstance(model, RoomNet | LiftedModel)


def require_scene_model(model: RoomNet | LayoutModel) -> None:
    if isinstance(model, LayoutModel) and answers_view_by_view(model):
        raise InputError(
            f"a scene needs a room network or a lifted model, and this one is {model.config.name}"
        )


def lift_with(source: Source, model: RoomNet | LayoutModel) -> Scene:
    """A room network takes the packaged one's place. A lifted model's depth is evidence."""
    require_scene_model(model)
    network = model if isinstance(model, RoomNet) else packaged_network()
    if source.lens_is_estimated and network is not packaged_network():
        source = replace(source, intrinsics=estimated_lens(network, source.layout))
    if isinstance(model, LiftedModel) and source.depth is None and source.disparity is None:
        source = replace(source, disparity=1 / model.depth_of(source.layout, source.intrinsics))
    return lift_source(source, network)
