"""Moves from the source's camera, as `target_from_source` poses."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from viewshift.core.geometry.pinhole import Pose, invert, make_pose, transform
from viewshift.scene.checks import numbers
from viewshift.scene.scene import Scene

MOVES = ("right", "up", "forward", "yaw", "pitch", "roll", "orbit")
DISTANCES = MOVES[:3]


def move(
    right: float = 0,
    up: float = 0,
    forward: float = 0,
    yaw: float = 0,
    pitch: float = 0,
    roll: float = 0,
    orbit: float = 0,
) -> Pose:
    """Distances are in median depths. Angles are degrees: yaw right, pitch up, roll clockwise.

    `orbit` swings the camera to the right, around the point one median depth ahead of the source.
    """
    values = numbers([[right, up, forward, yaw, pitch, roll, orbit]], "a move")
    return Rig().poses(Rig().track(values))[0]


@dataclass(frozen=True)
class Track:
    """A row for each keyframe, or for each view. Points are in the rig's frame."""

    moves: np.ndarray
    """In the order of MOVES."""
    pivots: np.ndarray
    """What `orbit` swings around."""
    targets: np.ndarray
    gaze: np.ndarray
    """How far the camera has turned towards its target, from 0 to 1."""

    def places(self) -> np.ndarray:
        swing = Rotation.from_euler("Y", -self.moves[:, 6:], degrees=True)
        return self.pivots + swing.apply(self.moves[:, :3] * [1, -1, 1] - self.pivots)


@dataclass(frozen=True)
class Rig:
    """The source camera's axes; with a scene, they are levelled, so a walk keeps its height."""

    scene: Scene | None = None

    @property
    def tilt(self) -> np.ndarray:
        """The source's pitch and roll."""
        x, y, z = (0, -1, 0) if self.scene is None else self.scene.up
        return np.degrees([np.arcsin(np.clip(z, -1, 1)), np.arctan2(-x, -y)])

    @property
    def rig_from_source(self) -> Pose:
        return make_pose(
            Rotation.from_euler("XZ", self.tilt, degrees=True).as_matrix(), np.zeros(3)
        )

    def from_scene(self, points: np.ndarray) -> np.ndarray:
        assert self.scene is not None
        in_source = transform(points, self.scene.sight.camera_from_scene) / self.scene.unit
        return transform(in_source, self.rig_from_source)

    def track(self, moves: np.ndarray) -> Track:
        """With the usual pivot, and looking at nothing."""
        ahead = np.tile(self.rig_from_source[:3, 2], (len(moves), 1))
        return Track(moves.astype(float), ahead, ahead.copy(), np.zeros(len(moves)))

    def moves(self, poses: np.ndarray) -> np.ndarray:
        """The first six of MOVES that give each pose."""
        placed = self.rig_from_source @ invert(poses)
        angles = Rotation.from_matrix(placed[:, :3, :3]).as_euler("YXZ", degrees=True)
        angles[:, 0] = np.unwrap(angles[:, 0], period=360)
        return np.hstack([placed[:, :3, 3] * [1, -1, 1], angles - [0, *self.tilt]])

    def poses(self, track: Track) -> np.ndarray:
        places, (yaw, pitch, roll, orbit) = track.places(), track.moves[:, 3:].T
        x, y, z = (track.targets - places).T
        # Past half a turn, a camera that follows its target must not whip round the other way.
        aim = np.unwrap((np.degrees(np.arctan2(x, z)) + orbit + 180) % 360 - 180, period=360)
        rise = np.degrees(np.arctan2(-y, np.hypot(x, z))) - self.tilt[0]
        angles = [
            yaw - orbit + track.gaze * aim,
            pitch + self.tilt[0] + track.gaze * rise,
            roll + self.tilt[1],
        ]
        turns = Rotation.from_euler("YXZ", np.column_stack(angles), degrees=True).as_matrix()
        return invert(np.array([*map(make_pose, turns, places)])) @ self.rig_from_source
