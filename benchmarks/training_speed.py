"""Pairs a second over a whole default training, beside whole layouts at every step.

Run it in a workspace after `dvc repro order`, with nothing else running.
"""

import time
from itertools import islice

import typer
from tables import write_measures

from viewshift.core.training.stream import Share
from viewshift.model.config import ModelConfig, TrainConfig
from viewshift.model.training.layouts import LayoutLesson
from viewshift.model.training.objects import ObjectLesson
from viewshift.model.training.phases import OBJECT_BATCHES, starting_model, train_layout_model
from viewshift.workspace.common import DATA, ORDER_NET

PAIRS, LOADED_PAIRS = DATA / "pairs", 4000


def pairs_a_second(model: ModelConfig, config: TrainConfig) -> float:
    """Loading and validation included."""
    start, alone = time.perf_counter(), int(config.objects_alone * config.steps)
    train_layout_model(model, config, PAIRS, order_net=ORDER_NET)
    pairs = config.batch * (OBJECT_BATCHES * alone + config.steps - alone)
    return pairs / (time.perf_counter() - start)


def main(steps: int = TrainConfig().steps, plain_steps: int = 700) -> None:
    measures, model = {}, starting_model(ModelConfig(), 0)
    for title, kind in (("objects", ObjectLesson), ("whole layouts", LayoutLesson)):
        batches, start = kind(model, TrainConfig(), PAIRS).batches(Share(0, 8)), time.perf_counter()
        count = sum(len(batch["pose"]) for batch in islice(batches, LOADED_PAIRS // 8))
        rate = count / (time.perf_counter() - start)
        measures[f"One loading process, on {title} that it has not seen"] = f"{rate:.0f} pairs/s"
    plain = TrainConfig(steps=plain_steps, objects_alone=0, validation_pairs=128)
    theirs = pairs_a_second(ModelConfig(additions=()), plain)
    ours = pairs_a_second(ModelConfig(), TrainConfig(steps=steps))
    measures |= {
        "The faithful model, whole at every step": f"{theirs:.0f} pairs/s",
        "The default training": f"{ours:.0f} pairs/s",
        "Ratio": f"{ours / theirs:.1f}×",
    }
    write_measures("training_speed", measures)


if __name__ == "__main__":
    typer.run(main)
