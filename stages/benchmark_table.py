"""Score every row of the benchmark, within the training range of moves and out to twice that."""

import json
import tempfile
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
from viewshift.model.config import BenchmarkConfig, ModelConfig
from viewshift.model.evaluation import report
from viewshift.model.evaluation.methods import PLAIN, Method, model_methods
from viewshift.model.evaluation.ranking import check_claims
from viewshift.model.training.data import spread_pairs
from viewshift.pipeline.pairs.building import build_rows
from viewshift.pipeline.pairs.config import PairsConfig
from viewshift.pipeline.pairs.shards import Pair, count_pairs, write_shard
from viewshift.stages.pairs import annotated_frames
from viewshift.workspace.common import DATA, REPORTS, section, user_path
from viewshift.workspace.custom_model import allow_workspace_imports
from viewshift.workspace.footage import Footage
from viewshift.workspace.owning import writing_into
from viewshift.workspace.running import run
from viewshift.workspace.scoring import TEST_PAIRS, print_scores, score

PICTURED = ("unet", "layoutgan_olc", "gvsnet", "factored", "paper", "lifted")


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


def main() -> None:
    allow_workspace_imports()
    config, base = section("benchmark", BenchmarkConfig), section("model", ModelConfig)
    methods, steps = dict[str, Method](), {}
    for row in config.rows:
        model = load_model(
            DATA / "benchmark" / row / "model.safetensors", config.model_of(row, base).name
        )
        methods |= model_methods(row, model.to(best_device()))
        steps[row] = json.loads(
            (DATA / "benchmark" / row / "curves" / "metrics.json").read_bytes()
        )["step"]
    methods |= ({"factored": factored_method(config.factored)} if config.factored else {}) | PLAIN
    boards = {"near": score(methods, TEST_PAIRS, config.max_pairs)}
    with tempfile.TemporaryDirectory() as scratch:
        write_far_pairs(Path(scratch))
        if count_pairs(Path(scratch)):
            boards["far"] = score(methods, Path(scratch), config.max_pairs)

    with writing_into(REPORTS) as out:
        (folder := out / "benchmark").mkdir()
        summaries = {reach: board.summary() for reach, board in boards.items()}
        claims = check_claims(boards["near"])
        (folder / "metrics.json").write_text(
            json.dumps(summaries | {"steps": steps, "claims": claims}, indent=2)
        )
        by_move = {reach: board.by_move() for reach, board in boards.items()}
        pd.concat(by_move, names=["range"]).droplevel(1).to_csv(folder / "by_move.csv")
        pictured = {name: methods[name] for name in PICTURED if name in methods} or methods
        pairs = spread_pairs(TEST_PAIRS, config.max_pairs)
        report.render(
            "benchmark.html",
            folder / "index.html",
            seconds=config.seconds,
            steps=steps,
            summaries=summaries,
            counts={reach: int(board.pairs_by_move.sum()) for reach, board in boards.items()},
            charts={
                r: report.move_chart(t[~t.method.str.startswith("paper_")])
                for r, t in by_move.items()
            },
            claims=claims,
            examples=report.galleries(boards["near"].per_pair(), pairs, pictured, [*pictured][-1]),
        )
    for summary in summaries.values():
        print_scores(summary)
    print(f"See {REPORTS / 'benchmark/index.html'}")


if __name__ == "__main__":
    run(main)
