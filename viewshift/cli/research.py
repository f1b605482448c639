"""Commands for data sets, workspaces and training."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from viewshift.cli.options import ZeroBased
from viewshift.core.errors import InputError
from viewshift.core.io.folders import require_empty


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
    retry: Annotated[
        bool, Option("--retry", help="Ask again for vanished, blocked and restricted videos.")
    ] = False,
    cookies: Annotated[
        Path | None, Option(help="A browser's cookies.txt, for bot checks and age limits.")
    ] = None,
    pause: Annotated[float, Option(min=0, max=3600, help="Seconds between videos.")] = 0,
) -> None:
    """Fetch the videos that camera files name. Run it again to go on."""
    from viewshift.pipeline.sources.download import HELD_OFF_ADVICE, download
    from viewshift.pipeline.sources.refusals import FAILED, HELD_OFF

    counts = download(cameras, out, height, retry, cookies, pause)
    print("videos:", ", ".join(f"{count} {outcome}" for outcome, count in counts.items()))
    if counts[HELD_OFF]:
        raise InputError(HELD_OFF_ADVICE)
    if counts[FAILED]:
        raise InputError(f"{counts[FAILED]} videos failed; run again to retry them")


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
    name: Annotated[str, Option(help="Of its row in the table.")] = "submitted",
    pairs: Annotated[
        Path | None, Option(help="A folder of shards, in place of the workspace's test split.")
    ] = None,
    uses_depth: Annotated[
        bool, Option("--uses-depth", help="The method had the source's depth.")
    ] = False,
    zero_based: ZeroBased = False,
    out: Annotated[Path | None, Option(help="A new JSON file for all the measures.")] = None,
) -> None:
    """Score another method's predictions, as a row beside all others on the same pairs."""
    import json

    from viewshift.workspace.scoring import print_scores
    from viewshift.workspace.submitting import submit

    if out and (out.exists() or not out.parent.is_dir()):
        raise InputError(f"--out must be a new file in an existing folder, and {out} is not")
    table, written = submit(folder, name, pairs, uses_depth, zero_based)
    print_scores(table)
    print(f"See {written / 'table.csv'}, and table.tex beside it")
    if out:
        out.write_text(json.dumps(table, indent=2))


def testset(folder: Annotated[Path, Argument(metavar="DIR", help="A new folder.")]) -> None:
    """Build the benchmark's test set: generated rooms with true labels and depth."""
    from viewshift.model.evaluation.fingerprint import Fingerprint
    from viewshift.pipeline.pairs.shards import count_pairs, read_pairs
    from viewshift.pipeline.scenes.fixed_pairs import MOVES, VERSION, write_test_set

    require_empty(folder)
    write_test_set(folder)
    for part in (folder / reach for reach in MOVES):
        fingerprint = Fingerprint()
        for pair in read_pairs(part):
            fingerprint.add(pair)
        print(f"{part}: version {VERSION}, {count_pairs(part)} pairs, fingerprint {fingerprint}")


def pretrain(
    folder: Annotated[Path, Argument(metavar="DIR", help="For the data, curves and weights.")],
    network: Literal["lifted", "room"] = "lifted",
    furniture: Annotated[
        Path | None, Option(help="A folder with a subfolder of meshes for each class.")
    ] = None,
    worlds: Annotated[int | None, Option(min=2, help="1000 for lifted, 8000 for room.")] = None,
    steps: Annotated[int | None, Option(min=1, help="As for the packaged weights.")] = None,
    seed: Annotated[int, Option(min=0)] = 0,
) -> None:
    """Train a network on generated worlds, as the packaged weights were."""
    require_empty(folder)
    from viewshift.model.training.pretrain import pretrain_lifted, pretrain_room

    train = pretrain_room if network == "room" else pretrain_lifted
    print(f"Wrote {train(folder, worlds, steps, seed, furniture)}")
