"""What a scene is made of.

Its frame is in metres, with z up from the floor, the source's camera above the origin, and x along
the walls that run most nearly the way that it looks.
"""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import shapely

from viewshift.core.geometry.mesh import Mesh, upright_pose
from viewshift.core.geometry.pinhole import Intrinsics, Pose, invert, pixel_centres, rays, transform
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

    @property
    def bottom(self) -> float:
        return float(self.centre[2] - self.size[2] / 2)

    @property
    def top(self) -> float:
        return float(self.centre[2] + self.size[2] / 2)

    def footprint(self) -> shapely.Polygon:
        return shapely.Polygon(self.corners()[[0, 4, 6, 2], :2])

    def moved(
        self,
        pivot: np.ndarray,
        shift: np.ndarray,
        scale: float | np.ndarray = 1,
        degrees: float = 0,
    ) -> "SceneObject":
        """Scaled along its own axes and turned, both about `pivot`, then shifted."""
        turn, scales = np.radians(self.heading - 90), np.ones(3) * scale
        change = upright_pose(pivot + shift, turn + np.radians(degrees)) @ np.diag([*scales, 1])
        change = change @ invert(upright_pose(pivot, turn))
        return replace(
            self,
            centre=transform(self.centre, change),
            size=self.size * scales,
            heading=(self.heading + degrees) % 360,
            mesh=self.mesh.moved(change),
            reach=self.reach * scales.min(),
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

    def wedge(self) -> shapely.Polygon:
        """The floor that lies within its field of view, from above."""
        rim = rays(pixel_centres(2, 2).round(), self.intrinsics).reshape(-1, 3)
        return shapely.MultiPoint(
            [[0, 0], *(100 * rim @ self.camera_from_scene[:3, :2])]
        ).convex_hull

    def place(self, poses: np.ndarray) -> np.ndarray:
        """Where the camera is after each of these moves."""
        return transform(
            np.linalg.inv(poses)[..., :3, 3] * self.unit, invert(self.camera_from_scene)
        )

    def camera(self, pose: Pose) -> Pose:
        """`camera_from_scene` after a move from the source."""
        in_metres = pose.copy()
        in_metres[:3, 3] *= self.unit
        return in_metres @ self.camera_from_scene
