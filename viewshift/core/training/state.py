"""All that an unfinished training run needs to go on, in one safetensors file."""

from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from viewshift.core.io.weights import read_weights, save_tensors


@dataclass
class Record:
    step: int = 0
    best_score: float | None = None
    best_step: int | None = None
    curves: list[tuple[int, str, float]] = field(default_factory=list)
    recent: dict[str, list[float]] = field(default_factory=dict)
    """Losses since the curves' last point."""


@dataclass
class State:
    modules: list[nn.Module]
    optimisers: list[torch.optim.Optimizer]
    record: Record = field(default_factory=Record)
    best: dict[str, Tensor] = field(default_factory=dict)
    """The first module's weights at `record.best_step`."""

    def save(self, path: Path) -> None:
        groups = {"best": self.best}
        for number, (module, optimiser) in enumerate(
            zip(self.modules, self.optimisers, strict=True)
        ):
            groups[f"module {number}"] = module.state_dict()
            for index, moments in optimiser.state_dict()["state"].items():
                groups[f"optimiser {number} {index}"] = moments
        tensors = {f"{g}/{name}": t for g, members in groups.items() for name, t in members.items()}
        save_tensors(tensors, path, record=asdict(self.record))

    def load(self, path: Path) -> None:
        tensors, about = read_weights(path)
        groups = defaultdict[str, dict[str, Any]](dict)
        for key, tensor in tensors.items():
            group, _, name = key.partition("/")
            groups[group][name] = tensor.clone()
        self.record, self.best = Record(**about["record"]), groups["best"]
        for number, (module, optimiser) in enumerate(
            zip(self.modules, self.optimisers, strict=True)
        ):
            module.load_state_dict(groups[f"module {number}"])
            own = [group for group in groups if group.startswith(f"optimiser {number} ")]
            moments = {int(group.split()[2]): groups[group] for group in own}
            optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
