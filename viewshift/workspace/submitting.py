"""`viewshift score`: another program's predictions, as a row beside the workspace's own."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from viewshift.core.errors import InputError
from viewshift.model.config import BenchmarkConfig, EvaluateConfig
from viewshift.model.evaluation.methods import PLAIN
from viewshift.model.evaluation.outside import folder_method
from viewshift.model.evaluation.scoring import REAL
from viewshift.model.evaluation.tables import write_score_tables
from viewshift.pipeline.pairs.shards import count_pairs
from viewshift.workspace.common import REPORTS, section
from viewshift.workspace.owning import writing_into
from viewshift.workspace.scoring import TEST_PAIRS, score

SCORED, BENCHMARK = REPORTS / "scored", REPORTS / "benchmark" / "metrics.json"


def submit(
    folder: Path, name: str, pairs: Path | None, uses_depth: bool, zero_based: bool
) -> tuple[dict[str, dict[str, Any]], Path]:
    """Its row, with every row in `reports/` of the same fingerprint; and the table's folder."""
    taken = {*PLAIN, REAL, *(row for row, _ in _rows_in(REPORTS / "metrics.json", BENCHMARK))}
    if not re.fullmatch(r"\w+", name, re.ASCII) or name in taken:
        raise InputError("--name takes letters, digits and _, and not the name of a row of ours")
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    if not count_pairs(pairs or TEST_PAIRS):
        raise InputError(
            f"{pairs or TEST_PAIRS} has no pairs; --pairs names a folder of shards, "
            "such as DIR/near after `viewshift testset DIR`"
        )
    method, check_ids = folder_method(folder, uses_depth, zero_based)
    board = score({name: method} | PLAIN, pairs or TEST_PAIRS, None if pairs else _pairs_in_table())
    check_ids()
    summary, fingerprint = board.summary(), str(board.fingerprint)
    so_far = _rows_in(REPORTS / "metrics.json", BENCHMARK, *sorted(SCORED.glob("*/*.json")))
    rows = {n: row for n, row in so_far if row.get("fingerprint") == fingerprint}
    table = {n: row for n, row in rows.items() if n not in summary} | summary
    with writing_into(SCORED / fingerprint) as out:
        (out / f"{name}.json").write_text(json.dumps({name: summary[name]}, indent=2))
        board.per_class().to_csv(out / f"{name}-per_class.csv")
        write_score_tables(table, out / "table")
    return table, SCORED / fingerprint


def _pairs_in_table() -> int | None:
    if BENCHMARK.is_file():
        return section("benchmark", BenchmarkConfig).max_pairs
    return section("evaluate", EvaluateConfig).max_pairs


def _rows_in(*paths: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    for path in paths:
        if path.is_file():
            try:
                found = json.loads(path.read_bytes())
            except ValueError as error:
                raise InputError(f"{path} is not a table of scores: {error}") from error
            tables = found.values() if path == BENCHMARK else [found]
            rows = (item for table in tables if isinstance(table, dict) for item in table.items())
            yield from ((name, row) for name, row in rows if isinstance(row, dict))
