"""Cameras solved from the frames alone, against those that the footage came with."""

from collections.abc import Sequence
from pathlib import Path
from time import perf_counter

import numpy as np
import typer
from tables import write_table

from viewshift.core.runtime.progress import progress
from viewshift.pipeline.solving.comparing import a_second_apart, disagreement
from viewshift.pipeline.solving.shot_by_shot import solve_clip
from viewshift.pipeline.sources.clip import Clip, Frame
from viewshift.pipeline.sources.config import DataConfig
from viewshift.pipeline.sources.index import build_index
from viewshift.pipeline.sources.solved import with_cameras

TARGETS = (0.1, 0.6, 3.0)
"""For a clip's errors of lens, turn and heading."""


def errors(found: Sequence[Frame], truth: Sequence[Frame]) -> tuple[float, float, float] | None:
    """Medians, over the frames a second apart that were solved together."""
    pairs = a_second_apart([frame.time for frame in truth])
    pairs = [(a, b) for a, b in pairs if found[a].world == found[b].world is not None]
    if not pairs:
        return None
    lens = np.median([abs(found[a].intrinsics[0] / truth[a].intrinsics[0] - 1) for a, _ in pairs])
    ours, true = ([frame.camera_from_world for frame in frames] for frames in (found, truth))
    return lens, *disagreement(ours, true, pairs)


def hidden(frame: Frame) -> Frame:
    return Frame(frame.row, frame.time, np.full(4, 0.5), np.eye(4), frame.picture, world=None)


def main(source: Path, max_frame_rate: float = DataConfig().max_frame_rate) -> None:
    entries = build_index(source, DataConfig(max_frame_rate=max_frame_rate))
    rows, solved, right, start = [], 0, 0, perf_counter()
    for entry in progress([entry for entry in entries if entry.rows], "solving"):
        truth = entry.read(source).frames
        bare = Clip(entry.clip, "", tuple(map(hidden, truth)), posed=False)
        worlds, cameras, reason = solve_clip(bare)
        found = with_cameras(bare.frames, worlds, cameras)
        placed = sum(frame.world is not None for frame in found)
        row = {"Clip": entry.clip, "Frames solved": f"{placed} of {len(found)}"}
        cells = ["–"] * 3
        if medians := errors(found, truth):
            lens, turn, heading = medians
            cells = [f"{lens:.1%}", f"{turn:.2f}°", f"{heading:.2f}°"]
            solved, right = solved + 1, right + bool(np.less(medians, TARGETS).all())
        row |= zip(("Lens error", "Turn error", "Heading error"), cells, strict=True)
        rows.append(row | {"Left out for": reason.rpartition(": ")[2]})
    seconds = (perf_counter() - start) / max(len(rows), 1)
    note = (
        f"{solved} of {len(rows)} clips are solved, and {right} of those are within "
        f"{TARGETS[0]:.0%}, {TARGETS[1]:g}° and {TARGETS[2]:g}°. A clip takes {seconds:.1f} s."
    )
    write_table("solved_cameras", rows, note)


if __name__ == "__main__":
    typer.run(main)
