"""The `topview` params. This imports no torch."""

from pydantic import Field

from viewshift.core.training.schedule import Schedule


class TopViewConfig(Schedule):
    """The [top view](topview.md) of a street."""

    steps: int = Field(1500, ge=1)
    """Of pretraining, on generated roads."""
    roads: int = Field(2000, ge=60, le=10_000_000)
    """Generated roads to pretrain on."""
    width: int = Field(96, ge=16, le=1024, multiple_of=8)
    """The model's size."""
    source: str | None = None
    """KITTI data to fine-tune and score on; `null` scores on generated roads."""
    folds: int = Field(5, ge=2)
    """For cross-validation, by drive or by place."""
    test_list: str | None = None
    """A file that names the test grids, in place of folds."""
    tuning_steps: int = Field(200, ge=1)
    """Of fine-tuning, in each fold."""
    tuning_rate: float = Field(1e-3, gt=0)
    """Its learning rate."""
    encoder: str = "resnet18.a1_in1k"
    """The image baseline's timm encoder; pretrained if it has a tag."""
