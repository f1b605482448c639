"""Score the model beside the plain baselines, and write the report."""

import json

from viewshift.core.runtime.device import best_device
from viewshift.model.checkpoint import load_model
from viewshift.model.config import EvaluateConfig, ModelConfig
from viewshift.model.evaluation import report
from viewshift.model.evaluation.methods import PLAIN, model_methods
from viewshift.model.training.data import spread_pairs
from viewshift.workspace.common import DATA, REPORTS, section
from viewshift.workspace.custom_model import allow_workspace_imports
from viewshift.workspace.data_summary import describe_data, score_annotation
from viewshift.workspace.footage import Footage
from viewshift.workspace.owning import writing_into
from viewshift.workspace.running import run
from viewshift.workspace.scoring import HEADLINE, TEST_PAIRS, print_scores, score


def main() -> None:
    allow_workspace_imports()
    limit, name = section("evaluate", EvaluateConfig).max_pairs, section("model", ModelConfig).name
    model = load_model(DATA / "train" / "model.safetensors", name).to(best_device())
    methods = model_methods("model", model) | PLAIN
    board, footage = score(methods, TEST_PAIRS, limit), Footage.from_index()
    summary, per_pair, by_move = board.summary(), board.per_pair(), board.by_move()
    annotation = score_annotation(footage)

    with writing_into(REPORTS) as out:
        headline = {"model": {key: summary["model"][key] for key in HEADLINE}}
        (out / "summary.json").write_text(json.dumps(headline, indent=2))
        (out / "metrics.json").write_text(json.dumps(summary, indent=2))
        (out / "annotation.json").write_text(json.dumps(annotation, indent=2))
        per_pair.to_parquet(out / "pairs.parquet")
        by_move.pivot(index="move", columns="method", values="miou").to_csv(out / "by_move.csv")
        pictured = {title: method for title, method in methods.items() if title != "copy"}
        report.render(
            "report.html",
            out / "index.html",
            model_name=name,
            scored=int(board.pairs_by_move.sum()),
            scores=summary,
            charts=[report.move_chart(by_move), *report.curve_charts(REPORTS / "training")],
            examples=report.galleries(per_pair, spread_pairs(TEST_PAIRS, limit), pictured, "model"),
            annotation=annotation,
            **describe_data(footage),
        )
    print_scores(summary)
    print(f"See {REPORTS / 'index.html'}")


if __name__ == "__main__":
    run(main)
