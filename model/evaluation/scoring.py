"""Score several methods on the same pairs, in one pass."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from viewshift.core.labels import scores
from viewshift.model.evaluation import metrics
from viewshift.model.evaluation.fingerprint import Fingerprint
from viewshift.model.evaluation.judge import Judge, shuffle_classes
from viewshift.model.evaluation.methods import Method
from viewshift.model.evaluation.metrics import Correspondence, Moments
from viewshift.model.training.data import batched
from viewshift.pipeline.pairs.shards import Pair

REAL = "real"
SEED_MARK = "#"
"""`unet#1` is another training of `unet`, and counts towards that row."""
MOVE_EDGES = np.array([0, 0.1, 0.2, 0.3, 0.45, 0.6, 0.9, 1.3, 2.0])
BATCH, MIN_VIDEOS = 16, 5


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

    def total(self) -> scores.Tally:
        return sum(self.by_video.values(), scores.empty_tally())


class Scoreboard:
    """With no judge there is no NLL or FID."""

    def __init__(self, methods: Mapping[str, Method], judge: Judge | None) -> None:
        self.methods = {**methods, REAL: Method(lambda pairs: [p.target_layout for p in pairs])}
        self.judge, self.rng, self.fingerprint = judge, np.random.default_rng(0), Fingerprint()
        self.sheets = {name: Sheet() for name in self.methods}
        self.seeds = defaultdict[str, list[Sheet]](list)
        for name, sheet in self.sheets.items():
            self.seeds[name.partition(SEED_MARK)[0]].append(sheet)
        self.real_halves, self.shuffled_nats = (Moments(), Moments()), np.zeros(2)
        self.pairs_by_move = np.zeros(len(MOVE_EDGES), dtype=int)
        self.rows: list[tuple] = []
        self.last: tuple[Pair, Correspondence] | None = None

    def run(self, pairs: Iterator[Pair]) -> "Scoreboard":
        for batch in batched(pairs, BATCH):
            layouts = {name: method.predict(batch) for name, method in self.methods.items()}
            if self.judge:
                self._add_verdicts(self.judge, layouts)
            for index, pair in enumerate(batch):
                self._add(pair, {name: layouts[name][index] for name in layouts})
        return self

    def _add_verdicts(self, judge: Judge, layouts: dict[str, list[np.ndarray]]) -> None:
        for name, sheet in self.sheets.items():
            sheet.features.add(features := judge.features(layouts[name]))
            sheet.nats += sum(_sum_and_count(judge.nats(layout)) for layout in layouts[name])
            if name == REAL:
                halves = np.array_split(self.rng.permutation(features), 2)
                for moments, half in zip(self.real_halves, halves, strict=True):
                    moments.add(half)
        for truth in layouts[REAL]:
            self.shuffled_nats += _sum_and_count(judge.nats(shuffle_classes(truth, self.rng)))

    def _add(self, pair: Pair, layouts: dict[str, np.ndarray]) -> None:
        link, move, truth = Correspondence.of(pair), metrics.move_size(pair), pair.target_layout
        move_bin = int(np.searchsorted(MOVE_EDGES, move, "right")) - 1
        self.pairs_by_move[move_bin] += 1
        self.fingerprint.add(pair)
        for name, layout in layouts.items():
            sheet, whole = self.sheets[name], scores.tally(layout, truth)
            seen = scores.tally(layout[link.seen], truth[link.seen])
            sheet.by_video[pair.video] += whole
            sheet.by_move[move_bin] += whole
            sheet.parts["seen"] += seen
            sheet.parts["unseen"] += whole - seen
            if pair.true_target_layout is not None:
                sheet.parts["true"] += scores.tally(layout, pair.true_target_layout)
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

    def per_class(self) -> pd.DataFrame:
        """IoU, with a line a class and a column a method."""
        columns = {
            name: pd.DataFrame([scores.class_iou(sheet.total()) for sheet in sheets]).mean()
            for name, sheets in self.seeds.items()
            if name != REAL
        }
        table = pd.DataFrame(columns).round(4).rename_axis("class")
        return table.assign(fingerprint=str(self.fingerprint))

    def by_move(self) -> pd.DataFrame:
        """`move` is each bin's lower edge."""
        rows = [
            (name, MOVE_EDGES[at], count, np.mean([scores.mean_iou(s.by_move[at]) for s in sheets]))
            for name, sheets in self.seeds.items()
            for at, count in enumerate(self.pairs_by_move)
            if name != REAL and count
        ]
        return pd.DataFrame(rows, columns=["method", "move", "pairs", "miou"])

    def resampled_miou(self, name: str) -> np.ndarray | None:
        """The mean over its seeds, under resampled videos; None if those are too few."""
        by_video = [np.array([*sheet.by_video.values()]) for sheet in self.seeds[name]]
        enough = len(by_video[0]) >= MIN_VIDEOS
        return np.mean([*map(metrics.bootstrap_miou, by_video)], axis=0) if enough else None

    def summary(self) -> dict[str, dict[str, Any]]:
        """Means over the seeds. A measure that these pairs cannot give is None."""
        table = {name: self._measures(name) for name in self.seeds}
        table[REAL]["fid"] = metrics.frechet_distance(*self.real_halves)
        table[REAL]["nll_shuffled"] = _ratio(self.shuffled_nats)
        counts = {"pairs": int(self.pairs_by_move.sum()), "videos": len(self.sheets[REAL].by_video)}
        return {
            name: {key: None if np.isnan(value) else round(value, 4) for key, value in row.items()}
            | {key: getattr(self.methods[name], key) for key in ("uses_depth", "uses_image")}
            | {"seeds": len(self.seeds[name]), **counts, "fingerprint": str(self.fingerprint)}
            for name, row in table.items()
        }

    def _measures(self, name: str) -> dict[str, float]:
        seeds = pd.DataFrame(map(self._measures_of, self.seeds[name]))
        resampled = self.resampled_miou(name)
        low, high = [np.nan] * 2 if resampled is None else np.nanpercentile(resampled, [2.5, 97.5])
        spread = {"miou_low": low, "miou_high": high, "miou_spread": seeds.miou.std()}
        return {str(key): float(value) for key, value in (seeds.mean().to_dict() | spread).items()}

    def _measures_of(self, sheet: Sheet) -> dict[str, float]:
        row = scores.label_scores(sheet.total())
        row["nll"], row["vsc"] = _ratio(sheet.nats), _ratio(sheet.disagreement)
        row["fid"] = metrics.frechet_distance(sheet.features, self.sheets[REAL].features)
        return row | {f"miou_{part}": scores.mean_iou(total) for part, total in sheet.parts.items()}


def _source(pair: Pair) -> tuple[str, int]:
    return pair.clip, pair.source_time


def _sum_and_count(values: np.ndarray) -> np.ndarray:
    return np.array([values.sum(), len(values)])


def _ratio(counts: np.ndarray) -> float:
    return float(counts[0] / counts[1]) if counts[1] else float("nan")
