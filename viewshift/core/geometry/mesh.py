"""Triangle meshes. Seen from outside, a face's corners run anticlockwise."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Int

from viewshift.core.geometry.pinhole import Pose, transform


@dataclass(frozen=True)
class Mesh:
    vertices: Float[np.ndarray, "v 3"]
    faces: Int[np.ndarray, "f 3"]

    def moved(self, b_from_a: Pose) -> "Mesh":
        return Mesh(transform(self.vertices, b_from_a), self.faces)

    def scaled(self, factors: np.ndarray) -> "Mesh":
        return Mesh(self.vertices * factors, self.faces)

    def bounds(self) -> Float[np.ndarray, "2 3"]:
        return np.array([self.vertices.min(axis=0), self.vertices.max(axis=0)])

    def in_unit_box(self) -> tuple["Mesh", Float[np.ndarray, "3"]]:
        """Centred and stretched to sides of 1, and the size that it had."""
        low, high = self.bounds()
        size = np.maximum(high - low, 1e-3)
        return Mesh((self.vertices - (low + high) / 2) / size, self.faces), size

    def heights_at(self, x: float, y: float) -> Float[np.ndarray, " hits"]:
        """The z of every face that an upright line through this point meets."""
        corners = self.vertices[self.faces] - [x, y, 0]
        after, last = np.roll(corners, -1, axis=1), np.roll(corners, -2, axis=1)
        weights = after[..., 0] * last[..., 1] - after[..., 1] * last[..., 0]
        areas = weights.sum(axis=1)
        hit = (weights * areas[:, None] >= 0).all(axis=1) & (np.abs(areas) > 1e-9)
        return (weights * corners[..., 2]).sum(axis=1)[hit] / areas[hit]


NOTHING = Mesh(np.zeros((0, 3)), np.zeros((0, 3), np.int32))


def joined(meshes: Sequence[Mesh]) -> Mesh:
    meshes = [NOTHING, *meshes]
    starts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)])
    faces = [mesh.faces + start for mesh, start in zip(meshes, starts, strict=False)]
    vertices = np.concatenate([mesh.vertices for mesh in meshes])
    return Mesh(vertices, np.concatenate(faces, dtype=np.int32))


def upright_pose(place: Sequence[float] | np.ndarray, turn: float) -> Pose:
    """Turned about z by `turn` radians, then moved to `place`."""
    cos, sin, (x, y, z) = np.cos(turn), np.sin(turn), place
    return np.array([[cos, -sin, 0, x], [sin, cos, 0, y], [0, 0, 1, z], [0, 0, 0, 1]])
