"""What the trainer is told about a network and its data."""

from collections.abc import Iterator
from pathlib import Path
from typing import Generic, TypeVar

from torch import Tensor, nn

from viewshift.core.training.stream import Share

Batch = TypeVar("Batch")


class Lesson(Generic[Batch]):
    model: nn.Module
    adversary: nn.Module | None = None
    weight_decay = 0.0
    mixed_on_cpu = True
    """Whether bfloat16 speeds it up on a CPU that has instructions for it."""

    def rate_shares(self) -> dict[float, list[nn.Parameter]]:
        """The model's weights, by the share of the learning rate that they get."""
        return {1.0: [*self.model.parameters()]}

    def batches(self, share: Share) -> Iterator[Batch]:
        """Endless, and the same for the same share. It may run in a worker process, on the CPU."""
        raise NotImplementedError

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """Named and already weighted. The trainer minimises their sum."""
        raise NotImplementedError

    def adversary_losses(self) -> dict[str, Tensor]:
        """On what the last call of `losses` made; empty to leave the adversary alone."""
        return {}

    def validate(self) -> dict[str, float]:
        """The weights with the highest first score are kept; with no scores, the last."""
        return {}

    def save(self, path: Path, step: int) -> None:
        raise NotImplementedError
