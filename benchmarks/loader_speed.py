"""The loader's rate on one core, and the share of training that is spent waiting for it."""

import time
from pathlib import Path

import typer

from viewshift.core.training.stream import Share, prefetched
from viewshift.core.training.trainer import Trainer
from viewshift.model.building import build_model
from viewshift.model.config import ModelConfig, TrainConfig
from viewshift.model.training.layouts import LayoutLesson


def main(pairs: Path = Path("data/pairs"), steps: int = 60) -> None:
    config = TrainConfig()
    lesson, share = LayoutLesson(build_model(ModelConfig()), config, pairs), Share(0, config.batch)
    batches, start = lesson.batches(share), time.process_time()
    count = sum(len(next(batches)) for _ in range(1000))
    print(f"the loader alone: {count / (time.process_time() - start):.0f} pairs/s on one core")
    trainer, batches, waited = Trainer(lesson, config), prefetched(lesson.batches(share)), 0.0
    trainer.step(next(batches), 0)
    start = time.perf_counter()
    for _ in range(steps):
        asked, batch = time.perf_counter(), next(batches)
        waited += time.perf_counter() - asked
        trainer.step(batch, 0)
    print(f"training waits for data {waited / (time.perf_counter() - start):.2%} of the time")


if __name__ == "__main__":
    typer.run(main)
