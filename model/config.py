"""The params of the model, its training and its evaluation. This imports no torch."""

import re
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from viewshift.core.settings import Settings, validate
from viewshift.core.training.schedule import Schedule

PACKAGED = Path(__file__).parent / "weights" / "lifted.safetensors"
BUILT_IN = {
    "lifted": "viewshift.model.lifted.model:LiftedModel",
    "paper": "viewshift.model.paper.model:PaperModel",
    "unet": "viewshift.model.baselines.unet:UNet",
    "layoutgan": "viewshift.model.baselines.layoutgan:LayoutGan",
    "layoutgan_olc": "viewshift.model.baselines.layoutgan:LayoutGanWithComposition",
    "gvsnet": "viewshift.model.baselines.gvsnet:GvsNet",
}


class LossWeights(Settings):
    mask: float = Field(1.0, ge=0)
    box: float = Field(1.0, ge=0)
    adversarial: float = Field(0.1, ge=0)
    layout: float = Field(4.0, ge=0)
    """Cross-entropy on the final layout. The paper has none."""
    presence: float = Field(1.0, ge=0)
    """Whether each object stays in view. The paper has none; 0 also removes that output."""


class ModelConfig(Settings):
    name: str = "lifted"
    """A built-in model, or `package.module:Class`."""
    heads: int = Field(4, ge=1)
    width: int = Field(128, ge=8, le=2048, multiple_of=8)
    """The size of an object's code. Convolutions widen with it."""
    blocks: int = Field(2, ge=0, le=24)
    """View-aware attention blocks; 0 removes the object context."""
    camera_in_attention: bool = True
    order_net: bool = True
    refine: bool = True
    loss: LossWeights = LossWeights()

    @field_validator("name")
    @classmethod
    def _is_known(cls, name: str) -> str:
        if name not in BUILT_IN and not re.fullmatch(r"\w+(\.\w+)*:\w+", name):
            raise ValueError(f"{name} is not one of {', '.join(BUILT_IN)}, or package.module:Class")
        return name

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"model.heads={self.heads} must divide model.width={self.width}")
        return self


class TrainConfig(Schedule):
    roughen: float = Field(0.0, ge=0, le=1)
    """The share of pairs given ragged edges, unknown pixels and other classes."""
    checkpoint: str | None = None
    """Weights to start from: a file, or `packaged`."""
    validation_pairs: int = Field(128, ge=1)


class OrderConfig(Settings):
    steps: int = Field(250, ge=1)
    seed: int = Field(0, ge=0)


class JudgeConfig(Settings):
    steps: int = Field(150, ge=1)
    seed: int = Field(0, ge=0)


class EvaluateConfig(Settings):
    max_pairs: int | None = Field(None, ge=1)
    """Score an even spread of about this many test pairs; empty scores them all."""


class BenchmarkConfig(Settings):
    seconds: float = Field(60, gt=0)
    """Every row trains for this long, on the same shards."""
    max_pairs: int | None = Field(400, ge=1)
    """Scored within the training range, and again beyond it."""
    factored: str | None = "packaged"
    """Factored3D's weights, for its row: a file, `packaged`, or empty for no such row."""
    rows: dict[Annotated[str, Field(pattern=r"^\w+$")], dict[str, Any]] = Field(min_length=1)
    """Each row's name, and what it changes in `model`."""

    def model_of(self, row: str, base: ModelConfig) -> ModelConfig:
        values = base.model_dump() | self.rows[row]
        if isinstance(values["loss"], dict):
            values["loss"] = base.loss.model_dump() | values["loss"]
        return validate(ModelConfig, values, "benchmark", "rows", row)
