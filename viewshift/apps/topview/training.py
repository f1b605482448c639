"""Training either network on front views and their grids."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from viewshift.apps.topview.grids import KINDS, NOT_FREE, OTHER, SIDEWALK, UNSCORED, FrontView
from viewshift.apps.topview.networks import ImageTopView, TopViewNetwork, grid_critic
from viewshift.apps.topview.scoring import Tally
from viewshift.core.io.images import stretch_nearest
from viewshift.core.training.lesson import Lesson
from viewshift.core.training.stream import Share, spread_rows, stream_rows
from viewshift.model.blocks.layers import device_of
from viewshift.model.blocks.pixels import SIDE
from viewshift.model.packaged import save_network

SIDEWALK_WEIGHT, OUT_OF_VIEW_WEIGHT, ADVERSARIAL_WEIGHT = 1.5, 0.2, 0.01
NOT_FREE_WEIGHT = 0.2
"""Such a cell may hold a wall, or a car with road under it."""


class TopViewLesson(Lesson[list[FrontView]]):
    model: TopViewNetwork

    def __init__(self, model: TopViewNetwork, train: Path, val: Path | None = None) -> None:
        self.model, self.train, self.val = model, train, val
        self.mixed_on_cpu = isinstance(model, ImageTopView)
        self.adversary = grid_critic() if isinstance(model, ImageTopView) else None

    def batches(self, share: Share) -> Iterator[list[FrontView]]:
        for rows, rng in stream_rows(self.train, share):
            yield [_varied(FrontView.from_row(row), rng) for row in rows]

    def losses(self, batch: list[FrontView]) -> dict[str, Tensor]:
        truth, weights, allowed = (
            torch.from_numpy(np.stack(column)).to(device_of(self.model))
            for column in zip(*map(_answers, batch), strict=True)
        )
        shares = self.model(batch).softmax(dim=1)
        entropy = -((shares * allowed).sum(dim=1) + 1e-6).log()
        terms = {"grid": 4 * (entropy * weights).sum() / weights.sum()} | self.model.own_losses(
            truth
        )
        if self.adversary:
            self.judged = torch.cat([allowed.float(), shares.detach()])
            terms["adversarial"] = ADVERSARIAL_WEIGHT * F.softplus(-self.adversary(shares)).mean()
        return terms

    def adversary_losses(self) -> dict[str, Tensor]:
        assert self.adversary
        real, fake = self.adversary(self.judged).chunk(2)
        return {"critic": F.softplus(-real).mean() + F.softplus(fake).mean()}

    def validate(self) -> dict[str, float]:
        if not self.val:
            return {}
        tally = Tally()
        for view in map(FrontView.from_row, spread_rows(self.val, 100)):
            tally.add(view, self.model.predict)
        scores = tally.summary()
        return {kind: scores[kind]["free"] or 0.0 for kind in ("sidewalk", "road")}

    def save(self, path: Path, step: int) -> None:
        save_network(self.model, path, self.model.kind, **self.model.about)


def _varied(view: FrontView, rng: np.random.Generator) -> FrontView:
    if view.image is not None:
        light = rng.lognormal(0, 0.12) * rng.lognormal(0, 0.04, 3)
        view = replace(view, image=(view.image * light).clip(0, 255).astype(np.uint8))
    return view.mirrored() if rng.random() < 0.5 else view


def _answers(view: FrontView) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The grid, each cell's weight, and the kinds that are right for it."""
    assert view.grid is not None
    grid = stretch_nearest(view.grid, SIDE, SIDE)
    weights = np.select(
        [grid == UNSCORED, grid == NOT_FREE, grid == SIDEWALK],
        [0, NOT_FREE_WEIGHT, SIDEWALK_WEIGHT],
        1,
    )
    weights = weights * np.where(view.flat_ground(SIDE)[1], 1, OUT_OF_VIEW_WEIGHT)
    other = ~np.isin(grid, view.labelled)
    # Where a kind is not marked, it may lie in any cell that holds nothing else.
    allowed = [
        other if k == OTHER or k not in view.labelled else grid == k
        for k in (OTHER, *KINDS.values())
    ]
    return grid, weights.astype(np.float32), np.stack(allowed)
