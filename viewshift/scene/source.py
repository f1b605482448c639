"""What a scene is made from."""

from dataclasses import dataclass, field, replace

import numpy as np

from viewshift.core.geometry.pinhole import Intrinsics
from viewshift.core.labels.vocabulary import IDS
from viewshift.scene.scene import Scene


@dataclass(frozen=True)
class Source:
    layout: np.ndarray
    intrinsics: Intrinsics
    disparity: np.ndarray | None = None
    """A photo's inverse depth, up to a scale and a shift."""
    notes: list[str] = field(default_factory=list)
    """Choices that were made in reading it, for the user to see."""
    photo: np.ndarray | None = None
    depth: np.ndarray | None = None
    """In any unit, with 0 where it is missing."""
    scene: Scene | None = None
    """The scene, if it has been lifted already."""
    lens_is_estimated: bool = False
    in_metres: bool = False
    """Whether `depth` sets the scene's scale."""

    def with_depth(self, depth: np.ndarray, in_metres: bool) -> "Source":
        """Tools give the sky any depth at all, which must not become the median."""
        solid = np.where(self.layout == IDS["sky"], 0, depth)
        return replace(self, depth=solid, disparity=None, in_metres=in_metres)

    @classmethod
    def of_scene(cls, scene: Scene) -> "Source":
        return cls(scene.view(np.eye(4)).layout, scene.intrinsics, scene=scene)
