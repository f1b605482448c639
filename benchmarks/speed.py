"""All the speed benchmarks, one after the other. Nothing else should be running.

Each writes its tables to reports/measured, and can be run alone.
"""

import subprocess
import sys
from pathlib import Path

import typer
from timing import BENCHMARKS


def main(footage: Path, segmenter: Path, depth_net: Path) -> None:
    """FOOTAGE has cameras. A network is a folder such as a workspace's data/segmenter/viewshift."""
    annotated = (footage, segmenter, depth_net)
    for script, arguments in {
        "command_speed": ("--segmenter", segmenter, "--depth-net", depth_net),
        "call_speed": (),
        "path_speed": (),
        "raster_speed": (),
        "stage_speed": (),
        "hub_speed": (),
        "annotation_speed": annotated,
        "step_speed": annotated,
        "growth": annotated,
    }.items():
        command = [sys.executable, BENCHMARKS / f"{script}.py", *arguments]
        if status := subprocess.run(command, check=False).returncode:
            sys.exit(status)


if __name__ == "__main__":
    typer.run(main)
