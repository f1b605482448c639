"""The `data` params."""

from typing import Self

from pydantic import Field, model_validator

from viewshift.core.settings import Settings

GENERATED = "rooms"


class DataConfig(Settings):
    """The footage, and its splits."""

    source: str = Field(GENERATED, min_length=1)
    """`rooms` for generated tours, a [folder of footage](data.md#footage), or one video."""
    size: int = Field(128, ge=32, le=1024, multiple_of=32)
    """The side of the square layouts; a multiple of 32."""
    frame_rate: float = Field(3.0, gt=0, le=1000)
    """Frames a second, for footage that has no times."""
    max_frame_rate: float = Field(6.0, gt=0)
    """Denser footage is thinned to this rate."""
    carry: float = Field(0.13, ge=0, le=0.5)
    """How far the picture may move, in widths, from a [key frame](pipeline.md#key-frames). With 0,
    the networks see every frame, as they always do in generated tours."""
    solve: bool = True
    """Whether to [solve the cameras](data.md#a-plain-video) of footage that has none."""
    val_share: float = Field(0.1, ge=0, lt=1)
    """Of the videos, where the source gives no such split."""
    test_share: float = Field(0.1, ge=0, lt=1)
    """Likewise."""
    val_clips: tuple[str, ...] = ()
    """Clips that form the split, with the rest of their videos, in place of a share."""
    test_clips: tuple[str, ...] = ()
    """Likewise."""
    pair_list: str | None = None
    """A [public list](data.md#public-pair-lists): the test split is then exactly its pairs."""

    @model_validator(mode="after")
    def _leave_some_for_training(self) -> Self:
        if self.val_share + self.test_share >= 1:
            raise ValueError("val_share and test_share leave nothing to train on")
        return self
