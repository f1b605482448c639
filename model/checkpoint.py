"""A layout model on disk: its weights, and the params that build it."""

from pathlib import Path
from typing import Any

from torch import Tensor

from viewshift.core.errors import InputError
from viewshift.core.io.weights import read_weights, save_weights
from viewshift.model.base import LayoutModel
from viewshift.model.building import build_model
from viewshift.model.config import BUILT_IN, ModelConfig


def save_model(model: LayoutModel, path: Path, **about: Any) -> None:
    save_weights(model, path, model=model.config.model_dump(), **about)


def _read_model(path: Path) -> tuple[dict[str, Tensor], ModelConfig]:
    tensors, about = read_weights(path)
    if "model" not in about:
        raise InputError(f"{path} holds weights, but not those of a layout model")
    return tensors, ModelConfig.model_validate(about["model"])


def load_model(path: Path, trusted_name: str | None = None) -> LayoutModel:
    """A file never chooses what code is imported: a custom class must be named by the caller."""
    tensors, config = _read_model(path)
    if config.name not in BUILT_IN and config.name != trusted_name:
        raise InputError(f"{path} is a {config.name} model; set model.name to that to use it")
    model = build_model(config)
    model.load_state_dict(tensors)
    return model.eval()


def start_from(model: LayoutModel, path: Path) -> None:
    tensors, config = _read_model(path)
    for key in ("name", "heads", "width", "blocks", "camera_in_attention", "order_net", "refine"):
        if getattr(config, key) != getattr(model.config, key):
            raise InputError(
                f"train.checkpoint has model.{key}={getattr(config, key)}, "
                f"but the params say {getattr(model.config, key)}"
            )
    model.load_state_dict(tensors)
