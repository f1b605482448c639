"""The `scenes` params."""

from pydantic import Field

from viewshift.core.settings import Settings


class ScenesConfig(Settings):
    """The generated footage, for `data.source=rooms`."""

    seed: int = Field(0, ge=0)
    """Of the properties and of the tours."""
    clips: int = Field(150, ge=1, le=1_000_000)
    """Tours, each of its own property."""
    frames: int = Field(13, ge=2, le=1000)
    """Frames in a tour."""
    frame_rate: float = Field(3.0, gt=0, le=120)
    """Frames a second."""
    stills: int = Field(1200, ge=20, le=1_000_000)
    """Views of other properties, on which the segmenter and the depth net are fitted."""
    width: int = Field(256, ge=32, le=4096)
    """The frames' width."""
    height: int = Field(144, ge=32, le=4096)
    """Their height."""
    outdoor_share: float = Field(0.1, ge=0, le=1)
    """The share of properties seen from the street."""
    wide_share: float = Field(0.3, ge=0, le=1)
    """The share of tours that move faster, through a wider lens, than RealEstate10K's."""
    furniture: str | None = None
    """A folder with a subfolder of [meshes](data.md#furniture) for each class."""
