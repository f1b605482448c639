"""What users bring to training: their own model class, and weights to start from."""

import sys
from importlib.util import find_spec
from pathlib import Path

from viewshift.core.errors import InputError
from viewshift.model.config import PACKAGED, TrainConfig
from viewshift.workspace.common import user_path, workspace


def allow_workspace_imports() -> None:
    """A `--temp` copy lacks the user's uncommitted modules."""
    sys.path.append(str(workspace()))


def custom_model_files(name: str) -> list[Path]:
    """The Python files of the model's top-level package, so that editing them retrains it."""
    if ":" not in name:
        return []
    allow_workspace_imports()
    top = name.partition(":")[0].partition(".")[0]
    spec = find_spec(top)
    if spec is None:
        raise InputError(f"model.name: there is no module named {top}")
    if spec.submodule_search_locations:
        return sorted(
            p for root in spec.submodule_search_locations for p in Path(root).rglob("*.py")
        )
    return [Path(spec.origin)] if spec.origin and spec.has_location else []


def start_weights(config: TrainConfig) -> Path | None:
    if config.checkpoint is None:
        return None
    path = PACKAGED if config.checkpoint == "packaged" else user_path(config.checkpoint)
    if not path.is_file():
        raise InputError(f"train.checkpoint: {path} is not a file")
    if path.is_relative_to(user_path("data/train")):
        raise InputError(
            "train.checkpoint: DVC empties data/train before training; copy it elsewhere"
        )
    return path
