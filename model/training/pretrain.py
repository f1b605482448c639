"""How the packaged weights are made: from generated worlds alone."""

from functools import partial
from pathlib import Path

from viewshift.core.runtime.parallel import map_jobs
from viewshift.core.training.schedule import Schedule
from viewshift.core.training.trainer import Trainer
from viewshift.model.config import ModelConfig, TrainConfig
from viewshift.model.room.lesson import RoomLesson
from viewshift.model.room.shapes import PACKAGED_SHAPES, encode_shapes
from viewshift.model.training.phases import train_layout_model
from viewshift.pipeline.scenes.layout_pairs import write_layout_pairs
from viewshift.pipeline.scenes.room_views import WORLDS_PER_SHARD, write_room_views
from viewshift.pipeline.scenes.stock import read_stock

LIFTED = TrainConfig(steps=4000, roughen=0.4, validations=5, validation_pairs=300)
ROOM = Schedule(steps=22_000, batch=32, learning_rate=2e-3, validations=10)
LIFTED_WORLDS, ROOM_WORLDS = 1000, 8000


def pretrain_lifted(
    folder: Path, worlds: int | None, steps: int | None, seed: int, furniture: Path | None
) -> Path:
    pairs, checkpoint = folder / "pairs", folder / "lifted.safetensors"
    write = partial(write_layout_pairs, pairs, seed, furniture=furniture)
    list(map_jobs(write, range(worlds or LIFTED_WORLDS), "worlds"))
    config = LIFTED.model_copy(update={"steps": steps or LIFTED.steps, "seed": seed})
    trainer = train_layout_model(ModelConfig(name="lifted", additions=()), config, pairs)
    trainer.write(checkpoint, folder / "curves")
    return checkpoint


def pretrain_room(
    folder: Path, worlds: int | None, steps: int | None, seed: int, furniture: Path | None
) -> Path:
    views, checkpoint = folder / "views", folder / "room.safetensors"
    # The second shard is the first for validation.
    shards = range(max((worlds or ROOM_WORLDS) // WORLDS_PER_SHARD, 2))
    stock = read_stock(furniture)
    list(map_jobs(partial(write_room_views, views, furniture, seed), shards, "shards"))
    if stock:
        (folder / PACKAGED_SHAPES.name).write_bytes(encode_shapes(stock))
    schedule = ROOM.model_copy(update={"steps": steps or ROOM.steps, "seed": seed})
    trainer = Trainer(RoomLesson(views, seed), schedule)
    trainer.fit()
    trainer.write(checkpoint, folder / "curves")
    return checkpoint
