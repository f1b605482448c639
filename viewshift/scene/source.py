"""What a scene is made from."""

from dataclasses import dataclass, field

import numpy as np

from viewshift.core.geometry.pinhole import Intrinsics


@dataclass(frozen=True)
class Source:
    layout: np.ndarray
    intrinsics: Intrinsics
    disparity: np.ndarray | None = None
    """A photo's inverse depth, up to a scale and a shift."""
    notes: list[str] = field(default_factory=list)
    """Choices that were made in reading it, for the user to see."""
    photo: np.ndarray | None = None
