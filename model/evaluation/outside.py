"""Predictions that another program made: a folder of PNGs, or arrays."""

from collections.abc import Callable, Iterable, Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import torch

from viewshift.core.errors import InputError
from viewshift.core.io.images import read_ids, stretch_nearest
from viewshift.core.labels import scores
from viewshift.core.labels.vocabulary import CLASS_COUNT, UNKNOWN
from viewshift.model.dataset import PairDataset
from viewshift.model.evaluation.methods import Method
from viewshift.model.evaluation.scoring import Scoreboard
from viewshift.pipeline.pairs.shards import Pair, read_pairs

ZERO_BASED_UNKNOWN, NAME = 255, "submitted"


class _Checker:
    """Passes on another program's ids, and notices if they are all one too low."""

    def __init__(self, zero_based: bool, switch: str) -> None:
        self.zero_based, self.switch, self.right = zero_based, switch, np.zeros(3)

    def ids(self, values: Any, truth: np.ndarray, name: object) -> np.ndarray:
        ids = _whole_numbers(values, name)
        if self.zero_based:
            ids = np.where(ids == ZERO_BASED_UNKNOWN, UNKNOWN, ids + 1)
        _check_range(ids, name, "" if self.zero_based else f". If they count from 0, {self.switch}")
        ids, known = stretch_nearest(ids, *truth.shape), truth != UNKNOWN
        self.right += [(ids[known] + shift == truth[known]).sum() for shift in (0, 1, -1)]
        return ids.astype(np.uint8)

    def finish(self) -> None:
        as_given, one_higher, one_lower = self.right
        if one_higher > 2 * as_given and not self.zero_based:
            raise InputError(f"the ids seem to count from 0, and here 1 is wall; {self.switch}")
        if one_lower > 2 * as_given and self.zero_based:
            raise InputError("the ids seem to count from 1, so they are not zero-based")


def _whole_numbers(values: Any, name: object) -> np.ndarray:
    ids = np.asarray(values.detach().cpu() if torch.is_tensor(values) else values)
    if ids.ndim != 2 or ids.dtype.kind not in "iu" or not ids.size:
        raise InputError(f"{name} must be H x W class ids, not {ids.shape} of {ids.dtype}")
    return ids.astype(np.int64)


def _check_range(ids: np.ndarray, name: object, advice: str = "") -> None:
    if len(wrong := ids[(ids < 0) | (ids >= CLASS_COUNT)]):
        raise InputError(
            f"{name} holds {wrong[0]}; labels are ADE20K ids 1-150, and 0 for unknown{advice}"
        )


def folder_method(
    folder: Path, uses_depth: bool, zero_based: bool = False
) -> tuple[Method, Callable[[], None]]:
    """Reads `<clip>/<source_time>_<target_time>.png`. Call the second result after scoring."""
    checker = _Checker(zero_based, "add --zero-based")

    def read(pair: Pair) -> np.ndarray:
        path = folder / pair.clip / f"{pair.source_time}_{pair.target_time}.png"
        found = next(filter(Path.is_file, (path, path.with_suffix(".PNG"))), None)
        if found is None:
            # To leave it out could flatter.
            raise InputError(f"{path} is missing; every test pair needs a prediction")
        return checker.ids(read_ids(found), pair.target_layout, found)

    return Method(lambda pairs: [read(pair) for pair in pairs], uses_depth), checker.finish


def score(
    predicted: Iterable[Any],
    truth: PairDataset | str | Path | Iterable[Any],
    *,
    zero_based: bool = False,
) -> dict[str, Any]:
    """`miou`, `accuracy` and `per_class`, of H x W arrays or tensors of class ids.

    `truth` is as many true layouts. Or it is the pairs, as a `PairDataset` or its folder, with
    predictions in its order; that adds the benchmark's other measures, and the fingerprint.
    """
    checker = _Checker(zero_based, "pass zero_based=True")
    if not isinstance(predicted, Iterable) or not isinstance(truth, Iterable | Path):
        raise InputError("score takes predicted layouts, and true layouts or a whole PairDataset")
    if isinstance(truth, PairDataset | str | Path):
        folder = (truth if isinstance(truth, PairDataset) else PairDataset(truth)).folder
        row, total = _score_pairs(predicted, folder, checker)
    else:
        total = scores.empty_tally()
        for name, ours, true in _together(predicted, truth):
            _check_range(true := _whole_numbers(true, "a true layout"), "a true layout")
            total += scores.tally(checker.ids(ours, true, name), true)
        row = scores.label_scores(total)
    if not total.any():
        raise InputError("there is nothing to score: no true layout has a labelled pixel")
    checker.finish()
    return row | {"per_class": scores.class_iou(total)}


def _score_pairs(
    predicted: Iterable[Any], folder: Path, checker: _Checker
) -> tuple[dict[str, Any], scores.Tally]:
    waiting: list[np.ndarray] = []

    def pairs() -> Iterator[Pair]:
        for name, ours, pair in _together(predicted, read_pairs(folder)):
            waiting.append(checker.ids(ours, pair.target_layout, name))
            yield pair

    method = Method(lambda batch: [waiting.pop(0) for _ in batch])
    board = Scoreboard({NAME: method}, None).run(pairs())
    return board.summary()[NAME], board.sheets[NAME].total()


def _together(predicted: Iterable[Any], truth: Iterable[Any]) -> Iterator[tuple[str, Any, Any]]:
    for index, (ours, true) in enumerate(zip_longest(predicted, truth)):
        if ours is None or true is None:
            ended = "predictions" if ours is None else "true layouts"
            raise InputError(f"each layout needs one prediction, but the {ended} end after {index}")
        yield f"prediction {index}", ours, true
