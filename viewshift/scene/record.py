"""What a scene is made of.

Its frame is in metres, with z up from the floor, the source's camera above the origin, and x along
the walls that run most nearly the way that it looks.
"""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from viewshift.core.geometry.mesh import Mesh, upright_pose
from viewshift.core.geometry.pinhole import Intrinsics, Pose, invert, transform
from viewshift.core.labels.kinds import Support
from viewshift.core.labels.vocabulary import NAMES

RoomKind = Literal["bathroom", "bedroom", "kitchen", "living", "study", "dining", "outdoors"]
MAX_ID = 65535
_CORNERS = np.array(list(np.ndindex(2, 2, 2))) - 0.5


@dataclass(frozen=True, eq=False)
class SceneObject:
    id: int
    class_id: int
    centre: np.ndarray
    size: np.ndarray
    """Its width, its depth from back to front, and its height."""
    heading: float
    """The way that its front faces, in degrees anticlockwise from x."""
    mesh: Mesh = field(repr=False)
    support: Support
    """What it stands on or hangs from. Outdoors the floor is the ground."""
    carrier: int | None = None
    """The id of the object that supports it."""
    source: Literal["seen", "invented", "added"] = "seen"
    reach: float = field(default=0, repr=False)
    """How deep a cut into its mesh is closed: see `raster.Stencil`."""
    undo: Pose = field(default_factory=lambda: np.eye(4), repr=False)
    """Takes it back to where it was before any edit."""

    @property
    def name(self) -> str:
        return NAMES[self.class_id]

    @property
    def scene_from_box(self) -> Pose:
        return upright_pose(self.centre, np.radians(self.heading - 90))

    def corners(self) -> np.ndarray:
        return transform(_CORNERS * self.size, self.scene_from_box)

    def moved(self, pivot: np.ndarray, shift: np.ndarray, scale: float = 1) -> "SceneObject":
        """Scaled about `pivot`, then shifted."""
        change = np.diag([scale, scale, scale, 1.0])
        change[:3, 3] = pivot * (1 - scale) + shift
        return replace(
            self,
            centre=transform(self.centre, change),
            size=self.size * scale,
            mesh=self.mesh.moved(change),
            reach=self.reach * scale,
            undo=self.undo @ invert(change),
        )


def heading_of(turn: float) -> float:
    """Of a box whose front faced y before it was turned by so many radians."""
    return float((np.degrees(turn) + 90) % 360)


@dataclass(frozen=True, eq=False)
class Surface:
    """A part of the shell. Where the source shows the shell, it takes the source's ids."""

    id: int
    class_id: int
    mesh: Mesh
    role: Literal["face", "bulge", "beyond"] = "face"
    """A face shows from inside only, so a camera that backs through a wall still sees the room.
    A bulge stands out from the faces, as a lintel does. The rest is for cameras outside."""


@dataclass(frozen=True, eq=False)
class Sight:
    """The source as the scene explains it. Nothing is drawn where it saw empty space."""

    layout: np.ndarray
    """As it was given."""
    ids: np.ndarray
    depth: np.ndarray
    """In metres."""
    intrinsics: Intrinsics
    camera_from_scene: Pose
    unit: float
    """The median depth in metres, which is the unit of poses and of views."""

    @property
    def height(self) -> float:
        return float(invert(self.camera_from_scene)[2, 3])

    def camera(self, pose: Pose) -> Pose:
        """`camera_from_scene` after a move from the source."""
        in_metres = pose.copy()
        in_metres[:3, 3] *= self.unit
        return in_metres @ self.camera_from_scene
