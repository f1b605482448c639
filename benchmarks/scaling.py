"""How time and memory grow with the number of clips, and what an idle run costs at 80,000."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import typer
from ruamel.yaml import YAML

from viewshift.core.io.bundles import bundle_name
from viewshift.core.runtime.progress import progress
from viewshift.graph.init import init_workspace
from viewshift.workspace.common import DATA, read_params
from viewshift.workspace.footage import Footage

STAGES = (
    "index",
    "segment",
    "depth",
    "clean",
    "track",
    "pairs",
    "order",
    "judge",
    "train",
    "evaluate",
)
app = typer.Typer()


def measured(folder: Path, *arguments: str) -> tuple[float, float]:
    """Seconds, and the largest process's peak megabytes."""
    start, quiet = time.perf_counter(), subprocess.DEVNULL
    log = (folder / "log").open("w+")
    process = subprocess.Popen(
        [sys.executable, "-m", *arguments], cwd=folder, stdout=quiet, stderr=log
    )
    with log:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(arguments)} failed: {(folder / 'log').read_text()[-1000:]}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


@app.command()
def growth(factor: int = 10) -> None:
    """In a workspace of frame folders: every stage on its clips, and on copies of them."""
    footage, params, results = Footage.from_index(), read_params(), []
    params["data"]["source"], params["run"]["workers"] = "footage", 1
    params["segment"]["model"] = params["depth"]["model"] = "given"
    for section in ("order", "judge", "train"):
        params[section]["steps"] = 20
    for copies in (1, factor):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            (folder / "footage").mkdir()
            YAML().dump(params, folder / "params.yaml")
            for name in ("segmenter", "depth_net"):
                shutil.copytree(DATA / name, folder / DATA / name)
            for copy, entry in (
                (c, e) for c in range(copies) for e in footage.with_tables("pairs")
            ):
                (folder / f"footage/{entry.clip}-{copy}.txt").symlink_to(
                    footage.source / entry.cameras
                )
                (folder / f"footage/{entry.clip}-{copy}").symlink_to(footage.source / entry.frames)
            results.append(
                {s: measured(folder, f"viewshift.stages.{s}") for s in progress(STAGES, "stages")}
            )
    for stage in STAGES:
        (time_a, memory_a), (time_b, memory_b) = (result[stage] for result in results)
        print(f"{stage:9} time {time_b / time_a:5.1f}x, memory {memory_b / memory_a:.2f}x")


@app.command()
def idle(clips: int = 80_000) -> None:
    """`dvc repro` with nothing to do. The index is real; later outputs are stand-in files."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, footage = Path(scratch, "workspace"), Path(scratch, "footage")
        _write_stand_ins(footage, clips)
        init_workspace(folder)
        params = YAML().load(folder / "params.yaml")
        params["data"]["source"] = str(footage)
        YAML().dump(params, folder / "params.yaml")
        print(f"first index: {measured(folder, 'dvc', 'repro', 'index')[0]:.0f} s")
        _write_outputs(folder, clips)
        measured(folder, "dvc", "commit", "--force", *STAGES[1:], "segmenter", "depth_net")
        lock = (folder / "dvc.lock").read_bytes()
        took, memory = measured(folder, "dvc", "repro")
        if (folder / "dvc.lock").read_bytes() != lock:
            sys.exit("the run was not idle")
        print(f"idle run with {clips} clips: {took:.0f} s, {memory:.0f} MB")


def _write_stand_ins(footage: Path, clips: int) -> None:
    jpeg = cv2.imencode(".jpg", np.zeros((16, 16), np.uint8))[1].tobytes()
    rows = "".join(f"{t} 0.5 0.9 0.5 0.5 0 0 1 0 0 0 0 1 0 0 0 0 1 0\n" for t in (0, 500000))
    (footage / "cameras").mkdir(parents=True)
    for number in progress(range(clips), "stand-ins"):
        (footage / "cameras" / f"{number:016x}.txt").write_text(rows)
        (frames := footage / "frames" / f"{number:016x}").mkdir(parents=True)
        for name in ("0.jpg", "500000.jpg"):
            (frames / name).write_bytes(jpeg)


def _write_outputs(folder: Path, clips: int) -> None:
    """As many files as the stages would write."""
    bundles = {bundle_name(f"{number:016x}") for number in range(clips)}
    stages = ["segment", "depth", "clean", "track", "pairs/train", "pairs/val", "pairs/test"]
    files = [f"data/{stage}/{name}" for stage in stages for name in bundles]
    files += [f"data/{s}/about.json" for s in ("segmenter", "depth_net", "order", "judge", "train")]
    files += [
        f"reports/{name}" for name in ("index.html", "pairs.parquet", "by_move.csv", "metrics.json")
    ]
    files += [
        "reports/annotation.json",
        "reports/training/metrics.json",
        "reports/training/plots/a",
    ]
    for name in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps({"name": name}))


if __name__ == "__main__":
    app()
