"""The `factored` params. This imports no torch."""

from pydantic import Field

from viewshift.core.training.schedule import Schedule


class FactoredConfig(Schedule):
    """[Factored scenes](factored.md)."""

    steps: int = Field(4000, ge=1)
    learning_rate: float = Field(2e-3, gt=0)
    homes: int = Field(800, ge=3, le=10_000_000)
    """Generated homes, of eight pictures each."""
    data: str = "data/homes"
    """The folder of `train/`, `val/` and `test/` tables."""
    width: int = Field(16, ge=8, le=64, multiple_of=8)
    """The ResNets' first stage. At 64 they are ResNet-18 itself, and start from ImageNet."""
