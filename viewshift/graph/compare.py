"""`viewshift compare`: a workspace's experiments side by side."""

from pathlib import Path
from typing import Any

from dvc import api
from dvc.exceptions import DvcException
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text
from ruamel.yaml import YAML

from viewshift.core.errors import InputError
from viewshift.graph.params import flattened
from viewshift.model.evaluation.tables import HEADLINE

WIDTH = 100


def print_experiments() -> None:
    """Each with its scores, and the params in which it differs from the last commit."""
    if not Path("dvc.yaml").is_file():
        raise InputError("this is not a workspace; run the command in the folder of its dvc.yaml")
    try:
        rows, committed = api.exp_show(), flattened(_read("params.yaml", "HEAD"))
        lines = [_line(row, committed) for row in rows]
    except DvcException as error:
        raise InputError(f"cannot list the experiments: {error}") from error
    names = (Column(name, overflow="fold") for name in ("experiment", "changed params"))
    table = Table(*names, *(Column(key, no_wrap=True) for key in HEADLINE), box=box.SIMPLE_HEAD)
    for line in lines:
        table.add_row(*map(Text, line))
    Console(width=WIDTH).print(table)


def _line(row: dict[str, Any], committed: dict[str, Any]) -> list[str]:
    params = flattened(_read("params.yaml", row["rev"]))
    changes = [f"{name}={value}" for name, value in params.items() if value != committed.get(name)]
    # An experiment that stopped short of `evaluate` still holds an earlier one's scores.
    ran_with = (
        item
        for stage in _read("dvc.lock", row["rev"])["stages"].values()
        for item in flattened(stage.get("params", {}).get("params.yaml", {})).items()
    )
    is_scored = all(params.get(name) == value for name, value in ran_with)
    scores = (row.get(f"model.{key}") if is_scored else None for key in HEADLINE)
    cells = [f"{score:.3f}" if isinstance(score, int | float) else "-" for score in scores]
    return [row["Experiment"] or row["rev"], "\n".join(changes), *cells]


def _read(name: str, revision: str) -> Any:
    return YAML(typ="safe").load(api.read(name, rev=None if revision == "workspace" else revision))
