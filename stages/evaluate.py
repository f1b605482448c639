"""Score the model beside the plain baselines, and write the report."""

import json

from viewshift.core.runtime.device import best_device
from viewshift.model.checkpoint import load_model
from viewshift.model.config import PACKAGED, EvaluateConfig, ModelConfig
from viewshift.model.evaluation import report
from viewshift.model.evaluation.methods import PLAIN, model_methods
from viewshift.model.evaluation.tables import HEADLINE, write_score_tables
from viewshift.model.training.data import spread_pairs
from viewshift.workspace.common import DATA, REPORTS, section
from viewshift.workspace.custom_model import allow_workspace_imports
from viewshift.workspace.data_summary import describe_data, score_annotation
from viewshift.workspace.footage import Footage
from viewshift.workspace.owning import writing_into
from viewshift.workspace.running import run
from viewshift.workspace.scoring import TEST_PAIRS, print_scores, score


def main() -> None:
    allow_workspace_imports()
    limit, name = section("evaluate", EvaluateConfig).max_pairs, section("model", ModelConfig).name
    model = load_model(DATA / "train" / "model.safetensors", name).to(best_device())
    packaged = model_methods("packaged", load_model(PACKAGED).to(best_device()))["packaged"]
    methods = model_methods("model", model) | {"packaged": packaged} | PLAIN
    board, footage = score(methods, TEST_PAIRS, limit), Footage.from_index()
    summary, per_pair, by_move = board.summary(), board.per_pair(), board.by_move()
    annotation = score_annotation(footage)
    headline = {"model": {key: summary["model"][key] for key in HEADLINE}}
    pictured = {title: method for title, method in methods.items() if title != "copy"}

    with writing_into(REPORTS) as out:
        for stem, values in ("summary", headline), ("metrics", summary), ("annotation", annotation):
            (out / f"{stem}.json").write_text(json.dumps(values, indent=2))
        write_score_tables(summary, out / "table")
        board.per_class().to_csv(out / "per_class.csv")
        per_pair.to_parquet(out / "pairs.parquet")
        by_move.pivot(index="move", columns="method", values="miou").to_csv(out / "by_move.csv")
        report.render(
            "report.html",
            out / "index.html",
            model_name=name,
            scores=summary,
            median_move=per_pair.move.median(),
            per_class=board.per_class(),
            charts=[*report.move_charts(by_move), *report.curve_charts(REPORTS / "training")],
            examples=report.galleries(per_pair, spread_pairs(TEST_PAIRS, limit), pictured, "model"),
            annotation=annotation,
            **describe_data(footage),
        )
    print_scores(summary)
    print(f"See {REPORTS / 'index.html'}")


if __name__ == "__main__":
    run(main)
