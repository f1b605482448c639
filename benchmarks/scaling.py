"""How time and memory grow with the number of clips, and what an idle run costs at 80,000."""

import json
import shutil
import sys
import tempfile
from contextlib import chdir
from copy import deepcopy
from itertools import product
from pathlib import Path

import cv2
import numpy as np
import typer
from ruamel.yaml import YAML
from tables import write_measures, write_table
from timing import run

from viewshift.core.io.bundles import bundle_name
from viewshift.core.runtime.progress import progress
from viewshift.graph.init import init_workspace
from viewshift.pipeline.pairs.shards import SPLITS
from viewshift.workspace.common import DATA, OWN, read_params
from viewshift.workspace.footage import Footage
from viewshift.workspace.graphs import stages
from viewshift.workspace.owning import writing_into
from viewshift.workspace.plans import NETWORKS

PIPELINE = {name: stage for name, stage in stages().items() if stage.graph == "dvc.yaml"}
GROWING = [name for name in PIPELINE if name not in ("check", "scenes", *NETWORKS)]
STOOD_IN = [name for name in PIPELINE if name not in ("check", "scenes", "index")]
BUNDLE_FOLDERS = {DATA / stage / OWN: [""] for stage in ("segment", "depth", "clean", "track")}
BUNDLE_FOLDERS[DATA / "pairs"] = [*SPLITS]
app = typer.Typer()


def measured(folder: Path, *arguments: str) -> tuple[float, float]:
    """Seconds, and the largest process's peak megabytes."""
    return run(folder, "python", "-m", *arguments)[:2]


@app.command()
def growth(factor: int = 10) -> None:
    """In a workspace of frame folders: every stage on its clips, and on copies of them."""
    footage, params, results = Footage.from_index(), deepcopy(dict(read_params())), []
    params["data"]["source"], params["run"]["workers"] = "footage", 1
    params["segment"]["model"] = params["depth"]["model"] = "given"
    for section in ("order", "judge", "train"):
        params[section]["steps"] = 20
    entries = footage.with_tables("track")
    for copies in (1, factor):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            (folder / "footage").mkdir()
            YAML().dump(params, folder / "params.yaml")
            for name in NETWORKS:
                shutil.copytree(DATA / name, folder / DATA / name)
            for copy, entry in product(range(copies), entries):
                (folder / f"footage/{entry.clip}-{copy}.txt").symlink_to(
                    footage.source / entry.cameras
                )
                (folder / f"footage/{entry.clip}-{copy}").symlink_to(footage.source / entry.frames)
            results.append(
                {s: measured(folder, PIPELINE[s].module) for s in progress(GROWING, "stages")}
            )
    rows = []
    for stage in GROWING:
        slower, larger = np.divide(results[1][stage], results[0][stage])
        rows.append(
            {"Stage": f"`{stage}`", "Time": f"{slower:.1f}×", "Peak memory": f"{larger:.2f}×"}
        )
    write_table("scaling_growth", rows, f"From {len(entries)} clips to {factor * len(entries)}.")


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
        indexing, _ = measured(folder, "dvc", "repro", "index")
        with chdir(folder):
            write_outputs(clips)
        measured(folder, "dvc", "commit", "--force", *STOOD_IN)
        lock = (folder / "dvc.lock").read_bytes()
        took, memory = measured(folder, "dvc", "repro")
        if (folder / "dvc.lock").read_bytes() != lock:
            sys.exit("the run was not idle")
    measures = {
        "The first `dvc repro index`": f"{indexing:.0f} s",
        "`dvc repro` with nothing to do": f"{took:.0f} s",
        "Its peak memory": f"{memory:.0f} MB",
    }
    write_measures("scaling_idle", measures, f"{clips:,} stand-in clips of two frames.")


def _write_stand_ins(footage: Path, clips: int) -> None:
    jpeg = cv2.imencode(".jpg", np.zeros((16, 16), np.uint8))[1].tobytes()
    rows = "".join(f"{t} 0.5 0.9 0.5 0.5 0 0 1 0 0 0 0 1 0 0 0 0 1 0\n" for t in (0, 500000))
    (footage / "cameras").mkdir(parents=True)
    for number in progress(range(clips), "stand-ins"):
        (footage / "cameras" / f"{number:016x}.txt").write_text(rows)
        (frames := footage / "frames" / f"{number:016x}").mkdir(parents=True)
        for name in ("0.jpg", "500000.jpg"):
            (frames / name).write_bytes(jpeg)


def write_outputs(clips: int) -> None:
    """Stand-ins for the later stages' outputs, with as many bundles as they would write."""
    bundles = {bundle_name(f"{number:016x}") for number in range(clips)}
    for out in (path for name in STOOD_IN for path in PIPELINE[name].out_paths()):
        inside = [Path(part, name) for part, name in product(BUNDLE_FOLDERS.get(out, []), bundles)]
        files = [out] if out.suffix else [out / name for name in inside or ["stand-in.json"]]
        with writing_into(out.parent) as fresh:
            for file in files:
                (path := fresh / file.relative_to(out.parent)).parent.mkdir(
                    parents=True, exist_ok=True
                )
                path.write_text(json.dumps({"name": file.as_posix()}))


if __name__ == "__main__":
    app()
