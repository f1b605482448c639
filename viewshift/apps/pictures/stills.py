"""Labelled photos as the tables that SPADE trains on."""

from itertools import islice
from pathlib import Path

import pyarrow as pa

from viewshift.core.io import png
from viewshift.core.io.bundles import write_table
from viewshift.core.io.images import read_frame, stretch_nearest, stretch_smooth
from viewshift.core.runtime.progress import progress
from viewshift.pipeline.perception.stills import Still, Stills

ROWS_PER_FILE = 64


def write_stills(stills: Stills, side: int, folder: Path) -> None:
    for split, chosen in (("train", stills.train), ("val", stills.test)):
        (folder / split).mkdir(parents=True, exist_ok=True)
        rows = (_row(still, side) for still in progress(chosen, f"{split} photos"))
        for first in range(0, len(chosen), ROWS_PER_FILE):
            table = pa.Table.from_pylist([*islice(rows, ROWS_PER_FILE)])
            write_table(table, folder / split / f"{first:08d}.parquet")


def _row(still: Still, side: int) -> dict[str, bytes]:
    return {
        "image": png.encode_picture(stretch_smooth(read_frame(still.image), side, side)),
        "labels": png.encode(stretch_nearest(still.read_truth("labels"), side, side)),
    }
