"""An endless shuffled stream of a folder's parquet rows, which can start at any position.

Its order follows from the seed and the row counts alone, so a resumed run reads nothing twice,
and its memory does not grow with the data set.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, groupby, islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet as pq

from viewshift.core.errors import InputError
from viewshift.core.io.bundles import reading, shard_paths

SHUFFLE_ROWS = 4096
MIN_GROUPS_PER_RANK = 8

Row = dict[str, Any]


@dataclass(frozen=True)
class Share:
    """One training process's part of the data, from a step onward."""

    seed: int
    size: int
    """Rows in each of its batches."""
    step: int = 0
    rank: int = 0
    ranks: int = 1
    stride: int = 1
    """It has one step in this many, and other loading workers have the rest."""

    def steps(self) -> Iterator[tuple[int, np.random.Generator]]:
        """Each with a generator of its own, to augment its batch with."""
        for step in count(self.step, self.stride):
            yield step, np.random.default_rng([self.seed, self.rank, step, 1])


@dataclass(frozen=True, slots=True)
class _Piece:
    path: Path
    group: int
    rows: Sequence[int]


def stream_rows(folder: Path, share: Share) -> Iterator[tuple[list[Row], np.random.Generator]]:
    """Each step's rows, and its generator."""
    rows = _rows(folder, share)
    for _, rng in share.steps():
        yield [*islice(rows, share.size)], rng
        for _ in islice(rows, share.size * (share.stride - 1)):
            pass


def spread_rows(folder: Path, limit: int | None = None, together: int = 1) -> Iterator[Row]:
    """Up to about `limit` rows, evenly through the folder, in runs of `together` neighbours.

    Only the row groups that hold them are read.
    """
    pieces, first = [piece for path in shard_paths(folder) for piece in _pieces(path)], 0
    total = sum(len(piece.rows) for piece in pieces)
    share, chosen = min((limit or total) / max(total, 1), 1), []
    for piece in pieces:
        positions = first + np.arange(len(piece.rows))
        if len(rows := np.flatnonzero(positions // together * share % 1 < share)):
            chosen.append(_Piece(piece.path, piece.group, rows.tolist()))
        first += len(piece.rows)
    return _read(chosen)


def _rows(folder: Path, share: Share) -> Iterator[Row]:
    skip = share.step * share.size
    for number, window in enumerate(_windows(folder, share)):
        size = sum(len(piece.rows) for piece in window)
        if skip < size:
            rows = list(_read(window))
            order = np.random.default_rng([share.seed, share.rank, number, 2]).permutation(size)
            yield from (rows[at] for at in order[skip:])
            del rows
        skip = max(skip - size, 0)


def _read(window: list[_Piece]) -> Iterator[Row]:
    for path, pieces in groupby(window, lambda piece: piece.path):
        with reading(path), pq.ParquetFile(path) as file:
            for piece in pieces:
                rows = file.read_row_group(piece.group, use_threads=False).to_pylist()
                yield from (rows[at] for at in piece.rows)


def _windows(folder: Path, share: Share) -> Iterator[list[_Piece]]:
    """In each epoch the ranks take row groups in turn, or rows if the groups are too few."""
    files = [pieces for path in shard_paths(folder) if (pieces := _pieces(path))]
    if sum(len(piece.rows) for pieces in files for piece in pieces) < share.ranks:
        raise InputError(f"{folder} has too few rows to train on")
    for epoch in count():
        rng = np.random.default_rng([share.seed, epoch, 3])
        shuffled = (files[at] for at in rng.permutation(len(files)))
        order = [pieces[at] for pieces in shuffled for at in rng.permutation(len(pieces))]
        if len(order) >= MIN_GROUPS_PER_RANK * share.ranks:
            order = order[share.rank :: share.ranks]
        else:
            order = [
                _Piece(p.path, p.group, p.rows[(share.rank + turn) % share.ranks :: share.ranks])
                for turn, p in enumerate(order)
            ]
        window, size = [], 0
        for piece in order:
            window.append(piece)
            size += len(piece.rows)
            if size >= SHUFFLE_ROWS or piece is order[-1]:
                yield window
                window, size = [], 0


def _pieces(path: Path) -> list[_Piece]:
    with reading(path):
        footer = pq.read_metadata(path)
    sizes = (footer.row_group(group).num_rows for group in range(footer.num_row_groups))
    return [_Piece(path, group, range(size)) for group, size in enumerate(sizes) if size]
