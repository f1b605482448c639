"""Novel-view scene layouts: one semantic layout and a camera move give the new view."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from viewshift.api import Views, predict, render
    from viewshift.core.errors import InputError
    from viewshift.inputs.paths import camera_path, move
    from viewshift.inputs.source import read_source
    from viewshift.model.batch import Query, Target
    from viewshift.model.dataset import PairDataset
    from viewshift.model.evaluation.outside import score
    from viewshift.scene.edits import Edit

__all__ = [
    "Edit",
    "InputError",
    "PairDataset",
    "Query",
    "Target",
    "Views",
    "camera_path",
    "move",
    "predict",
    "read_source",
    "render",
    "score",
]

# Imported on first use: torch takes seconds, and light stages and `--help` have no need of it.
HOMES = {
    "Edit": "scene.edits",
    "InputError": "core.errors",
    "PairDataset": "model.dataset",
    "Query": "model.batch",
    "Target": "model.batch",
    "Views": "api",
    "camera_path": "inputs.paths",
    "move": "inputs.paths",
    "predict": "api",
    "read_source": "inputs.source",
    "render": "api",
    "score": "model.evaluation.outside",
}


def __getattr__(name: str) -> Any:
    if name not in HOMES:
        raise AttributeError(f"module 'viewshift' has no attribute '{name}'")
    return getattr(import_module(f"viewshift.{HOMES[name]}"), name)
