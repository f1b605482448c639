"""What a camera sees of a scene."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from viewshift.core.geometry.pinhole import Intrinsics, Pose
from viewshift.scene.framing import Frame


@dataclass(frozen=True)
class Origin:
    """The source, and where each object was in it: what carries a photo along."""

    layout: np.ndarray
    instances: np.ndarray
    intrinsics: Intrinsics
    undo: np.ndarray
    """For each id, the 4x4 matrix in the source camera's frame that undoes its edits."""
    in_place: np.ndarray
    """For each id, whether it is still where the source shows it."""
    corners: dict[int, np.ndarray]
    """Of each object's box, in the source camera's frame."""


@dataclass(frozen=True)
class View:
    layout: np.ndarray
    instances: np.ndarray
    """The same ids in every view of a scene; 0 on unknown pixels."""
    depth: np.ndarray
    """In units of the source's median depth."""
    invented: np.ndarray
    """True where the source does not show what is drawn."""
    shade: np.ndarray
    """How much light each pixel's face catches, from 0 to 255."""
    pose: Pose
    intrinsics: Intrinsics
    origin: Origin | None = None
    lacks: tuple[str, ...] = ()
    """The maps that the model cannot give. They hold zeros, and are not written."""


@dataclass(frozen=True)
class Views:
    """Each map is N x H x W, and means what it does in a `View`."""

    layouts: np.ndarray
    instances: np.ndarray
    depth: np.ndarray
    invented: np.ndarray
    shade: np.ndarray = field(repr=False)
    poses: np.ndarray
    intrinsics: Intrinsics
    origin: Origin | None = field(default=None, repr=False)
    lacks: tuple[str, ...] = ()

    @classmethod
    def of(cls, views: Iterable[View], poses: np.ndarray, frame: Frame) -> "Views":
        kinds = (np.uint8, np.uint16, np.float32, bool, np.uint8)
        maps = [np.empty((len(poses), *frame.shape), kind) for kind in kinds]
        stacked = cls(maps[0], maps[1], maps[2], maps[3], maps[4], poses, frame.intrinsics)
        for index, view in enumerate(views):
            own = (view.layout, view.instances, view.depth, view.invented, view.shade)
            for stack, one in zip(maps, own, strict=True):
                stack[index] = one
            stacked = replace(stacked, origin=view.origin, lacks=view.lacks)
        return stacked

    def __iter__(self) -> Iterator[View]:
        stacks = (self.layouts, self.instances, self.depth, self.invented, self.shade, self.poses)
        for layout, instances, depth, invented, shade, pose in zip(*stacks, strict=True):
            shared = (self.intrinsics, self.origin, self.lacks)
            yield View(layout, instances, depth, invented, shade, pose, *shared)
