"""Training a layout model on pair shards."""

from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from viewshift.core.io.weights import read_weights
from viewshift.core.labels import scores
from viewshift.core.runtime.config import RunConfig
from viewshift.core.training.lesson import Lesson
from viewshift.core.training.stream import Share
from viewshift.core.training.trainer import Trainer
from viewshift.model.base import LayoutModel, SoftLayout
from viewshift.model.batch import make_query, make_target
from viewshift.model.blocks.discriminator import Discriminator
from viewshift.model.building import build_model
from viewshift.model.checkpoint import save_model, start_from
from viewshift.model.config import ModelConfig, TrainConfig
from viewshift.model.paper.order import OrderNet
from viewshift.model.training.data import batched, require_pairs, spread_pairs, stream_pairs
from viewshift.pipeline.pairs.shards import Pair


class LayoutLesson(Lesson[list[Pair]]):
    model: LayoutModel
    adversary: Discriminator
    mixed_on_cpu = False

    def __init__(self, model: LayoutModel, config: TrainConfig, pairs: Path) -> None:
        """`pairs` is the folder that holds `train/` and `val/`."""
        require_pairs(pairs / "train")
        self.model, self.adversary, self.config, self.pairs = model, Discriminator(), config, pairs
        self.judged: tuple[Tensor, SoftLayout] | None = None

    def batches(self, share: Share) -> Iterator[list[Pair]]:
        return (
            pairs for pairs, _ in stream_pairs(self.pairs / "train", share, self.config.roughen)
        )

    def losses(self, batch: list[Pair]) -> dict[str, Tensor]:
        model, weight = self.model, self.model.config.loss.adversarial
        target = make_target(batch, model.device)
        losses = model.losses(make_query(batch, model.device, with_depth=True), target)
        if not (losses.layout and weight):
            return losses.terms
        self.judged = (
            target.layout,
            SoftLayout(losses.layout.shares.detach(), losses.layout.classes),
        )
        verdicts = self.adversary(losses.layout)
        return losses.terms | {"adversarial": weight * F.softplus(-verdicts).mean()}

    def adversary_losses(self) -> dict[str, Tensor]:
        return {"discriminator": self.adversary.loss(*self.judged)} if self.judged else {}

    def validate(self) -> dict[str, float]:
        total = scores.empty_tally()
        for batch in batched(spread_pairs(self.pairs / "val", self.config.validation_pairs), 16):
            layouts = self.model.predict(make_query(batch, self.model.device, with_depth=False))
            for pair, layout in zip(batch, layouts.cpu().numpy(), strict=True):
                total += scores.tally(layout, pair.target_layout)
        return scores.label_scores(total) if total.any() else {}

    def save(self, path: Path, step: int) -> None:
        save_model(self.model, path, step=step)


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
                module.load_state_dict(read_weights(order_net)[0])
    return model


def train_layout_model(
    model: ModelConfig,
    config: TrainConfig,
    pairs: Path,
    run: RunConfig | None = None,
    order_net: Path | None = None,
    start: Path | None = None,
    state: Path | None = None,
) -> Trainer:
    lesson = LayoutLesson(starting_model(model, config.seed, order_net, start), config, pairs)
    trainer = Trainer(lesson, config, run)
    trainer.fit(state, validate_first=start is not None)
    return trainer
