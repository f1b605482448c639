"""Score methods on a folder of pairs with the workspace's judge."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.markup import escape
from rich.table import Table

from viewshift.core.runtime.progress import progress
from viewshift.model.evaluation.judge import Judge
from viewshift.model.evaluation.methods import Method
from viewshift.model.evaluation.scoring import Scoreboard
from viewshift.model.training.data import require_pairs, spread_pairs
from viewshift.pipeline.pairs.shards import count_pairs
from viewshift.workspace.common import DATA

TEST_PAIRS = DATA / "pairs" / "test"
HEADLINE = ("miou", "accuracy", "nll", "fid", "vsc")


def score(methods: Mapping[str, Method], folder: Path, limit: int | None) -> Scoreboard:
    require_pairs(folder)
    total = count_pairs(folder)
    pairs = progress(spread_pairs(folder, limit), "scoring", min(limit or total, total))
    return Scoreboard(methods, Judge.load(DATA / "judge" / "judge.safetensors")).run(pairs)


def print_scores(summary: Mapping[str, Mapping[str, Any]]) -> None:
    table = Table("method", *HEADLINE)
    for name, row in summary.items():
        table.add_row(
            escape(name), *("-" if row[key] is None else f"{row[key]:.3f}" for key in HEADLINE)
        )
    Console().print(table)
