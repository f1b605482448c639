"""The params of the model, its training and its evaluation. This imports no torch."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from viewshift.core.errors import InputError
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
Addition = Literal["plane", "overlap"]

_ATTENTION = {"model.heads", "model.blocks", "model.camera_in_attention"}
_COMPOSITION = {"model.order_net", "model.refine"}
_NOT_PAPER = _COMPOSITION | {"model.additions", "model.loss.presence", "train.objects_alone"}
_NO_OBJECTS = _NOT_PAPER | _ATTENTION | {"model.loss.mask", "model.loss.box"}
IGNORED = {
    "paper": set(),
    "lifted": _NOT_PAPER | {"model.loss.adversarial"},
    "unet": _NO_OBJECTS,
    "gvsnet": _NO_OBJECTS | {"model.loss.adversarial"},
    "layoutgan": _ATTENTION | _COMPOSITION,
    "layoutgan_olc": _ATTENTION,
}
"""The params that each built-in model has no use for, besides `model.options`."""

_FAITHFUL = {"name": "paper", "additions": []}
_ABLATIONS: dict[str, dict[str, Any]] = {
    "paper_no_plane": {"name": "paper", "additions": ["overlap"]},
    "paper_no_overlap": {"name": "paper", "additions": ["plane"]},
    "paper_faithful": _FAITHFUL,
    "paper_no_camera": _FAITHFUL | {"camera_in_attention": False},
    "paper_no_context": _FAITHFUL | {"blocks": 0},
    "paper_no_order": _FAITHFUL | {"order_net": False},
    "paper_no_refinement": _FAITHFUL | {"refine": False},
    "paper_no_adversary": _FAITHFUL | {"loss": {"adversarial": 0}},
    "paper_as_published": _FAITHFUL
    | {"loss": {"layout": 0, "presence": 0}, "search": False}
    | {"train": {"steps": 2000, "learning_rate": 1e-4, "decay": False, "objects_alone": 0}},
}
ROWS: dict[str, dict[str, Any]] = {
    "unet": {"name": "unet", "train": {"steps": 2000}},
    "layoutgan": {"name": "layoutgan"},
    "layoutgan_olc": {"name": "layoutgan_olc"},
    "gvsnet": {"name": "gvsnet", "train": {"steps": 600}},
    "paper": {"name": "paper"},
    "lifted": {"name": "lifted", "train": {"steps": 700}},
    **_ABLATIONS,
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

    name: str = "paper"
    """A built-in model, or [`package.module:Class`](own-model.md)."""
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
    additions: tuple[Addition, ...] = ("plane", "overlap")
    """What we [add](models.md#additions) to the paper's model; `[]` gives the faithful one."""
    options: dict[str, Any] = Field(default_factory=dict)
    """Free settings, for a model of your own."""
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

    steps: int = Field(5500, ge=0)
    objects_alone: float = Field(0.9, ge=0, lt=1)
    """The share of the steps that come first, [on boxes and masks alone](models.md#training)."""
    roughen: float = Field(0.0, ge=0, le=1)
    """The share of pairs given ragged edges, unknown pixels and other classes."""
    checkpoint: str | None = None
    """Weights to start from: a file, or `packaged`. With 0 steps, they are only evaluated."""
    validation_pairs: int = Field(256, ge=1)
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


class Row(Settings):
    model: ModelConfig
    train: TrainConfig
    search: bool = True


class BenchmarkConfig(Settings):
    """The [benchmark](benchmark.md)."""

    seeds: int = Field(3, ge=1, le=100)
    """Trainings of each row."""
    one_seed: tuple[str, ...] = tuple(_ABLATIONS)
    """Rows that are trained only once."""
    rates: tuple[Annotated[float, Field(gt=0)], ...] = Field((0.5, 1, 2), min_length=1)
    """Each row tries these multiples of its learning rate, for half its steps."""
    steps: int = Field(3000, ge=1)
    """Of a row that sets none of its own, before any doubling."""
    doublings: int = Field(2, ge=0, le=10)
    """How often a row's steps may be doubled, while its validation score still rises."""
    seconds: float | None = Field(None, gt=0)
    """For a quick look: every row trains once, for this long, with no search."""
    max_pairs: int | None = Field(None, ge=1)
    """Score an even spread of about this many pairs of each test set; `null` scores them all."""
    factored: str | None = "packaged"
    """Factored3D's weights, for its row: a file, `packaged`, or `null` for no such row."""
    rows: dict[Annotated[str, Field(pattern=r"^\w+$")], dict[str, Any]] = Field(ROWS, min_length=1)
    """Each row's name, and what it [changes](benchmark.md#rows) in `model` and `train`."""

    def row(self, name: str, model: ModelConfig, train: TrainConfig) -> Row:
        if name not in self.rows:
            raise InputError(f"benchmark.rows has no row named {name}")
        changes = dict(self.rows[name])
        own = {key: changes.pop(key) for key in ("train", "search") if key in changes}
        if isinstance(own.get("train"), dict) and own["train"].get("checkpoint"):
            raise InputError(
                f"benchmark.rows.{name}.train.checkpoint: every row trains from scratch"
            )
        base = {"model": model.model_dump(), "train": train.model_dump() | {"steps": self.steps}}
        return validate(Row, _merged(base, own | {"model": changes}), "benchmark", "rows", name)


def _merged(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: _merged(base.get(key), value) for key, value in changes.items()}
