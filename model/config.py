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
_OBJECT_LOSSES, _ATTENTION = {"loss.mask", "loss.box", "loss.presence"}, {"heads", "blocks"}
_ATTENTION |= {"camera_in_attention"}
IGNORED = {
    "lifted": {"order_net", "refine", "loss.adversarial", "loss.presence"},
    "unet": _ATTENTION | _OBJECT_LOSSES | {"order_net", "refine"},
    "gvsnet": _ATTENTION | _OBJECT_LOSSES | {"order_net", "refine", "loss.adversarial"},
    "layoutgan": _ATTENTION | {"order_net", "refine"},
    "layoutgan_olc": _ATTENTION,
}
"""The `model` params that each built-in model has no use for."""
ROWS: dict[str, dict[str, Any]] = {
    **{n: {"name": n} for n in ("unet", "layoutgan", "layoutgan_olc", "gvsnet", "paper", "lifted")},
    "paper_no_camera": {"name": "paper", "camera_in_attention": False},
    "paper_no_context": {"name": "paper", "blocks": 0},
    "paper_no_order": {"name": "paper", "order_net": False},
    "paper_no_refinement": {"name": "paper", "refine": False},
    "paper_no_adversary": {"name": "paper", "loss": {"adversarial": 0}},
    "paper_as_published": {"name": "paper", "loss": {"layout": 0, "presence": 0}},
}


class LossWeights(Settings):
    """Each loss is multiplied by its weight."""

    mask: float = Field(1.0, ge=0)
    """The weight of the objects' masks."""
    box: float = Field(1.0, ge=0)
    """Of their boxes."""
    adversarial: float = Field(0.1, ge=0)
    """Of the discriminator's verdict."""
    layout: float = Field(4.0, ge=0)
    """Of cross-entropy on the final layout. The paper has none."""
    presence: float = Field(1.0, ge=0)
    """Of whether each object stays in view. The paper has none; 0 also removes that output."""


class ModelConfig(Settings):
    """The layout [model](models.md)."""

    name: str = "lifted"
    """A built-in model, or [`package.module:Class`](benchmark.md#adding-a-method)."""
    heads: int = Field(4, ge=1)
    """Attention heads. They must divide the width."""
    width: int = Field(128, ge=8, le=2048, multiple_of=8)
    """The size of an object's code. Convolutions widen with it."""
    blocks: int = Field(2, ge=0, le=24)
    """View-aware attention blocks; 0 removes the object context."""
    camera_in_attention: bool = True
    """Whether the attention's queries see the camera."""
    order_net: bool = True
    """Whether composition asks OrderNet which object is in front."""
    refine: bool = True
    """Whether composition ends in the refinement blocks."""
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
    """Sized for two CPU cores. With a GPU and real data, raise the steps and the batch."""

    roughen: float = Field(0.0, ge=0, le=1)
    """The share of pairs given ragged edges, unknown pixels and other classes."""
    checkpoint: str | None = None
    """Weights to start from: a file, or `packaged`. With 0 steps, they are only evaluated."""
    validation_pairs: int = Field(128, ge=1)
    """How many pairs each validation scores."""


class OrderConfig(Settings):
    """OrderNet's pretraining."""

    steps: int = Field(250, ge=1)
    """Of 16 pairs each."""
    seed: int = Field(0, ge=0)
    """Of its weights and its data."""


class JudgeConfig(Settings):
    """The discriminator behind FID."""

    steps: int = Field(150, ge=1)
    """Of 16 layouts each."""
    seed: int = Field(0, ge=0)
    """Of its weights and its data."""


class EvaluateConfig(Settings):
    """The report."""

    max_pairs: int | None = Field(None, ge=1)
    """Score an even spread of about this many test pairs; `null` scores them all."""


class BenchmarkConfig(Settings):
    """The [benchmark](benchmark.md)."""

    seconds: float = Field(60, gt=0)
    """Every row trains for this long, on the same shards."""
    max_pairs: int | None = Field(400, ge=1)
    """Scored within the training range, and again beyond it."""
    factored: str | None = "packaged"
    """Factored3D's weights, for its row: a file, `packaged`, or `null` for no such row."""
    rows: dict[Annotated[str, Field(pattern=r"^\w+$")], dict[str, Any]] = Field(ROWS, min_length=1)
    """Each row's name, and what it changes in `model`."""

    def model_of(self, row: str, base: ModelConfig) -> ModelConfig:
        values = base.model_dump() | self.rows[row]
        if isinstance(values["loss"], dict):
            values["loss"] = base.loss.model_dump() | values["loss"]
        return validate(ModelConfig, values, "benchmark", "rows", row)
