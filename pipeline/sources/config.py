"""The `data` params."""

from typing import Self

from pydantic import Field, model_validator

from viewshift.core.settings import Settings

GENERATED = "rooms"


class DataConfig(Settings):
    source: str = Field(GENERATED, min_length=1)
    """`rooms` for generated tours, a folder of footage, or one video."""
    size: int = Field(128, ge=32, le=1024, multiple_of=32)
    """Layouts are this many pixels square."""
    frame_rate: float = Field(3.0, gt=0, le=1000)
    """Frames a second, for footage that has no times."""
    max_frame_rate: float = Field(6.0, gt=0)
    """Denser footage is thinned to this rate."""
    val_share: float = Field(0.1, ge=0, lt=1)
    test_share: float = Field(0.1, ge=0, lt=1)
    val_clips: tuple[str, ...] = ()
    """Clips that form the split, with the rest of their videos, in place of a share."""
    test_clips: tuple[str, ...] = ()
    pair_list: str | None = None
    """Flash3D's or pixelSplat's list: the test split is then exactly its pairs."""

    @model_validator(mode="after")
    def _leave_some_for_training(self) -> Self:
        if self.val_share + self.test_share >= 1:
            raise ValueError("val_share and test_share leave nothing to train on")
        return self
