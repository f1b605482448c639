"""Score several methods on the same pairs, in one pass."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from viewshift.core.labels import scores
from viewshift.model.evaluation import metrics
from viewshift.model.evaluation.judge import Judge, shuffle_classes
from viewshift.model.evaluation.methods import Method
from viewshift.model.evaluation.metrics import Correspondence, Moments
from viewshift.model.training.data import batched
from viewshift.pipeline.pairs.shards import Pair

REAL = "real"
MOVE_EDGES = np.array([0, 0.1, 0.2, 0.3, 0.45, 0.6, 0.9, 1.3, 2.0])
BATCH = 16


def _tallies() -> defaultdict[Any, np.ndarray]:
    return defaultdict(scores.empty_tally)


@dataclass
class Sheet:
    """One method's running totals."""

    by_video: defaultdict[str, np.ndarray] = field(default_factory=_tallies)
    by_move: defaultdict[int, np.ndarray] = field(default_factory=_tallies)
    parts: defaultdict[str, np.ndarray] = field(default_factory=_tallies)
    features: Moments = field(default_factory=Moments)
    nats: np.ndarray = field(default_factory=lambda: np.zeros(2))
    disagreement: np.ndarray = field(default_factory=lambda: np.zeros(2))
    last: np.ndarray = field(default_factory=lambda: np.zeros(0))

    def resampled_miou(self) -> np.ndarray:
        return metrics.bootstrap_miou(np.array(list(self.by_video.values())))


class Scoreboard:
    def __init__(self, methods: Mapping[str, Method], judge: Judge) -> None:
        self.methods = {**methods, REAL: Method(lambda pairs: [p.target_layout for p in pairs])}
        self.judge, self.rng = judge, np.random.default_rng(0)
        self.sheets = {name: Sheet() for name in self.methods}
        self.real_halves, self.shuffled_nats = (Moments(), Moments()), np.zeros(2)
        self.pairs_by_move = np.zeros(len(MOVE_EDGES), dtype=int)
        self.rows: list[tuple] = []
        self.last: tuple[Pair, Correspondence] | None = None

    def run(self, pairs: Iterator[Pair]) -> "Scoreboard":
        for batch in batched(pairs, BATCH):
            layouts = {name: method.predict(batch) for name, method in self.methods.items()}
            for name, sheet in self.sheets.items():
                sheet.features.add(features := self.judge.features(layouts[name]))
                if name == REAL:
                    for half, rows in zip(
                        self.real_halves,
                        np.array_split(self.rng.permutation(features), 2),
                        strict=True,
                    ):
                        half.add(rows)
            for index, pair in enumerate(batch):
                self._add(pair, {name: layouts[name][index] for name in layouts})
        return self

    def _add(self, pair: Pair, layouts: dict[str, np.ndarray]) -> None:
        link, move, truth = Correspondence.of(pair), metrics.move_size(pair), pair.target_layout
        move_bin = int(np.searchsorted(MOVE_EDGES, move, "right")) - 1
        self.pairs_by_move[move_bin] += 1
        self.shuffled_nats += _sum_and_count(self.judge.nats(shuffle_classes(truth, self.rng)))
        for name, layout in layouts.items():
            sheet, whole = self.sheets[name], scores.tally(layout, truth)
            seen = scores.tally(layout[link.seen], truth[link.seen])
            sheet.by_video[pair.video] += whole
            sheet.by_move[move_bin] += whole
            sheet.parts["seen"] += seen
            sheet.parts["unseen"] += whole - seen
            if pair.true_target_layout is not None:
                sheet.parts["true"] += scores.tally(layout, pair.true_target_layout)
            sheet.nats += _sum_and_count(self.judge.nats(layout))
            if self.last and _source(self.last[0]) == _source(pair):
                sheet.disagreement += metrics.disagreement(sheet.last, self.last[1], layout, link)
            sheet.last = layout
            if name != REAL:
                found = (scores.mean_iou(whole), scores.accuracy(whole))
                self.rows.append((name, *_source(pair), pair.target_time, move, *found))
        self.last = (pair, link)

    def per_pair(self) -> pd.DataFrame:
        columns = ["method", "clip", "source_time", "target_time", "move", "miou", "accuracy"]
        return pd.DataFrame(self.rows, columns=columns)

    def by_move(self) -> pd.DataFrame:
        """`move` is each bin's lower edge."""
        rows = [
            (name, MOVE_EDGES[index], self.pairs_by_move[index], scores.mean_iou(total))
            for name, sheet in self.sheets.items()
            for index, total in sorted(sheet.by_move.items())
            if name != REAL
        ]
        return pd.DataFrame(rows, columns=["method", "move", "pairs", "miou"])

    def summary(self) -> dict[str, dict[str, Any]]:
        """A measure that these pairs cannot give is None."""
        table = {name: self._measures(sheet) for name, sheet in self.sheets.items()}
        table[REAL]["fid"] = metrics.frechet_distance(*self.real_halves)
        table[REAL]["nll_shuffled"] = _ratio(self.shuffled_nats)
        return {
            name: {key: None if np.isnan(value) else round(value, 4) for key, value in row.items()}
            | {"uses_depth": self.methods[name].uses_depth}
            | {"uses_image": self.methods[name].uses_image}
            for name, row in table.items()
        }

    def _measures(self, sheet: Sheet) -> dict[str, float]:
        row = scores.label_scores(sum(sheet.by_video.values(), scores.empty_tally()))
        row["nll"], row["vsc"] = _ratio(sheet.nats), _ratio(sheet.disagreement)
        row["fid"] = metrics.frechet_distance(sheet.features, self.sheets[REAL].features)
        several = len(sheet.by_video) > 1
        interval = (
            np.nanpercentile(sheet.resampled_miou(), [2.5, 97.5]) if several else [np.nan] * 2
        )
        row["miou_low"], row["miou_high"] = map(float, interval)
        return row | {f"miou_{part}": scores.mean_iou(total) for part, total in sheet.parts.items()}


def _source(pair: Pair) -> tuple[str, int]:
    return pair.clip, pair.source_time


def _sum_and_count(values: np.ndarray) -> np.ndarray:
    return np.array([values.sum(), len(values)])


def _ratio(counts: np.ndarray) -> float:
    return float(counts[0] / counts[1]) if counts[1] else float("nan")
