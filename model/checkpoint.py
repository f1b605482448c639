"""A layout model on disk: its weights, and the params that build it."""

from pathlib import Path
from typing import Any

from torch import Tensor

from viewshift.core.errors import InputError
from viewshift.core.io.weights import must_fit, read_weights, save_weights
from viewshift.core.settings import validate
from viewshift.model.base import LayoutModel
from viewshift.model.building import build_model
from viewshift.model.config import BUILT_IN, IGNORED, ModelConfig

BEFORE_THEY_WERE_PARAMS = {"additions": ()}
"""What a checkpoint means by leaving these out."""


def save_model(model: LayoutModel, path: Path, **about: Any) -> None:
    save_weights(model, path, model=model.config.model_dump(), **about)


def _read_model(path: Path) -> tuple[dict[str, Tensor], ModelConfig]:
    tensors, about = read_weights(path)
    if not isinstance(about.get("model"), dict):
        raise InputError(f"{path} holds weights, but not those of a layout model")
    return tensors, validate(ModelConfig, BEFORE_THEY_WERE_PARAMS | about["model"], path.name)


def load_model(path: Path, trusted_name: str | None = None) -> LayoutModel:
    """A file never chooses what code is imported: a custom class must be named by the caller."""
    tensors, config = _read_model(path)
    if config.name not in BUILT_IN and config.name != trusted_name:
        raise InputError(
            f"{path} is a {config.name} model. If you trust that code, name it: "
            f"--model {config.name} (model= in Python, model.name in a workspace)"
        )
    if trusted_name not in (None, config.name):
        raise InputError(f"{path} is a {config.name} model, not {trusted_name}")
    model = build_model(config)
    _load(model, tensors, path)
    return model.eval()


def start_from(model: LayoutModel, path: Path) -> None:
    tensors, config = _read_model(path)
    if config.name != model.config.name:
        raise InputError(f"train.checkpoint is a {config.name} model: set model.name={config.name}")
    for key in ("heads", "width", "blocks", "camera_in_attention", "order_net", "refine"):
        theirs, ours = getattr(config, key), getattr(model.config, key)
        if theirs != ours and f"model.{key}" not in IGNORED.get(config.name, ()):
            raise InputError(
                f"train.checkpoint has model.{key}={theirs}, but the params say {ours}"
            )
    _load(model, tensors, path, f". It has model.additions=[{','.join(config.additions)}]")


def _load(model: LayoutModel, tensors: dict[str, Tensor], path: Path, advice: str = "") -> None:
    weights = model.state_dict().items()
    zeros = {name: 0 * one for name, one in weights if name.startswith(model.added_later)}
    with must_fit(path, f"{model.config.name} as its code and params are now", advice):
        model.load_state_dict(zeros | tensors)
