"""Every network on the GPU: does it answer as on the CPU, and how fast does it train?

It makes its own small data, and ends in an error if a network disagrees. With no GPU it checks the
CPU's own mixed precision against float32.
"""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import torch
import typer
from tables import write_table

from viewshift.apps.factored.config import FactoredConfig
from viewshift.apps.factored.generated import write_home
from viewshift.apps.factored.training import FactoredLesson
from viewshift.apps.pictures.config import SpadeConfig
from viewshift.apps.pictures.training import SpadeLesson
from viewshift.apps.topview.generated import write_roads
from viewshift.apps.topview.networks import ImageTopView, LayoutTopView
from viewshift.apps.topview.training import TopViewLesson
from viewshift.core.io import png
from viewshift.core.io.bundles import write_table as write_parquet
from viewshift.core.labels.vocabulary import PALETTE
from viewshift.core.runtime.device import best_device, mixed_precision
from viewshift.core.training.launch import describe
from viewshift.core.training.lesson import Lesson
from viewshift.core.training.schedule import Schedule
from viewshift.core.training.stream import Share
from viewshift.core.training.trainer import Trainer
from viewshift.model.base import LayoutModel
from viewshift.model.batch import make_query
from viewshift.model.config import BUILT_IN, JudgeConfig, ModelConfig, OrderConfig, TrainConfig
from viewshift.model.evaluation.judge import JudgeLesson
from viewshift.model.room.lesson import RoomLesson
from viewshift.model.training.data import spread_pairs
from viewshift.model.training.layouts import LayoutLesson
from viewshift.model.training.objects import ObjectLesson
from viewshift.model.training.order import OrderLesson
from viewshift.model.training.phases import starting_model
from viewshift.pipeline.perception.config import NetworkPlan
from viewshift.pipeline.perception.fitting import HeadLesson
from viewshift.pipeline.perception.stills import find_stills
from viewshift.pipeline.scenes.config import ScenesConfig
from viewshift.pipeline.scenes.layout_pairs import write_layout_pairs
from viewshift.pipeline.scenes.room_views import write_room_views
from viewshift.pipeline.scenes.tours import write_stills

MAX_LOSS_GAP, MIN_SAME_PIXELS = 0.1, 0.98
"""Some losses sample their pixels, and a GPU draws other ones."""


def lessons(folder: Path) -> Iterator[tuple[str, Lesson]]:
    for number in range(3):
        write_layout_pairs(folder, 0, number)
    config = TrainConfig(validation_pairs=8)
    yield "paper, objects alone", ObjectLesson(starting_model(ModelConfig(), 0), config, folder)
    for name in BUILT_IN:
        yield name, LayoutLesson(starting_model(ModelConfig(name=name), 0), config, folder)
    yield "order", OrderLesson(OrderConfig(), folder)
    yield "judge", JudgeLesson(JudgeConfig(), folder / "train")
    for number in range(2):
        write_room_views(folder / "views", None, 0, number)
    yield "room", RoomLesson(folder / "views", 0)
    write_stills(ScenesConfig(), folder / "stills", 0)
    for task in ("labels", "depth"):
        plan = NetworkPlan(task=task, action="fit", encoder="resnet18")
        stills = find_stills(folder / "stills", task).train
        yield f"{task} net", HeadLesson(plan, stills, folder / task, mixed=True)
    layouts = [pair.source_layout for pair in spread_pairs(folder / "train", 16)]
    frames = {"labels": [*map(png.encode, layouts)]}
    frames["image"] = [png.encode_picture(PALETTE[layout]) for layout in layouts]
    (folder / "frames" / "train").mkdir(parents=True)
    write_parquet(pa.table(frames), folder / "frames" / "train" / "frames.parquet")
    yield "spade", SpadeLesson(SpadeConfig(), len(layouts[0]), folder / "frames")
    write_roads(folder / "roads", 0, 0)
    for network in (LayoutTopView(96), ImageTopView("resnet18")):
        yield network.kind, TopViewLesson(network, folder / "roads" / "train")
    write_home(folder / "homes", 0, 0)
    yield "factored", FactoredLesson(FactoredConfig(), folder / "homes")


def on_both(lesson: Lesson, work: Callable[[bool], np.ndarray]) -> list[np.ndarray]:
    """On the CPU, and then on the best device, which `work` is told of."""
    results = []
    for best in (False, True):
        for network in filter(None, (lesson.model, lesson.adversary)):
            network.to(best_device() if best else "cpu").eval()
        torch.manual_seed(0)
        with torch.no_grad():
            results.append(work(best))
    return results


def loss(lesson: Lesson, batch: object, mixed: bool) -> np.ndarray:
    with mixed_precision(best_device(), mixed):
        return np.array(sum(term.item() for term in lesson.losses(batch).values()))


def predictions(model: LayoutModel, pairs: Path, _best: bool) -> np.ndarray:
    query = make_query([*spread_pairs(pairs / "val", 8)], model.device, with_depth=False)
    return model.predict(query).cpu().numpy()


def main(steps: int = 50, batch: int = 32) -> None:
    rows, wrong = [], []
    with tempfile.TemporaryDirectory() as scratch:
        for name, lesson in lessons(Path(scratch)):
            Trainer(lesson, Schedule(steps=3, batch=batch, validations=1)).fit()
            trainer, start = (
                Trainer(lesson, Schedule(steps=steps, batch=batch, validations=1)),
                time.perf_counter(),
            )
            trainer.fit()
            rate = steps * batch / (time.perf_counter() - start)
            plain, mixed = on_both(lesson, partial(loss, lesson, next(lesson.batches(Share(1, 8)))))
            gap, same = float(abs(mixed / plain - 1)), None
            if isinstance(lesson.model, LayoutModel):
                both = on_both(lesson, partial(predictions, lesson.model, Path(scratch)))
                same = float(np.equal(*both).mean())
            wrong += [name] * (
                not gap < MAX_LOSS_GAP or (same is not None and same < MIN_SAME_PIXELS)
            )
            rows.append(
                {"Network": name, "Trains on": describe(trainer.fabric), "Samples/s": round(rate)}
                | {"Gap in the loss": f"{gap:.1%}", "Same pixels": "-" if same is None else same}
            )
    write_table("gpu", rows, "Against float32 on the CPU. Rates include loading.")
    if wrong:
        sys.exit(f"error: these disagree with the CPU: {', '.join(wrong)}")


if __name__ == "__main__":
    typer.run(main)
