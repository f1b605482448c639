"""From `model.name` to a model."""

from importlib import import_module

from viewshift.core.errors import InputError
from viewshift.model.base import LayoutModel
from viewshift.model.config import BUILT_IN, ModelConfig


def build_model(config: ModelConfig) -> LayoutModel:
    module, _, name = BUILT_IN.get(config.name, config.name).partition(":")
    try:
        kind = getattr(import_module(module), name)
    except (ImportError, AttributeError) as error:
        raise InputError(f"model.name: cannot import {config.name}: {error}") from error
    if not (isinstance(kind, type) and issubclass(kind, LayoutModel)):
        raise InputError(f"model.name: {config.name} is not a viewshift.model.base.LayoutModel")
    return kind(config)
