"""The `topview` params. This imports no torch."""

from pydantic import Field

from viewshift.core.training.schedule import Schedule


class TopViewConfig(Schedule):
    steps: int = Field(1500, ge=1)
    """Of pretraining, on generated roads."""
    roads: int = Field(2000, ge=60, le=10_000_000)
    width: int = Field(96, ge=16, le=1024, multiple_of=8)
    source: str | None = None
    """KITTI data to fine-tune and score on; empty scores on generated roads."""
    folds: int = Field(5, ge=2)
    test_list: str | None = None
    """A file that names the test grids, in place of folds."""
    tuning_steps: int = Field(200, ge=1)
    tuning_rate: float = Field(1e-3, gt=0)
    encoder: str = "resnet18.a1_in1k"
    """The image baseline's timm encoder; pretrained if it has a tag."""
