"""Score every row of the benchmark, on the fixed test set and on the workspace's own."""

import json
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from viewshift.apps.factored.meshes import layout_from
from viewshift.apps.factored.model import Factored3D, Query
from viewshift.core.errors import InputError
from viewshift.core.io.digest import digest
from viewshift.core.runtime.device import best_device
from viewshift.core.runtime.progress import progress
from viewshift.model.checkpoint import load_model
from viewshift.model.config import BenchmarkConfig
from viewshift.model.evaluation import report
from viewshift.model.evaluation.methods import PLAIN, Method, model_methods
from viewshift.model.evaluation.ranking import check_claims
from viewshift.model.evaluation.scoring import SEED_MARK, Scoreboard
from viewshift.model.evaluation.tables import write_score_tables
from viewshift.model.training.data import spread_pairs
from viewshift.pipeline.pairs.building import build_rows
from viewshift.pipeline.pairs.config import PairsConfig
from viewshift.pipeline.pairs.shards import Pair, count_pairs, write_shard
from viewshift.pipeline.scenes.fixed_pairs import VERSION
from viewshift.stages.pairs import annotated_frames
from viewshift.workspace.common import DATA, REPORTS, section, user_path
from viewshift.workspace.custom_model import allow_workspace_imports, benchmark_row
from viewshift.workspace.footage import Footage
from viewshift.workspace.owning import writing_into
from viewshift.workspace.running import run
from viewshift.workspace.scoring import TEST_PAIRS, print_scores, score

PICTURED = ("unet", "layoutgan_olc", "gvsnet", "factored", "lifted", "paper")
TITLES = {
    "fixed_near": f"The fixed test set (version {VERSION}), near moves",
    "fixed_far": f"The fixed test set (version {VERSION}), far moves",
    "near": "This workspace's test split",
    "far": "Its test clips, out to twice the training range",
}


def write_far_pairs(folder: Path) -> None:
    """From the test clips: farther apart in time than any training pair, and up to twice as far."""
    near, footage = section("pairs", PairsConfig), Footage.from_index()
    gaps = {"min_seconds": near.max_seconds + 0.01, "max_seconds": 2 * near.max_seconds}
    config = near.model_copy(update=gaps | {"min_overlap": near.min_overlap / 2})
    for entry in progress(
        [e for e in footage.with_tables("track") if e.split == "test" and not e.listed], "far pairs"
    ):
        try:
            rows = build_rows(
                entry.clip, entry.video, annotated_frames(footage, entry, config), config
            )
        except InputError as error:
            print(f"no far pairs from {entry.clip}: {error}")
        else:
            write_shard(folder / f"{digest(entry.clip)}.parquet", rows, {})


def factored_method(checkpoint: str) -> Method:
    """The source's picture as a factored scene, drawn from the target's camera."""
    model = Factored3D.load(None if checkpoint == "packaged" else user_path(checkpoint))
    footage = Footage.from_index()
    entries = {entry.clip: entry for entry in footage.entries()}

    def predict(pair: Pair) -> np.ndarray:
        entry = entries[pair.clip]
        image = next(footage.read(entry).images([entry.rows.index(pair.source_row)]))
        scene = model.predict(Query.with_own_boxes(image, pair.source_layout, pair.intrinsics))[0]
        return layout_from(scene, pair.target_intrinsics, pair.pose, (footage.size, footage.size))

    return Method(lambda pairs: [*map(predict, pairs)], uses_image=True)


def trained_methods(rows: Iterable[str]) -> dict[str, Method]:
    methods = dict[str, Method]()
    for row in rows:
        paths = sorted((DATA / "benchmark" / row).glob("model*.safetensors"), reverse=True)
        for seed, path in enumerate(paths):
            model = load_model(path, benchmark_row(row).model.name).to(best_device())
            mark = f"{SEED_MARK}{seed}" if seed else ""
            methods |= {name + mark: one for name, one in model_methods(row, model).items()}
    return methods


def score_all(methods: dict[str, Method], limit: int | None) -> dict[str, Scoreboard]:
    # The fixed test set has no pictures.
    blind = {name: method for name, method in methods.items() if not method.uses_image}
    boards = {f"fixed_{m}": score(blind, DATA / "test_set" / m, limit) for m in ("near", "far")}
    boards["near"] = score(methods, TEST_PAIRS, limit)
    with tempfile.TemporaryDirectory() as scratch:
        write_far_pairs(Path(scratch))
        if count_pairs(Path(scratch)):
            boards["far"] = score(methods, Path(scratch), limit)
    return boards


def main() -> None:
    allow_workspace_imports()
    config = section("benchmark", BenchmarkConfig)
    factored = {"factored": factored_method(config.factored)} if config.factored else {}
    methods = trained_methods(config.rows) | factored | PLAIN
    training = {
        row: json.loads((DATA / "benchmark" / row / "training.json").read_bytes())
        for row in config.rows
    }
    boards = score_all(methods, config.max_pairs)
    summaries = {key: board.summary() for key, board in boards.items()}
    by_move = {key: board.by_move() for key, board in boards.items()}
    per_class = {key: board.per_class() for key, board in boards.items()}
    claims, steps = check_claims(boards["fixed_near"]), {r: t["steps"] for r, t in training.items()}
    pictured = {name: methods[name] for name in PICTURED if name in methods} or methods
    pairs = spread_pairs(TEST_PAIRS, config.max_pairs)

    with writing_into(REPORTS) as out:
        (folder := out / "benchmark").mkdir()
        results = summaries | {"steps": steps, "training": training, "claims": claims}
        (folder / "metrics.json").write_text(json.dumps(results, indent=2))
        for name, tables in (("by_move", by_move), ("per_class", per_class)):
            joined = pd.concat(tables, names=["range"])
            (joined.droplevel(1) if name == "by_move" else joined).to_csv(folder / f"{name}.csv")
        for key, summary in summaries.items():
            write_score_tables(summary, folder / key)
            print(TITLES[key])
            print_scores(summary)
        report.render(
            "benchmark.html",
            folder / "index.html",
            titles=TITLES,
            training=training,
            summaries=summaries,
            per_class=per_class,
            charts={
                key: report.move_charts(table[~table.method.str.startswith("paper_")])
                for key, table in by_move.items()
            },
            claims=claims,
            examples=report.galleries(boards["near"].per_pair(), pairs, pictured, [*pictured][-1]),
        )
    print(f"See {REPORTS / 'benchmark/index.html'}")


if __name__ == "__main__":
    run(main)
