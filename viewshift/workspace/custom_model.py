"""What users bring to training: their own model class, and weights to start from."""

import sys
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

from viewshift.core.errors import InputError
from viewshift.model.config import PACKAGED, BenchmarkConfig, ModelConfig, Row, TrainConfig
from viewshift.workspace.common import section, user_path, workspace


def allow_workspace_imports() -> None:
    """A `--temp` copy lacks the user's uncommitted modules."""
    sys.path.append(str(workspace()))


def homes_of(models: list[str]) -> dict[str, Path]:
    """The user's top-level modules, each with the folder that holds it.

    They are the models' own, wherever they are installed, and those that lie in the workspace.
    """
    if not (tops := {name.partition(":")[0].partition(".")[0] for name in models if ":" in name}):
        return {}
    folders = [workspace(), Path.cwd()]
    homes = {path.stem: folder for folder in folders for path in folder.glob("[!.]*")}
    for top in tops - {"viewshift"}:
        spec = PathFinder.find_spec(top, [*map(str, folders[::-1])]) or find_spec(top)
        if spec is None:
            raise InputError(f"model.name: there is no module named {top}")
        homes[top] = Path([*(spec.submodule_search_locations or []), spec.origin or ""][0]).parent
    return homes


def benchmark_row(name: str) -> Row:
    model, train = section("model", ModelConfig), section("train", TrainConfig)
    return section("benchmark", BenchmarkConfig).row(name, model, train)


def start_weights(config: TrainConfig) -> Path | None:
    if config.checkpoint is None:
        return None
    path = PACKAGED if config.checkpoint == "packaged" else user_path(config.checkpoint)
    if not path.is_file():
        raise InputError(f"train.checkpoint: {path} is not a file")
    if path == user_path("data/train/model.safetensors"):
        raise InputError("train.checkpoint: training replaces that file; start from a copy of it")
    return path
