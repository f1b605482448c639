"""`viewshift compare`: a workspace's experiments side by side."""

from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from viewshift.core.errors import InputError
from viewshift.graph.params import Params, flattened

WIDTH = 100
SCORES = ("miou", "accuracy", "nll", "fid", "vsc")


def print_experiments() -> None:
    """Each with its scores, and the params in which it differs from the last commit."""
    rows = _experiments()
    committed = next((row for row in rows[1:] if row["typ"] == "baseline"), rows[0])
    folding = {"overflow": "fold"}
    columns = (Column(name, **folding) for name in ("experiment", "changed params"))  # type: ignore[arg-type]
    table = Table(*columns, *(Column(key, no_wrap=True) for key in SCORES), box=box.SIMPLE_HEAD)
    for row in rows:
        params = _params_of(row)
        changes = [f"{k}={v}" for k, v in params.items() if v != _params_of(committed).get(k)]
        scores = [row.get(f"model.{key}") for key in SCORES]
        if row is not committed or any(scores):
            cells = [f"{score:.3f}" if isinstance(score, int | float) else "-" for score in scores]
            table.add_row(Text(row["Experiment"] or row["rev"]), Text("\n".join(changes)), *cells)
    Console(width=WIDTH).print(table)


def _experiments() -> list[dict[str, Any]]:
    from dvc.api import exp_show
    from dvc.exceptions import DvcException

    try:
        return exp_show()
    except DvcException as error:
        raise InputError(f"cannot list the experiments: {error}") from error


def _params_of(row: dict[str, Any]) -> dict[str, Any]:
    sections = tuple(f"{name}." for name in Params.model_fields)
    scores = [f"model.{key}" for key in SCORES]
    return {
        name: int(value) if isinstance(value, float) and value.is_integer() else value
        for name, value in flattened(row).items()
        if name.startswith(sections) and name not in scores and value is not None
    }
