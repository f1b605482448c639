"""Every stage and workspace command on generated data, at one size and at ten times that.

Trainings take a few steps; `training_speed.py` has their rates. It ends with an idle `dvc repro`.
"""

import shutil
import tempfile
from pathlib import Path

import typer
from tables import write_table
from timing import RELEASED, Cost, install_beside, median_run, new_workspace, run, set_params

from viewshift.workspace.graphs import ROW, stages

SIZES = {"scenes.clips": 15, "scenes.stills": 120, "topview.roads": 60, "factored.homes": 20}
TRAINED = ("segment", "depth", "order", "judge", "train", "spade", "topview", "factored")
BRIEF = {f"{name}.steps": 20 for name in TRAINED} | {"scenes.seed": 7, "train.validations": 1}
ONE_ROW = {"rows": {"paper": {"name": "paper"}}, "seconds": 2, "max_pairs": 20, "one_seed": []}
PER_CLIP = ("index", "segment", "depth", "clean", "track", "pairs")
READ_PAIRS = "import viewshift\nfor pair in viewshift.PairDataset('data/pairs/train'): pass"
WRITE_PREDICTIONS = """
import pathlib, pandas
for _, pair in pandas.read_parquet('data/pairs/test').iterrows():
    (folder := pathlib.Path('copied', pair['clip'])).mkdir(parents=True, exist_ok=True)
    (folder / f'{pair.source_time}_{pair.target_time}.png').write_bytes(pair.source_layout)
"""


def costs_at(folder: Path, factor: int) -> tuple[dict[str, Cost], dict[str, Cost]]:
    """The first time, and again where finished work is kept."""
    first, again = {"`viewshift init`": run(Path(), "viewshift", "init", folder)}, {}
    set_params(folder, BRIEF | {name: size * factor for name, size in SIZES.items()})
    set_params(folder, {f"benchmark.{name}": value for name, value in ONE_ROW.items()})
    for name, stage in stages().items():
        command = (
            "python",
            "-m",
            stage.module,
            *(a.replace(ROW, "paper") for a in stage.arguments),
        )
        first[f"`{name}`"] = run(folder, *command)
        again |= {f"`{name}`": run(folder, *command)} if name in PER_CLIP else {}
    run(folder, "python", "-c", WRITE_PREDICTIONS)
    for words in ("export exported", "score copied", "compare", "upgrade"):
        first[f"`viewshift {words.split()[0]}`"] = run(folder, "viewshift", *words.split())
    first["`PairDataset`, one pass"] = run(folder, "python", "-c", READ_PAIRS)
    pretrain = ("pretrain", "pretrained", "--worlds", 4 * factor, "--steps", 5)
    first["`viewshift pretrain`"] = run(folder, "viewshift", *pretrain)
    return first, again


def idle_runs(scratch: Path) -> list[dict[str, object]]:
    """On workspaces of the default size."""
    released = install_beside(scratch / "released", RELEASED)
    brief = BRIEF | {"evaluate.max_pairs": 20}
    new, old = (
        new_workspace(scratch / "new", brief),
        new_workspace(scratch / "old", brief, **released),
    )
    run(new, "dvc", "repro"), run(old, "dvc", "repro", **released)
    took = {
        "Now": median_run(new, "dvc", "repro"),
        "0.1.0, on our libraries": median_run(old, "dvc", "repro", **released),
    }
    (scratch / "released" / "_ruamel_yaml.py").write_text("raise ImportError")
    took["0.1.0 as it installs, without YAML's C parser"] = median_run(
        old, "dvc", "repro", **released
    )
    return [
        {"Release": name, "Seconds": f"{one.seconds:.1f}"}
        | {"Ours, against it": f"{took['Now'].seconds / one.seconds:.2f}×"}
        for name, one in took.items()
    ]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        unit = median_run(Path(), "python", "-c", "import torch").seconds
        (small, _), (large, again) = (costs_at(Path(scratch, str(n)), n) for n in (1, 10))
        shutil.rmtree(Path(scratch, "10"))
        idle = idle_runs(Path(scratch))
    rows = [
        {
            "Stage": name,
            "Small": f"{small[name].seconds / unit:.1f}",
            "Large": f"{large[name].seconds / unit:.1f}",
            "Large, again": f"{again[name].seconds / unit:.1f}" if name in again else "",
            "MB, small": round(small[name].megabytes),
            "MB, large": round(large[name].megabytes),
        }
        for name in small
    ]
    write_table("stage_speed", rows, f"In units of `import torch`, which took {unit:.2f} s.")
    write_table("idle_speed", idle)


if __name__ == "__main__":
    typer.run(main)
