"""Pairs for training and for scoring."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.geometry.pinhole import mirrored_lens
from viewshift.core.training.stream import Share, spread_rows, stream_rows
from viewshift.model.training.roughen import roughened
from viewshift.pipeline.pairs.shards import Pair, count_pairs


def require_pairs(folder: Path) -> None:
    if not count_pairs(folder):
        raise InputError(
            f"{folder} has no pairs. Splits are by video, so a source needs three videos to fill "
            "them all; `dvc repro pairs` builds the data set alone"
        )


def stream_pairs(
    folder: Path, share: Share, roughen: float = 0
) -> Iterator[tuple[list[Pair], np.random.Generator]]:
    """Each step's pairs, half of them mirrored, and its generator."""
    for rows, rng in stream_rows(folder, share):
        pairs = (Pair.from_row(row | {"true_target_layout": None}) for row in rows)
        pairs = (mirrored(pair) if rng.random() < 0.5 else pair for pair in pairs)
        yield [roughened(pair, rng) if rng.random() < roughen else pair for pair in pairs], rng


def mirrored_pose(pose: np.ndarray) -> np.ndarray:
    flip = np.array([-1, 1, 1, 1], pose.dtype)
    return flip[:, None] * pose * flip


def mirrored(pair: Pair) -> Pair:
    maps = {
        f"{side}_{kind}": getattr(pair, f"{side}_{kind}")[:, ::-1]
        for side in ("source", "target")
        for kind in ("layout", "instances", "depth")
    }
    return replace(
        pair,
        **maps,
        true_target_layout=None,
        pose=mirrored_pose(pair.pose),
        intrinsics=mirrored_lens(pair.intrinsics),
        target_intrinsics=mirrored_lens(pair.target_intrinsics),
    )


def spread_pairs(folder: Path, limit: int | None) -> Iterator[Pair]:
    """Up to about `limit` pairs in stored order. Neighbours come in twos, which VSC needs."""
    count_pairs(folder)  # Refuses another format.
    return map(Pair.from_row, spread_rows(folder, limit, together=2))


def batched(pairs: Iterator[Pair], size: int) -> Iterator[list[Pair]]:
    while batch := list(islice(pairs, size)):
        yield batch
