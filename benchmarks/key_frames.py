"""What it costs in accuracy to run the networks on key frames alone."""

import tempfile
from contextlib import chdir
from pathlib import Path
from typing import Annotated

import typer
from real_pairs import apart, warp_disagreement
from sequences import make_pairs
from steps_here import scores_here
from tables import write_table
from timing import annotating, new_workspace, run_stages, set_params

from viewshift.pipeline.pairs.building import share_voters
from viewshift.pipeline.sources.config import DataConfig
from viewshift.workspace.footage import Footage
from viewshift.workspace.inference import reading_of


def measures_here() -> dict[str, object]:
    footage, keys, frames, pairs = Footage.from_index(), 0, 0, []
    for entry in footage.with_tables("track"):
        keys += len(reading_of(footage, entry).ask(lambda batch: [None] * len(batch))[0])
        tracked, views = footage.tracked(entry), footage.views(entry)
        chosen = [
            (s, t) for s, t in apart(views, 1 / 3) if not share_voters(tracked[s], tracked[t])
        ]
        pairs += make_pairs(entry.clip, tracked, views, chosen)
        frames += len(views)
    flicker = {"Disagreement at 0.33 s": warp_disagreement(pairs)}
    return {"Frames seen": f"{keys / frames:.0%}"} | scores_here() | flicker


def main(
    footage: Path,
    segmenter: Path,
    depth_net: Path,
    carry: Annotated[list[float] | None, typer.Option(help="Repeatable.")] = None,
) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = new_workspace(Path(scratch), annotating(footage, segmenter, depth_net))
        run_stages(folder, "segmenter depth_net")
        for reach in carry or (0, DataConfig().carry):
            set_params(folder, {"data.carry": reach})
            run_stages(folder, "index segment depth clean track")
            with chdir(folder):
                rows.append({"`data.carry`": f"{reach:g}"} | measures_here())
    write_table("key_frames", rows)


if __name__ == "__main__":
    typer.run(main)
