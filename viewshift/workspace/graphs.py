"""The stages of the three `dvc.yaml` files, as the package ships them."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

TEMPLATES = Path(__file__).parents[1] / "templates"
GRAPHS = {
    "dvc.yaml": TEMPLATES / "pipeline.yaml",
    "benchmarks/dvc.yaml": TEMPLATES / "benchmark.yaml",
    "applications/dvc.yaml": TEMPLATES / "applications.yaml",
}
ROW = "${key}"
"""Stands for a benchmark row's name."""


@dataclass(frozen=True)
class Stage:
    graph: str
    module: str
    arguments: list[str]
    outs: list[str]

    def out_paths(self, row: str = "") -> list[Path]:
        return [Path(out.replace(ROW, row)) for out in self.outs]


@cache
def stages() -> dict[str, Stage]:
    return {
        name: _stage(graph, entry.get("do", entry))
        for graph, template in GRAPHS.items()
        for name, entry in YAML(typ="safe").load(template)["stages"].items()
    }


def _stage(graph: str, entry: dict[str, Any]) -> Stage:
    _python, _m, module, *arguments = entry["cmd"].split()
    outs = [*entry["outs"], *entry.get("metrics", [])]
    return Stage(graph, module, arguments, [o if isinstance(o, str) else min(o) for o in outs])


def stage_named_by(module: str, arguments: list[str]) -> str | None:
    """The name that DVC knows a command by, such as `train` or `row@unet`."""
    for name, stage in stages().items():
        if stage.module == module and stage.arguments == arguments:
            return name
        if stage.module == module and stage.arguments == [ROW] and arguments:
            return f"{name}@{arguments[0]}"
    return None
