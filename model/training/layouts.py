"""Training a layout model on whole layouts."""

from collections.abc import Iterator
from pathlib import Path

from torch import Tensor
from torch.nn import functional as F

from viewshift.core.labels import scores
from viewshift.core.training.lesson import Lesson
from viewshift.core.training.stream import Share
from viewshift.model.base import LayoutModel, SoftLayout
from viewshift.model.batch import Batch, Query, Target, collate, make_query
from viewshift.model.blocks.discriminator import Discriminator
from viewshift.model.checkpoint import save_model
from viewshift.model.config import TrainConfig
from viewshift.model.training.data import batched, require_pairs, spread_pairs, stream_pairs


class PairLesson(Lesson[Batch]):
    model: LayoutModel

    def __init__(self, model: LayoutModel, config: TrainConfig, pairs: Path) -> None:
        """`pairs` is the folder that holds `train/` and `val/`."""
        require_pairs(pairs / "train")
        self.model, self.config, self.pairs = model, config, pairs

    def validate(self) -> dict[str, float]:
        total = scores.empty_tally()
        for batch in batched(spread_pairs(self.pairs / "val", self.config.validation_pairs), 16):
            layouts = self.model.predict(make_query(batch, self.model.device, with_depth=False))
            for pair, layout in zip(batch, layouts.cpu().numpy(), strict=True):
                total += scores.tally(layout, pair.target_layout)
        return scores.label_scores(total) if total.any() else {}

    def save(self, path: Path, step: int) -> None:
        save_model(self.model, path, step=step)


class LayoutLesson(PairLesson):
    adversary: Discriminator
    mixed_on_cpu = False

    def __init__(self, model: LayoutModel, config: TrainConfig, pairs: Path) -> None:
        super().__init__(model, config, pairs)
        self.adversary = Discriminator()
        self.judged: tuple[Tensor, SoftLayout] | None = None

    def batches(self, share: Share) -> Iterator[Batch]:
        return (
            collate(pairs)
            for pairs, _ in stream_pairs(self.pairs / "train", share, self.config.roughen)
        )

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        model, weight = self.model, self.model.config.loss.adversarial
        target = Target.of(batch, model.device)
        losses = model.losses(Query.of(batch, model.device), target)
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
