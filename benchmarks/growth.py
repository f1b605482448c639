"""Time and memory at ten times the views, pixels, objects, clips and frames, as whole processes."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import typer
from PIL import Image
from tables import write_table
from timing import BENCHMARKS, Cost, annotating, new_workspace, run, run_stages, set_params

from viewshift.core.labels.vocabulary import IDS

FACTOR, OBJECTS = 10, 30
STAGES = ("index", "segment", "depth", "clean", "track", "pairs")
Grown = Iterator[tuple[str, list[Cost]]]


def wall_of_paintings(path: Path, count: int) -> Path:
    layout = np.full((512, 512), IDS["wall"], np.uint8)
    layout[400:], across = IDS["floor"], int(np.ceil(count**0.5))
    for row, column in (divmod(one, across) for one in range(count)):
        top, left, side = 20 + row * 360 // across, 20 + column * 480 // across, 240 // across
        layout[top : top + side, left : left + side] = IDS["painting"]
    Image.fromarray(layout).save(path)
    return path


def shots(scratch: Path) -> Grown:
    run(Path(), "python", BENCHMARKS / "speed_inputs.py", scratch)
    walls = [wall_of_paintings(scratch / f"{n}.png", n) for n in (OBJECTS, FACTOR * OBJECTS)]
    for title, both in {
        "Views, from 48": [("room.scene", "--frames", n) for n in (48, 48 * FACTOR)],
        "Pixels, from 512×512": [("room.scene", "--size", s) for s in ("512x512", "1620x1620")],
        f"Objects, from {OBJECTS}": [(wall, "--kind", "ids") for wall in walls],
    }.items():
        command = ("viewshift", "predict", "--path", "pan", "--out")
        yield (
            f"{title}: `predict`",
            [run(scratch / "small", *command, tempfile.mkdtemp(dir=scratch), *own) for own in both],
        )


def copied_clips(footage: Path, folder: Path, copies: int) -> None:
    for cameras in (footage / "cameras").glob("*.txt"):
        for name in (f"{cameras.stem}-{copy}" for copy in range(copies)):
            (folder / f"{name}.txt").symlink_to(cameras)
            (folder / name).symlink_to(footage / "frames" / cameras.stem)


def one_long_clip(footage: Path, folder: Path, walks: int) -> None:
    """The longest clip, forwards and backwards."""
    cameras = max((footage / "cameras").glob("*.txt"), key=lambda path: path.stat().st_size)
    rows = [line.split(maxsplit=1) for line in cameras.read_text().splitlines()[1:]][::5]
    rows, frames = (rows + rows[::-1]) * 2 * walks, folder / "long"
    frames.mkdir()
    for step, (time, _) in enumerate(rows):
        picture = footage / "frames" / cameras.stem / f"{time}.jpg"
        (frames / f"{step * 200_000}.jpg").symlink_to(picture)
    lines = (f"{step * 200_000} {camera}\n" for step, (_, camera) in enumerate(rows))
    (folder / "long.txt").write_text("".join(lines))


def annotation(scratch: Path, footage: Path, params: dict[str, str]) -> Grown:
    for title, make in (("Clips", copied_clips), ("Frames of one clip", one_long_clip)):
        costs = []
        for factor in (1, FACTOR):
            folder = new_workspace(scratch / f"{make.__name__}{factor}", params)
            (folder / "footage").mkdir()
            make(footage, folder / "footage", factor)
            set_params(folder, {"data.source": "footage", "run.workers": 1})
            run_stages(folder, "segmenter depth_net")
            costs.append([run(folder, "python", "-m", f"viewshift.stages.{s}") for s in STAGES])
        yield f"{title}: `segment`", [own[1] for own in costs]
        rest = [np.array([one[:2] for one in own[:1] + own[2:]]) for own in costs]
        yield f"{title}: the other stages", [Cost(r[:, 0].sum(), r[:, 1].max()) for r in rest]


def main(footage: Path, segmenter: Path, depth_net: Path) -> None:
    """FOOTAGE has RealEstate10K's cameras/ and frames/."""
    params = annotating(footage, segmenter, depth_net)
    with tempfile.TemporaryDirectory() as scratch:
        grown = [*shots(Path(scratch)), *annotation(Path(scratch), footage.resolve(), params)]
    rows = [
        {"Ten times the": title, "Time": f"{large.seconds / small.seconds:.1f}×"}
        | {"Peak memory": f"{large.megabytes / small.megabytes:.2f}×"}
        for title, (small, large) in grown
    ]
    write_table("growth", rows)


if __name__ == "__main__":
    typer.run(main)
