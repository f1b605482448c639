"""How the room network is trained."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from viewshift.core.runtime.device import in_float32
from viewshift.core.training.lesson import Lesson
from viewshift.core.training.stream import Row, Share, spread_rows, stream_rows
from viewshift.model.blocks.layers import device_of
from viewshift.model.packaged import save_network
from viewshift.model.room.examples import example
from viewshift.model.room.network import KIND, AtPoints, OfView, Question, RoomNet, region_means
from viewshift.pipeline.scenes.room_views import RoomView

VALIDATION_VIEWS = 768
Batch = tuple[Question, dict[str, Tensor]]


def make_batch(rows: Sequence[Row], rng: np.random.Generator) -> Batch:
    asked, truths = zip(*(example(RoomView.from_row(row), rng) for row in rows), strict=True)
    truth = {name: torch.from_numpy(np.stack([one[name] for one in truths])) for name in truths[0]}
    return Question.of(asked), truth


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    weights = weights.reshape(*weights.shape, *[1] * (values.ndim - weights.ndim)).expand_as(values)
    return (values * weights).sum() / weights.sum().clamp(min=1)


def _with_doubt(error: Tensor, doubt: Tensor) -> Tensor:
    """Laplace's likelihood, weighted so that the answers learn partly as under a plain L1 loss."""
    return (error.abs() / doubt.exp() + doubt) * (doubt.detach() / 2).exp()


def _around(logits: Tensor, turns: Tensor) -> Tensor:
    """Cross-entropy over the bins of a circle, with the truth shared between the nearest two."""
    bins = logits.shape[-1]
    gaps = (turns[..., None] * bins - torch.arange(bins).to(turns) + bins / 2) % bins - bins / 2
    return -((1 - gaps.abs()).clamp(min=0) * logits.log_softmax(dim=-1)).sum(dim=-1)


@in_float32
def _terms(
    at: AtPoints, of: OfView, regions: Tensor, truth: dict[str, Tensor]
) -> dict[str, Tensor]:
    indoors, objects, guessed = truth["indoors"], truth["object"], truth["guessed"]
    solid = truth["solid"] * (0.4 + 0.6 * indoors[:, None])
    error = at.depth - truth["depth"]
    overall = (error * solid).sum(dim=1, keepdim=True) / solid.sum(1, keepdim=True).clamp(min=1)
    relief = error - region_means(error[..., None], regions)[..., 0]
    support = F.cross_entropy(at.support.mT, truth["support"].long(), reduction="none")
    correction = _with_doubt(of.correction - truth["correction"], of.doubt)
    heights = (of.heights - truth["heights"]).abs()
    return {
        "depth": _mean(_with_doubt(error, at.depth_doubt), solid),
        "shape": 3 * _mean((error - overall).abs() + relief.abs(), solid),
        "wall": 2 * _mean((at.wall - truth["wall"]).abs(), indoors),
        "offset": 4 * _mean((at.offset - truth["offset"]).abs(), objects),
        "size": _mean(_with_doubt(at.size - truth["size"], at.size_doubt), objects),
        "turn": 0.25 * _mean(_around(at.turn, truth["turn"] / (2 * np.pi)), objects),
        "support": 0.3 * _mean(support, objects),
        "camera": 2.5 * _mean(correction, guessed),
        "heading": 0.15 * _around(of.heading, truth["heading"] / (np.pi / 2)).mean(),
        "heights": heights[:, 0].mean() + 2 * _mean(heights[:, 1], indoors),
        "ring": _mean((of.ring - truth["ring"]).abs(), indoors),
    }


class RoomLesson(Lesson[Batch]):
    model: RoomNet
    weight_decay = 0.03

    def __init__(self, views: Path, seed: int) -> None:
        torch.manual_seed(seed)
        self.model, self.views = RoomNet(), views

    def batches(self, share: Share) -> Iterator[Batch]:
        return (make_batch(*step) for step in stream_rows(self.views / "train", share))

    def _answers(self, batch: Batch) -> tuple[AtPoints, OfView, Tensor, dict[str, Tensor]]:
        device = device_of(self.model)
        question = Question(*(one.to(device) for one in batch[0]))
        truth = {name: one.to(device) for name, one in batch[1].items()}
        at, of = self.model(question)
        return at, of, question.regions, truth

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        return _terms(*self._answers(batch))

    def validate(self) -> dict[str, float]:
        rows = list(spread_rows(self.views / "val", VALIDATION_VIEWS))
        at, of, regions, truth = self._answers(make_batch(rows, np.random.default_rng(0)))
        fitted = truth["solid"] * (truth["indoors"] * (1 - truth["guessed"][:, 0]))[:, None]
        camera = (of.correction - truth["correction"]).abs()
        scores = {
            "score": -torch.stack([*_terms(at, of, regions, truth).values()]).sum(),
            "depth": _mean((at.depth - truth["depth"]).abs(), fitted),
            "pitch": _mean(camera[:, 0].rad2deg(), truth["guessed"][:, 0]),
            "focal": _mean(camera[:, 2], truth["guessed"][:, 2]),
        }
        return {name: float(score) for name, score in scores.items()}

    def save(self, path: Path, step: int) -> None:
        save_network(self.model, path, KIND, step=step)
