"""How the packaged weights are made: from generated worlds alone."""

from functools import partial
from pathlib import Path

from viewshift.core.errors import InputError
from viewshift.core.runtime.parallel import map_jobs
from viewshift.model.config import ModelConfig, TrainConfig
from viewshift.model.training.phases import train_layout_model
from viewshift.pipeline.scenes.layout_pairs import write_layout_pairs

RECIPE = TrainConfig(roughen=0.4, validations=5, validation_pairs=300)


def pretrain(folder: Path, worlds: int, steps: int, seed: int) -> Path:
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty; choose a new folder")
    pairs, checkpoint = folder / "pairs", folder / "lifted.safetensors"
    list(map_jobs(partial(write_layout_pairs, pairs, seed), range(worlds), "worlds"))
    config = RECIPE.model_copy(update={"steps": steps, "seed": seed})
    trainer = train_layout_model(ModelConfig(name="lifted", additions=()), config, pairs)
    trainer.write(checkpoint, folder / "curves")
    return checkpoint
