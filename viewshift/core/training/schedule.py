"""How long and how fast a network is trained. This imports no torch."""

from pydantic import Field, field_validator

from viewshift.core.settings import Settings

WARM_UP, DECAY_FROM = 0.03, 0.4


class Schedule(Settings):
    """What the trainer needs, for any network."""

    steps: int = Field(700, ge=0)
    """The length of training."""
    seconds: float | None = Field(None, gt=0)
    """Train for this long, in place of a number of steps. Such a run is not repeatable."""
    batch: int = Field(8, ge=2)
    """Over all training processes together."""
    learning_rate: float = Field(4e-3, gt=0)
    """Adam's, at its peak."""
    betas: tuple[float, float] = (0.9, 0.99)
    """Adam's."""
    decay: bool = True
    """Warm the learning rate up, then lower it to zero."""
    validations: int = Field(4, ge=1)
    """How many times the weights are scored; the best are kept."""
    seed: int = Field(0, ge=0)
    """Of the starting weights, and of the order of the data."""

    @field_validator("betas")
    @classmethod
    def _are_shares(cls, betas: tuple[float, float]) -> tuple[float, float]:
        if not all(0 <= beta < 1 for beta in betas):
            raise ValueError("each must be at least 0 and below 1")
        return betas

    def rate_at(self, done: float) -> float:
        """`done` runs from 0 to 1."""
        share = min(0.05 + done / WARM_UP, 1, (1 - done) / (1 - DECAY_FROM)) if self.decay else 1
        return self.learning_rate * share
