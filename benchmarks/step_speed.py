"""Alignment, cleanup, tracking and pairs beside 0.1.0's, with the networks on every frame."""

import json
import tempfile
from pathlib import Path

import typer
from tables import write_table
from timing import BENCHMARKS, RELEASED, annotating, install_beside, new_workspace, run, run_stages

STAGES = "check index segmenter depth_net segment depth clean track"


def main(footage: Path, segmenter: Path, depth_net: Path) -> None:
    params, rows, totals = annotating(footage, segmenter, depth_net), [], []
    with tempfile.TemporaryDirectory() as scratch:
        released = install_beside(Path(scratch, "released"), RELEASED)
        for name, variables, own in (("0.1.0", released, {}), ("Now", {}, {"data.carry": 0})):
            folder = new_workspace(Path(scratch, name), params | own, **variables)
            run_stages(folder, STAGES, **variables)
            measured = run(folder, "python", BENCHMARKS.resolve() / "steps_here.py", **variables)
            costs, scores = json.loads(measured.printed)
            totals.append(sum(costs.values()))
            rate = {"Rate": f"{1000 / totals[-1]:.0f}/s, {totals[0] / totals[-1]:.2f}×"}
            times = {step: f"{cost:.2f}" for step, cost in costs.items()}
            rows.append({"Release": name} | times | rate | scores)
    write_table("step_speed", rows, "Milliseconds a frame, on one core.")


if __name__ == "__main__":
    typer.run(main)
