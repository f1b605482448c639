"""How long and how fast a network is trained. This imports no torch."""

from pydantic import Field, field_validator

from viewshift.core.settings import Settings


class Schedule(Settings):
    """What the trainer needs, for any network."""

    steps: int = Field(700, ge=0)
    seconds: float | None = Field(None, gt=0)
    """Train for this long, in place of a number of steps. Such a run is not repeatable."""
    batch: int = Field(8, ge=2)
    """Over all training processes together."""
    learning_rate: float = Field(4e-3, gt=0)
    betas: tuple[float, float] = (0.9, 0.99)
    decay: bool = True
    """Warm the learning rate up, then lower it to zero."""
    validations: int = Field(4, ge=1)
    seed: int = Field(0, ge=0)

    @field_validator("betas")
    @classmethod
    def _are_shares(cls, betas: tuple[float, float]) -> tuple[float, float]:
        if not all(0 <= beta < 1 for beta in betas):
            raise ValueError("each must be at least 0 and below 1")
        return betas
