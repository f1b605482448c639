"""Frames to pairs beside the plain recipe, with both sides at one precision.

Both are timed warm: imports and compilation cost seconds once, whatever the data set's size.
"""

import io
import shutil
import tempfile
from contextlib import chdir, redirect_stdout
from functools import partial
from pathlib import Path

import numpy as np
import plain_recipe
import typer
from joblib import cpu_count
from tables import write_table
from timing import annotating, new_workspace, run_stages, seconds, set_params

from viewshift.core.runtime.device import best_device, has_fast_bfloat16, mixed_precision
from viewshift.pipeline.annotation.tables import read_labels
from viewshift.pipeline.perception.loading import load_network
from viewshift.pipeline.sources.config import DataConfig
from viewshift.stages import clean, depth, index, pairs, segment, track
from viewshift.workspace.common import CACHE_FOLDER, DATA
from viewshift.workspace.footage import Footage


def our_stages(precision: str, carry: float) -> None:
    set_params(Path(), {"run.precision": precision, "data.carry": carry})
    shutil.rmtree(CACHE_FOLDER, ignore_errors=True)
    with redirect_stdout(io.StringIO()):
        for stage in (index, segment, depth, clean, track, pairs):
            stage.main()


def side_by_side(precision: str) -> dict[str, object]:
    our_stages(precision, DataConfig().carry)
    footage, plain_labels = Footage.from_index(), []
    entries = footage.with_tables("track")
    networks = load_network(DATA / "segmenter", "labels"), load_network(DATA / "depth_net", "depth")

    def plain(count: int) -> None:
        with (
            tempfile.TemporaryDirectory() as folder,
            mixed_precision(best_device(), precision == "auto"),
        ):
            clips = map(footage.read, entries[:count])
            plain_labels[:] = (
                plain_recipe.annotate(c, *networks, footage.size, Path(folder)) for c in clips
            )

    ours, in_full = (seconds(partial(our_stages, precision, c)) for c in (DataConfig().carry, 0))
    labels = np.concatenate([read_labels(footage.table("segment", entry)) for entry in entries])
    plain(1)
    theirs = seconds(partial(plain, len(entries)))
    return {
        "Precision": "bfloat16" if precision == "auto" else "float32",
        "Plain recipe": f"{len(labels) / theirs:.1f} frames/s",
        "Ours": f"{len(labels) / ours:.1f} frames/s",
        "Ratio": f"{theirs / ours:.1f}×",
        "With `data.carry=0`": f"{theirs / in_full:.1f}×",
        "Whose labels are the recipe's": f"{np.mean(labels == np.concatenate(plain_labels)):.1%}",
    }


def main(footage: Path, segmenter: Path, depth_net: Path) -> None:
    params = annotating(footage, segmenter, depth_net) | {"run.workers": cpu_count()}
    with tempfile.TemporaryDirectory() as scratch:
        run_stages(folder := new_workspace(Path(scratch), params), "segmenter depth_net")
        with chdir(folder):
            rows = [*map(side_by_side, ["fp32", *["auto"] * has_fast_bfloat16(best_device())])]
            frames = sum(len(entry.rows) for entry in Footage.from_index().entries())
            stages = ("segment", "depth", "clean", "track", "pairs")
            sizes = (sum(f.stat().st_size for f in (DATA / s).rglob("*.parquet")) for s in stages)
            disk = [
                f"`{s}` {size / frames / 1e3:.1f}" for s, size in zip(stages, sizes, strict=True)
            ]
    write_table("annotation_speed", rows, f"{frames} frames. KB a frame: {', '.join(disk)}.")


if __name__ == "__main__":
    typer.run(main)
