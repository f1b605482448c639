"""The one training loop, for every network: under Fabric, on any number of processes, resumable."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from dvclive import Live
from lightning_fabric import Fabric
from lightning_fabric.plugins.environments import LightningEnvironment
from lightning_fabric.strategies import DDPStrategy
from torch import Tensor, nn

from viewshift.core.errors import InputError
from viewshift.core.runtime.device import best_device, has_fast_bfloat16
from viewshift.core.runtime.parallel import RunConfig
from viewshift.core.runtime.progress import progress
from viewshift.core.training.lesson import Lesson
from viewshift.core.training.schedule import Schedule
from viewshift.core.training.state import State
from viewshift.core.training.stream import Share, prefetched

WARM_UP, DECAY_FROM = 0.03, 0.4
MAX_GRADIENT_NORM = 5.0
LOG_POINTS = 40
SAVE_SECONDS = 30

Terms = dict[str, Tensor]


@dataclass(frozen=True)
class Outputs:
    checkpoint: Path
    curves: Path | None = None
    state: Path | None = None
    """Where an unfinished run is kept. It must be named by everything that the run depends on."""


def learning_rate(schedule: Schedule, done: float) -> float:
    share = min(0.05 + done / WARM_UP, 1, (1 - done) / (1 - DECAY_FROM)) if schedule.decay else 1
    return schedule.learning_rate * share


def _launch(run: RunConfig, mixed_on_cpu: bool) -> Fabric:
    device = best_device()
    if device.type == "cuda" and run.devices > torch.cuda.device_count():
        raise InputError(f"run.devices: there are only {torch.cuda.device_count()} GPUs here")
    gains = has_fast_bfloat16(device) and (mixed_on_cpu or device.type == "cuda")
    several = run.devices * run.nodes > 1
    fabric = Fabric(
        accelerator=device.type,
        strategy=DDPStrategy(find_unused_parameters=True) if several else "auto",
        devices=run.devices,
        num_nodes=run.nodes,
        precision="bf16-mixed" if gains and run.precision == "auto" else "32-true",
        # On one node Fabric starts the processes itself, also inside a SLURM job.
        plugins=LightningEnvironment() if run.nodes == 1 else None,
    )
    fabric.launch()
    return fabric


class _Owner(nn.Module):
    """DDP watches `forward`, and losses come from other methods. This runs any code as one."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.owned = module

    def forward(self, work: Callable[[], Terms]) -> Terms:
        return work()


