"""Each Python call on one layout: the first in its process, imports included, and a later one."""

import json
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from tables import write_table
from timing import BENCHMARKS, median_run, run, seconds

import viewshift


@cache
def scene() -> Any:
    return viewshift.load_scene("room.scene")


@cache
def views() -> Any:
    return scene().views(viewshift.camera_path("pan", frames=8))


CALLS: dict[str, Callable[[], object]] = {
    "`read_source`": lambda: viewshift.read_source("map.png"),
    "`lift`": lambda: viewshift.lift(np.load("layout.npy")),
    "`predict`, one view": lambda: viewshift.predict(np.load("layout.npy"), viewshift.move(yaw=10)),
    "`load_scene`": lambda: viewshift.load_scene("room.scene"),
    "`Scene.view`": lambda: scene().view(viewshift.move(yaw=10)),
    "`Scene.views`, 48": lambda: scene().views(viewshift.camera_path("pan")),
    "`Scene.edit`": lambda: scene().edit("add chair"),
    "`Scene.furnished`": lambda: scene().furnished(1),
    "`Scene.save`": lambda: scene().save("saved.scene"),
    "`Scene.save`, as GLB": lambda: scene().save("saved.glb"),
    "`camera_path`, in a scene": lambda: viewshift.camera_path("dolly", scene=scene()),
    "`floor_plan`, as PNG": lambda: viewshift.floor_plan(scene()).png(),
    "`save_shot`, 48 views": lambda: viewshift.save_shot(scene(), "pan", "shot"),
    "`render`, 8 lit": lambda: viewshift.render(views(), method="lit"),
    "`render`, 8 from a photo": lambda: viewshift.render(views(), np.load("photo.npy")),
    "`render`, 8 by SPADE": lambda: viewshift.render(views(), method="spade"),
}


def main(only: Annotated[str | None, typer.Option(hidden=True)] = None) -> None:
    if only:
        first, *later = (seconds(CALLS[only]) for _ in range(4))
        print(json.dumps([first, np.median(later)]))
        return
    with tempfile.TemporaryDirectory() as scratch:
        run(Path(), "python", BENCHMARKS / "speed_inputs.py", scratch)
        unit, rows = median_run(Path(), "python", "-c", "import torch").seconds, []
        for title in CALLS:
            command = ("python", Path(__file__).resolve(), "--only", title)
            small, large = (run(Path(scratch, size), *command) for size in ("small", "large"))
            (first, later), (_, big) = (json.loads(one.printed) for one in (small, large))
            times = {"First": first, "Later": later, "Later, large": big}
            rows.append({"Call": title} | {name: took / unit for name, took in times.items()})
    write_table("call_speed", rows, f"In units of `import torch`, which took {unit:.2f} s.")


if __name__ == "__main__":
    typer.run(main)
