"""The `run` params."""

from typing import Literal, Self

from pydantic import Field

from viewshift.core.settings import Settings


class RunConfig(Settings):
    """Where and how work runs. Of these, only `run.precision` reruns anything."""

    workers: int | None = Field(None, ge=1)
    """Local processes that annotate clips or load batches; `null` picks by the cores and GPUs."""
    cluster: str | None = Field(None, min_length=1)
    """A Dask scheduler's address, or its `.json` scheduler file. See [scale](scale.md)."""
    devices: int = Field(1, ge=1)
    """Training processes on each node: one for each GPU."""
    nodes: int = Field(1, ge=1)
    """Machines that train together."""
    precision: Literal["auto", "fp32"] = "auto"
    """`auto` uses bfloat16 where the hardware is fast at it; `fp32` never does."""

    def on_one_device(self) -> Self:
        """For fits that are too short to gain from more."""
        return self.model_copy(update={"devices": 1, "nodes": 1})