class Trainer:
    def __init__(self, lesson: Lesson, schedule: Schedule, run: RunConfig | None = None) -> None:
        run = run or RunConfig()
        if schedule.batch % (ranks := run.devices * run.nodes) or schedule.batch < 2 * ranks:
            raise InputError(
                f"a batch of {schedule.batch} does not split between {ranks} processes "
                "(run.devices times run.nodes) into equal parts of 2 or more"
            )
        self.lesson, self.schedule = lesson, schedule
        self.fabric = _launch(run, lesson.mixed_on_cpu)
        modules = [lesson.model, *([lesson.adversary] if lesson.adversary else [])]
        self.owners = [self.fabric.setup_module(_Owner(module)) for module in modules]
        self.state = State(
            modules,
            [torch.optim.Adam(m.parameters(), betas=schedule.betas, fused=True) for m in modules],
        )
        self.paused = 0.0

    def step(self, batch: Any, done: float) -> dict[str, float]:
        lesson = self.lesson
        lesson.model.train()
        if lesson.adversary:
            lesson.adversary.requires_grad_(False)
        terms = self._descend(0, lambda: lesson.losses(batch), done)
        if lesson.adversary:
            lesson.adversary.requires_grad_(True)
            terms |= self._descend(1, lesson.adversary_losses, done)
        return {name: term.item() for name, term in terms.items()}

    def _descend(self, which: int, losses: Callable[[], Terms], done: float) -> Terms:
        if not (terms := self.owners[which](losses)):
            return {}
        total, optimiser = torch.stack(list(terms.values())).sum(), self.state.optimisers[which]
        if not total.isfinite():
            names = ", ".join(name for name, term in terms.items() if not term.isfinite())
            raise InputError(f"the {names} loss is not finite; try a lower learning rate")
        optimiser.param_groups[0]["lr"] = learning_rate(self.schedule, done)
        optimiser.zero_grad()
        self.fabric.backward(total, model=self.owners[which])
        nn.utils.clip_grad_norm_(optimiser.param_groups[0]["params"], MAX_GRADIENT_NORM)
        optimiser.step()
        return terms

    def fit(self, outputs: Outputs, validate_first: bool = False) -> None:
        """`validate_first` lets the starting weights compete for the best."""
        schedule, fabric, state = self.schedule, self.fabric, self.state
        kept = outputs.state if schedule.seconds is None else None
        if kept and kept.exists():
            state.load(kept)
            fabric.print(f"resuming at step {state.record.step}")
        elif validate_first:
            self._validate()
        record, saved, size = state.record, time.monotonic(), schedule.batch // fabric.world_size
        share = Share(schedule.seed, size, record.step, fabric.global_rank, fabric.world_size)
        previous = max(record.step - 1, 0) / max(schedule.steps, 1)
        for done, batch in zip(self._steps(), prefetched(self.lesson.batches(share)), strict=False):
            if int(done * schedule.validations) > int(previous * schedule.validations):
                self._validate()
            # Seeded afresh at each step, so a resumed run draws what an unbroken one would.
            seeds = np.random.SeedSequence([schedule.seed, fabric.global_rank, record.step])
            torch.manual_seed(int(seeds.generate_state(1)[0]))
            for name, value in self.step(batch, done).items():
                record.recent.setdefault(name, []).append(value)
            record.step += 1
            if record.step == 1 or int(done * LOG_POINTS) > int(previous * LOG_POINTS):
                means = ((name, float(np.mean(values))) for name, values in record.recent.items())
                record.curves += [(record.step, f"train/{name}", mean) for name, mean in means]
                record.recent = {}
            previous = done
            if kept and fabric.is_global_zero and time.monotonic() - saved >= SAVE_SECONDS:
                state.save(kept)
                saved = time.monotonic()
        if record.step or not validate_first:
            self._validate()
        if fabric.is_global_zero:
            self._write(outputs)
        fabric.barrier()

    def _steps(self) -> Iterator[float]:
        """How far along each step is, from 0 to 1: by count, or by the clock."""
        schedule, first = self.schedule, self.state.record.step

        def by_clock(seconds: float) -> Iterator[float]:
            # The first step loads data and compiles, so the clock starts after it.
            yield 0
            start = time.monotonic() - self.paused
            while (done := self.fabric.broadcast(time.monotonic() - start - self.paused)) < seconds:
                yield done / seconds

        by_count = (step / schedule.steps for step in range(first, schedule.steps))
        steps = by_clock(schedule.seconds) if schedule.seconds else by_count
        total = None if schedule.seconds else schedule.steps - first
        return progress(steps, "training", total) if self.fabric.is_global_zero else steps

    def _validate(self) -> None:
        if not self.fabric.is_global_zero:
            return
        start, record = time.monotonic(), self.state.record
        self.lesson.model.eval()
        with torch.inference_mode():
            result = self.lesson.validate()
        record.curves += [(record.step, f"val/{name}", value) for name, value in result.items()]
        score = next(iter(result.values()), None)
        if score is None or record.best_score is None or not score < record.best_score:
            record.best_score, record.best_step = score, record.step
            self.state.best = {k: v.clone() for k, v in self.lesson.model.state_dict().items()}
        if result:
            print(
                f"\nstep {record.step}: " + ", ".join(f"val {k} {v:.3f}" for k, v in result.items())
            )
        self.paused += time.monotonic() - start

    def _write(self, outputs: Outputs) -> None:
        record = self.state.record
        self.lesson.model.eval().load_state_dict(self.state.best)
        self.lesson.save(outputs.checkpoint, record.best_step or 0)
        if outputs.curves:
            with Live(str(outputs.curves), dvcyaml=None, save_dvc_exp=False, report=None) as live:
                for live.step, name, value in record.curves:
                    live.log_metric(name, value)
                live.summary |= {"step": record.step, "best_step": record.best_step}
        if outputs.state:
            outputs.state.unlink(missing_ok=True)
