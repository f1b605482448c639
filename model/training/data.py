"""Pairs for training and for scoring."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.geometry.pinhole import mirrored_lens
from viewshift.core.training.stream import Share, stream_rows
from viewshift.model.training.roughen import roughened
from viewshift.pipeline.pairs.shards import Pair, count_pairs, read_rows


def require_pairs(folder: Path) -> None:
    if not count_pairs(folder):
        raise InputError(
            f"{folder} has no pairs. Splits are by video, so a source needs three videos to fill "
            "them all; `dvc repro pairs` builds the data set alone"
        )


def stream_batches(folder: Path, share: Share, roughen: float = 0) -> Iterator[list[Pair]]:
    """Half of the pairs are mirrored."""
    require_pairs(folder)
    for rows, rng in stream_rows(folder, share):
        pairs = (Pair.from_row(row | {"true_target_layout": None}) for row in rows)
        pairs = (mirrored(pair) if rng.random() < 0.5 else pair for pair in pairs)
        yield [roughened(pair, rng) if rng.random() < roughen else pair for pair in pairs]


def mirrored(pair: Pair) -> Pair:
    flip = np.diag([-1.0, 1, 1, 1])
    maps = {
        f"{side}_{kind}": getattr(pair, f"{side}_{kind}")[:, ::-1]
        for side in ("source", "target")
        for kind in ("layout", "instances", "depth")
    }
    return replace(
        pair,
        **maps,
        true_target_layout=None,
        pose=flip @ pair.pose @ flip,
        intrinsics=mirrored_lens(pair.intrinsics),
        target_intrinsics=mirrored_lens(pair.target_intrinsics),
    )


def spread_pairs(folder: Path, limit: int | None) -> Iterator[Pair]:
    """Up to about `limit` pairs in stored order. Neighbours come in twos, which VSC needs."""
    total = count_pairs(folder)
    share = min((limit or total) / max(total, 1), 1)
    for position, row in enumerate(read_rows(folder)):
        if position // 2 * share % 1 < share:
            yield Pair.from_row(row)


def batched(pairs: Iterator[Pair], size: int) -> Iterator[list[Pair]]:
    while batch := list(islice(pairs, size)):
        yield batch
