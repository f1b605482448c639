"""Commands for data sets, workspaces and training."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from viewshift.core.errors import InputError


def init(folder: Annotated[Path, Argument(metavar="DIR")]) -> None:
    """Make a git and DVC workspace that runs the pipeline."""
    from viewshift.graph.init import init_workspace, path_advice

    init_workspace(folder)
    print(f"Ready. {path_advice()}Run `dvc repro` in {folder}")


def upgrade() -> None:
    """In a workspace of an earlier release: bring its graph, params and outputs up to date."""
    from viewshift.graph.init import path_advice
    from viewshift.graph.upgrade import upgrade_workspace

    done = upgrade_workspace()
    print(*done, f"{path_advice()}Commit, then run `dvc repro`" if done else "Up to date", sep="\n")


def compare() -> None:
    """In a workspace: list the experiments, with their scores and the params that they changed."""
    from viewshift.graph.compare import print_experiments

    print_experiments()


def download(
    cameras: Annotated[Path, Argument(help="RealEstate10K's camera files: a folder, or one.")],
    out: Annotated[Path, Option(help="The folder for the videos.")],
    height: Annotated[int, Option(min=144, help="The best picture up to this height.")] = 360,
    retry: Annotated[bool, Option("--retry", help="Ask again for vanished videos.")] = False,
) -> None:
    """Fetch the videos that camera files name. Run it again to go on."""
    from viewshift.pipeline.sources.download import download

    counts = download(cameras, out, height, retry)
    print("videos:", ", ".join(f"{count} {outcome}" for outcome, count in counts.items()))
    if counts["failed"]:
        raise InputError(f"{counts['failed']} videos failed; run again to retry them")


def export(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new folder.")],
    split: Literal["train", "val", "test"] | None = None,
) -> None:
    """In a workspace: write the annotations as PNG folders, COCO and MOT, with a data card."""
    from viewshift.outputs.export import export

    print(f"Wrote {export(folder, split)} clips to {folder}")


def score(
    folder: Annotated[
        Path, Argument(help="Holds <clip>/<source_time>_<target_time>.png for each test pair.")
    ],
    uses_depth: Annotated[
        bool, Option("--uses-depth", help="The method had the source's depth.")
    ] = False,
    out: Annotated[Path | None, Option(help="A new JSON file for all the measures.")] = None,
) -> None:
    """In a workspace: score another method's predictions beside the plain baselines."""
    import json

    from viewshift.model.evaluation.methods import PLAIN, folder_method
    from viewshift.workspace import scoring

    if out and out.exists():
        raise InputError(f"{out} exists already")
    methods = {"submitted": folder_method(folder, uses_depth)} | PLAIN
    summary = scoring.score(methods, scoring.TEST_PAIRS, None).summary()
    scoring.print_scores(summary)
    if out:
        out.write_text(json.dumps(summary, indent=2))


def pretrain(
    folder: Annotated[Path, Argument(metavar="DIR", help="For the pairs, curves and weights.")],
    worlds: Annotated[int, Option(min=2, help="Each gives about 26 pairs.")] = 1000,
    steps: Annotated[int, Option(min=1)] = 4000,
    seed: Annotated[int, Option(min=0)] = 0,
) -> None:
    """Train a lifted model on generated worlds, as the packaged weights were."""
    from viewshift.model.lifted.pretrain import pretrain

    print(f"Wrote {pretrain(folder, worlds, steps, seed)}")
