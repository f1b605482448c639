"""All that a training run needs to go on, and its curves."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from lightning_fabric import Fabric
from torch import Tensor, nn

from viewshift.core.errors import InputError


@dataclass
class Record:
    step: int = 0
    best_score: float | None = None
    best_step: int | None = None
    curves: list[tuple[int, str, float]] = field(default_factory=list)
    recent: dict[str, list[float]] = field(default_factory=dict)
    """Losses since the curves' last point."""

    def recent_means(self) -> dict[str, float]:
        return {name: float(np.mean(values)) for name, values in self.recent.items()}

    def add_point(self) -> None:
        self.curves += [(self.step, f"train/{name}", x) for name, x in self.recent_means().items()]
        self.recent = {}

    def follow(self, earlier: "Record", group: str) -> None:
        """Count on from an earlier phase, whose training curves join these under `group`."""
        renamed = [(s, name.replace("train/", f"{group}/"), x) for s, name, x in earlier.curves]
        self.curves = renamed + [(s + earlier.step, name, x) for s, name, x in self.curves]
        self.step, self.best_step = self.step + earlier.step, (self.best_step or 0) + earlier.step

    def write_curves(self, folder: Path) -> None:
        """A table for each curve, which `dvc plots` draws, and their last values."""
        tables, last = dict[str, str](), dict[str, Any]()
        for step, curve, value in self.curves:
            group, _, name = curve.partition("/")
            tables[curve] = tables.get(curve, f"step\t{name}\n") + f"{step}\t{value}\n"
            last.setdefault(group, {})[name] = value
        (plots := folder / "plots" / "metrics").mkdir(parents=True, exist_ok=True)
        for curve, table in tables.items():
            (path := plots / f"{curve}.tsv").parent.mkdir(parents=True, exist_ok=True)
            path.write_text(table)
        summary = last | {"step": self.step, "best_step": self.best_step}
        (folder / "metrics.json").write_text(json.dumps(summary, indent=2))


@dataclass
class State:
    modules: list[nn.Module]
    optimisers: list[torch.optim.Optimizer]
    record: Record = field(default_factory=Record)
    best: dict[str, Tensor] = field(default_factory=dict)
    """The first module's weights at `record.best_step`."""

    def _stateful(self) -> dict[str, Any]:
        return {str(at): part for at, part in enumerate([*self.modules, *self.optimisers])}

    def save(self, fabric: Fabric, path: Path) -> None:
        """Torch's own format keeps each tensor's layout in memory, which fused Adam relies on."""
        unfinished = path.with_suffix(".part")
        fabric.save(
            unfinished, self._stateful() | {"record": asdict(self.record), "best": self.best}
        )
        if fabric.is_global_zero:
            unfinished.replace(path)

    def load(self, fabric: Fabric, path: Path) -> None:
        try:
            rest = fabric.load(path, self._stateful(), weights_only=True)
            self.record, self.best = Record(**rest["record"]), rest["best"]
        except torch.OutOfMemoryError:
            raise
        except Exception as error:  # on damaged bytes, torch raises a dozen kinds
            raise InputError(
                f"the saved training state {path} is damaged or cut short; delete it to train "
                "from the start"
            ) from error
