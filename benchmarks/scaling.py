"""What an idle run costs at 80,000 clips."""

import json
import sys
import tempfile
from contextlib import chdir
from itertools import product
from pathlib import Path

import cv2
import numpy as np
import typer
from tables import write_measures
from timing import new_workspace, run

from viewshift.core.io.bundles import bundle_name
from viewshift.core.runtime.progress import progress
from viewshift.pipeline.pairs.shards import SPLITS
from viewshift.workspace.common import DATA, OWN
from viewshift.workspace.graphs import stages
from viewshift.workspace.owning import writing_into

PIPELINE = {name: stage for name, stage in stages().items() if stage.graph == "dvc.yaml"}
STOOD_IN = [name for name in PIPELINE if name not in ("check", "scenes", "index")]
BUNDLE_FOLDERS = {DATA / stage / OWN: [""] for stage in ("segment", "depth", "clean", "track")}
BUNDLE_FOLDERS[DATA / "pairs"] = [*SPLITS]


def main(clips: int = 80_000) -> None:
    """`dvc repro` with nothing to do. The index is real; later outputs are stand-in files."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, footage = Path(scratch, "workspace"), Path(scratch, "footage")
        _write_stand_ins(footage, clips)
        new_workspace(folder, {"data.source": str(footage)})
        indexing = run(folder, "dvc", "repro", "index").seconds
        with chdir(folder):
            write_outputs(clips)
        run(folder, "dvc", "commit", "--force", *STOOD_IN)
        lock = (folder / "dvc.lock").read_bytes()
        took, memory, _ = run(folder, "dvc", "repro")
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
    typer.run(main)
