"""Score methods on a folder of pairs with the workspace's judge."""

from collections.abc import Mapping
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from viewshift.core.runtime.progress import progress
from viewshift.model.evaluation.judge import Judge
from viewshift.model.evaluation.methods import Method
from viewshift.model.evaluation.scoring import Scoreboard
from viewshift.model.evaluation.tables import Summary, cells, describe_pairs
from viewshift.model.training.data import require_pairs, spread_pairs
from viewshift.pipeline.pairs.shards import count_pairs
from viewshift.workspace.common import DATA

TEST_PAIRS, JUDGE = DATA / "pairs" / "test", DATA / "judge" / "judge.safetensors"


def score(methods: Mapping[str, Method], folder: Path, limit: int | None) -> Scoreboard:
    require_pairs(folder)
    total = count_pairs(folder)
    pairs = progress(spread_pairs(folder, limit), "scoring", min(limit or total, total))
    return Scoreboard(methods, Judge.load(JUDGE) if JUDGE.is_file() else None).run(pairs)


def print_scores(summary: Summary) -> None:
    header, *rows = cells(summary)
    table = Table(*header, box=box.SIMPLE_HEAD, caption=describe_pairs(summary), pad_edge=False)
    for row in rows:
        table.add_row(*map(Text, row))
    Console(width=110).print(table)
