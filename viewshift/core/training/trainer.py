"""The one training loop, for every network: under Fabric, on any number of processes, resumable."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from viewshift.core.errors import InputError
from viewshift.core.runtime.config import RunConfig
from viewshift.core.runtime.progress import progress_bar
from viewshift.core.training.launch import describe, launch
from viewshift.core.training.lesson import Lesson
from viewshift.core.training.loader import load_batches
from viewshift.core.training.schedule import Schedule
from viewshift.core.training.state import State
from viewshift.core.training.stream import Share

MAX_GRADIENT_NORM = 5.0
LOG_POINTS = 40
SAVE_SECONDS = 30
STEPS_PER_READING = 20
"""Reading a loss makes the CPU wait for the GPU, so losses are read only this often."""

Terms = dict[str, Tensor]


class Diverged(InputError):
    pass


class _Owner(nn.Module):
    """DDP watches `forward`, and losses come from other methods. This runs any code as one."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.owned = module

    def forward(self, work: Callable[[], Terms]) -> Terms:
        return work()


class Trainer:
    def __init__(self, lesson: Lesson, schedule: Schedule, run: RunConfig | None = None) -> None:
        self.lesson, self.schedule, self.run = lesson, schedule, run or RunConfig()
        ranks = self.run.devices * self.run.nodes
        if schedule.batch % ranks or schedule.batch < 2 * ranks:
            raise InputError(
                f"a batch of {schedule.batch} does not split between {ranks} processes "
                "(run.devices times run.nodes) into equal parts of 2 or more"
            )
        self.fabric = launch(self.run, lesson.mixed_on_cpu)
        modules = [lesson.model, *([lesson.adversary] if lesson.adversary else [])]
        self.owners = [self.fabric.setup_module(_Owner(module)) for module in modules]
        settings: dict[str, Any] = {"betas": schedule.betas, "weight_decay": lesson.weight_decay}
        shares = [lesson.rate_shares(), *({1.0: [*m.parameters()]} for m in modules[1:])]
        groups = ([{"params": p, "share": s} for s, p in one.items() if p] for one in shares)
        self.state = State(modules, [torch.optim.AdamW(g, **settings, fused=True) for g in groups])
        self.unread: list[Terms] = []
        self.paused = 0.0

    @property
    def leads(self) -> bool:
        """Of several processes, only the first validates and writes."""
        return self.fabric.is_global_zero

    def fit(self, state_file: Path | None = None, validate_first: bool = False) -> None:
        """Train, and leave the best weights in the model.

        A run goes on from `state_file`, which must be named by everything that it depends on.
        `validate_first` lets the starting weights compete for the best.
        """
        schedule, fabric, state = self.schedule, self.fabric, self.state
        kept = state_file if schedule.seconds is None else None
        fabric.print(f"training on {describe(fabric)}")
        if kept and kept.exists():
            state.load(fabric, kept)
            fabric.print(f"resuming at step {state.record.step}")
        elif validate_first:
            self._validate()
        record, saved = state.record, time.monotonic()
        previous = max(record.step - 1, 0) / max(schedule.steps, 1)
        total = None if schedule.seconds else schedule.steps
        with progress_bar("training", total, record.step, shown=self.leads) as bar:
            for done, batch in zip(self._steps(), self._batches(), strict=False):
                if int(done * schedule.validations) > int(previous * schedule.validations):
                    self._validate()
                # Seeded afresh at each step, so a resumed run draws what an unbroken one would.
                seeds = np.random.SeedSequence([schedule.seed, fabric.global_rank, record.step])
                torch.default_generator.manual_seed(seed := int(seeds.generate_state(1)[0]))
                if fabric.device.type == "cuda":
                    torch.cuda.manual_seed(seed)
                self.unread.append(self.step(batch, done))
                record.step += 1
                logs = record.step == 1 or int(done * LOG_POINTS) > int(previous * LOG_POINTS)
                if logs or len(self.unread) == STEPS_PER_READING:
                    losses = (f"{name} {mean:.3f}" for name, mean in self._read_losses().items())
                    bar.set_postfix_str(", ".join(losses), refresh=False)
                if logs:
                    record.add_point()
                if kept and fabric.broadcast(time.monotonic() - saved >= SAVE_SECONDS):
                    self._save(kept)
                    saved = time.monotonic()
                previous = done
                bar.update()
        self._save(kept)
        if record.step or not validate_first:
            self._validate()
        # Every process must take the same next step, whatever that is.
        record.best_score = fabric.broadcast(record.best_score)
        if self.leads:
            self.lesson.model.eval().load_state_dict(state.best)

    def step(self, batch: Any, done: float) -> Terms:
        lesson = self.lesson
        lesson.model.train()
        if lesson.adversary:
            lesson.adversary.requires_grad_(False)
        terms = self._descend(0, lambda: lesson.losses(batch), done)
        if lesson.adversary:
            lesson.adversary.requires_grad_(True)
            terms |= self._descend(1, lesson.adversary_losses, done)
        return terms

    def write(self, checkpoint: Path, curves: Path | None = None) -> None:
        self.lesson.save(checkpoint, self.state.record.best_step or 0)
        if curves:
            self.state.record.write_curves(curves)

    def _descend(self, which: int, losses: Callable[[], Terms], done: float) -> Terms:
        if not (terms := self.owners[which](losses)):
            return {}
        optimiser = self.state.optimisers[which]
        for group in optimiser.param_groups:
            group["lr"] = group["share"] * self.schedule.rate_at(done)
        optimiser.zero_grad()
        self.fabric.backward(torch.stack([*terms.values()]).sum(), model=self.owners[which])
        nn.utils.clip_grad_norm_(self.state.modules[which].parameters(), MAX_GRADIENT_NORM)
        optimiser.step()
        return {name: term.detach() for name, term in terms.items()}

    def _batches(self) -> Iterator[Any]:
        fabric, schedule = self.fabric, self.schedule
        size, first = schedule.batch // fabric.world_size, self.state.record.step
        share = Share(schedule.seed, size, first, fabric.global_rank, fabric.world_size)
        yield from load_batches(self.lesson.batches, share, fabric.device, self.run)

    def _steps(self) -> Iterator[float]:
        """How far along each step is, from 0 to 1: by count, or by the clock."""
        steps, seconds = self.schedule.steps, self.schedule.seconds
        if seconds is None:
            yield from (step / steps for step in range(self.state.record.step, steps))
            return
        # The first step loads data and compiles, so the clock starts after it.
        yield 0
        start = time.monotonic() - self.paused
        while (spent := self.fabric.broadcast(time.monotonic() - start - self.paused)) < seconds:
            yield spent / seconds

    def _read_losses(self) -> dict[str, float]:
        """Their means since the curves' last point. Nothing is validated or saved unread."""
        record, unread, self.unread = self.state.record, self.unread, []
        for name, term in (item for terms in unread for item in terms.items()):
            if not np.isfinite(value := term.item()):
                raise Diverged(f"the {name} loss is not finite; try a lower learning rate")
            record.recent.setdefault(name, []).append(value)
        return record.recent_means()

    def _save(self, path: Path | None) -> None:
        self._read_losses()
        if path:
            self.state.save(self.fabric, path)

    def _validate(self) -> None:
        self._read_losses()
        if not self.leads:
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
            scores = ", ".join(f"val {name} {value:.3f}" for name, value in result.items())
            print(f"\nstep {record.step}: {scores}")
        self.paused += time.monotonic() - start
