"""The `clean` and `track` params."""

from pydantic import Field

from viewshift.core.settings import Settings


class CleanConfig(Settings):
    """[Label fusion](pipeline.md#label-fusion), and cleanup."""

    min_area: float = Field(0.0015, ge=0, le=0.1)
    """Specks and holes under this share of the frame take the class around them."""
    fuse_seconds: float = Field(3.0, ge=0, le=10)
    """Frames this near in time vote on each frame's labels; 0 turns that off."""


class TrackConfig(Settings):
    """[Tracking](pipeline.md#tracking)."""

    camera: bool = True
    """Move tracks by the known camera before matching; false is plain SORT, class by class."""
    min_match: float = Field(0.15, gt=0, le=1)
    """The least likeness, from 0 to 1, between a track and the object it takes."""
    patience: int = Field(10, ge=0)
    """Frames that a track survives while it should be in view and is not found."""
