"""A layout model's whole training. The paper's model learns objects alone, then composition."""

from pathlib import Path

import torch
from torch import nn

from viewshift.core.io.weights import must_fit, read_weights
from viewshift.core.runtime.config import RunConfig
from viewshift.core.training.state import Record
from viewshift.core.training.trainer import Trainer
from viewshift.model.base import LayoutModel
from viewshift.model.building import build_model
from viewshift.model.checkpoint import start_from
from viewshift.model.config import ModelConfig, TrainConfig
from viewshift.model.paper.model import PaperModel
from viewshift.model.paper.order import OrderNet
from viewshift.model.training.layouts import LayoutLesson
from viewshift.model.training.objects import ObjectLesson

OBJECT_BATCHES = 4
OBJECT_VALIDATIONS = 4
"""Times as many as `train.validations`: a few clips are overfitted early in the first phase."""
OBJECT_RATE, COMPOSER_RATE, SETTLED_RATE = 0.5, 0.25, 0.01
"""Shares of `train.learning_rate`. What the first phase has learnt is only nudged in the second."""


class CompositionLesson(LayoutLesson):
    model: PaperModel

    def rate_shares(self) -> dict[float, list[nn.Parameter]]:
        named = [*self.model.named_parameters()]
        return {
            COMPOSER_RATE: [p for name, p in named if name.startswith("composer.")],
            SETTLED_RATE: [p for name, p in named if not name.startswith("composer.")],
        }


def starting_model(
    config: ModelConfig, seed: int, order_net: Path | None = None, start: Path | None = None
) -> LayoutModel:
    """With the weights of `start`, or else new ones around a pretrained OrderNet."""
    torch.manual_seed(seed)
    model = build_model(config)
    if start:
        start_from(model, start)
    elif order_net:
        for module in model.modules():
            if isinstance(module, OrderNet):
                with must_fit(order_net, "this release's OrderNet"):
                    module.load_state_dict(read_weights(order_net)[0])
    return model


def train_layout_model(
    model_config: ModelConfig,
    config: TrainConfig,
    pairs: Path,
    run: RunConfig | None = None,
    order_net: Path | None = None,
    start: Path | None = None,
    state: Path | None = None,
) -> Trainer:
    """The trainer's model has the best weights, and its record the curves of both phases."""
    model, share = starting_model(model_config, config.seed, order_net, start), config.objects_alone
    if start or not isinstance(model, PaperModel) or not int(share * config.steps):
        trainer = Trainer(LayoutLesson(model, config, pairs), config, run)
        trainer.fit(state, validate_first=start is not None)
        return trainer
    first = _train_objects(model, config, pairs, run, state and state.with_stem(f"{state.stem}-0"))
    rest = {"steps": config.steps - int(share * config.steps)}
    config = config.model_copy(update=rest | _seconds(config, 1 - share))
    torch.manual_seed(config.seed)
    trainer = Trainer(CompositionLesson(model, config, pairs), config, run)
    trainer.fit(state, validate_first=True)
    trainer.state.record.follow(first, "objects")
    return trainer


def _train_objects(
    model: PaperModel, config: TrainConfig, pairs: Path, run: RunConfig | None, state: Path | None
) -> Record:
    changes = _seconds(config, config.objects_alone) | {
        "steps": int(config.objects_alone * config.steps),
        "validations": OBJECT_VALIDATIONS * config.validations,
        "batch": OBJECT_BATCHES * config.batch,
        "learning_rate": OBJECT_RATE * config.learning_rate,
    }
    trainer = Trainer(ObjectLesson(model, config, pairs), config.model_copy(update=changes), run)
    trainer.fit(state, validate_first=True)
    return trainer.state.record


def _seconds(config: TrainConfig, share: float) -> dict[str, float | None]:
    return {"seconds": config.seconds and share * config.seconds}
