"""What every layout model provides. Subclass `LayoutModel` to join the benchmark."""

from dataclasses import dataclass

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from viewshift.model.batch import Query, Target
from viewshift.model.config import ModelConfig


@dataclass
class SoftLayout:
    """Shares of each pixel over a few channels, each of one class: never 150 full-size maps."""

    shares: Float[Tensor, "b k h w"]
    classes: Int[Tensor, "b k"]


@dataclass
class Losses:
    terms: dict[str, Tensor]
    """Named and already weighted. The trainer minimises their sum."""
    layout: SoftLayout | None = None
    """Give this to be trained against the discriminator as well."""


class LayoutModel(nn.Module):
    accepts_depth = False
    """Whether `predict` makes use of the source's depth. Such a model is scored both ways."""
    takes_any_size = False
    """Whether `predict` takes larger squares than it was trained on."""
    added_later: tuple[str, ...] = ()
    """Prefixes of weights that older checkpoints lack, and that change nothing at zero."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config = config

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def losses(self, query: Query, target: Target) -> Losses:
        raise NotImplementedError

    def predict(self, query: Query) -> Int[Tensor, "b h w"]:
        """Class ids in the target view."""
        raise NotImplementedError

    def predict_objects(self, query: Query) -> tuple[Tensor, Int[Tensor, "b h w"] | None]:
        """Class ids, and the query's instance ids if the model can follow them."""
        return self.predict(query), None
