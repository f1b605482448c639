"""The `pairs` params."""

from typing import Self

from pydantic import Field, model_validator

from viewshift.core.settings import Settings


class PairsConfig(Settings):
    """Which frames become pairs in the [shards](data.md#shards)."""

    min_seconds: float = Field(0.3, gt=0)
    """The least gap between a pair's frames."""
    max_seconds: float = Field(2.0, gt=0)
    """The greatest."""
    min_overlap: float = Field(0.25, ge=0, le=1)
    """The least share of each view that the other sees."""
    per_clip: int = Field(48, ge=2)
    """At most this many pairs from a clip, counting both directions."""
    order_margin: float = Field(0.07, ge=0)
    """Touching objects whose depths differ by a smaller share get no order label."""
    seed: int = Field(0, ge=0)
    """For drawing the pairs."""

    @model_validator(mode="after")
    def _gaps_in_order(self) -> Self:
        if self.min_seconds > self.max_seconds:
            raise ValueError("min_seconds is above max_seconds")
        return self
