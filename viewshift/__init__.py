"""Novel-view scene layouts: one semantic layout and a camera move give the new view."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from viewshift.api.files import floor_plan, save_shot
    from viewshift.api.views import lift, predict, render
    from viewshift.core.errors import InputError
    from viewshift.inputs.paths import camera_path
    from viewshift.inputs.source import read_source
    from viewshift.model.batch import Query, Target
    from viewshift.model.dataset import PairDataset
    from viewshift.model.evaluation.outside import score
    from viewshift.scene.directing.moves import move
    from viewshift.scene.edits import Edit
    from viewshift.scene.saving import load_scene
    from viewshift.scene.scene import Scene
    from viewshift.scene.view import Views

__all__ = [
    "Edit",
    "InputError",
    "PairDataset",
    "Query",
    "Scene",
    "Target",
    "Views",
    "camera_path",
    "floor_plan",
    "lift",
    "load_scene",
    "move",
    "predict",
    "read_source",
    "render",
    "save_shot",
    "score",
]

# Imported on first use: torch takes seconds, and light stages and `--help` have no need of it.
HOMES = {
    "Edit": "scene.edits",
    "InputError": "core.errors",
    "PairDataset": "model.dataset",
    "Query": "model.batch",
    "Scene": "scene.scene",
    "Target": "model.batch",
    "Views": "scene.view",
    "camera_path": "inputs.paths",
    "floor_plan": "api.files",
    "lift": "api.views",
    "load_scene": "scene.saving",
    "move": "scene.directing.moves",
    "predict": "api.views",
    "read_source": "inputs.source",
    "render": "api.views",
    "save_shot": "api.files",
    "score": "model.evaluation.outside",
}


def __getattr__(name: str) -> Any:
    if name not in HOMES:
        raise AttributeError(f"module 'viewshift' has no attribute '{name}'")
    return getattr(import_module(f"viewshift.{HOMES[name]}"), name)


# Only as `python -m viewshift...`: a program that imports us keeps its own hook.
if sys.argv[:1] == ["-m"] and sys.orig_argv[-len(sys.argv)].partition(".")[0] == __name__:
    sys.excepthook = import_module("viewshift.core.runtime.ending").end_imports_in_one_line
    import_module("viewshift.core.runtime.starting").collect_garbage_seldom()
