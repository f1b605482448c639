"""Move a shape's box until, drawn, it matches an object's pixels.

A box is seven numbers: its centre, its size, and its turn about z.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from viewshift.core.geometry.mesh import Mesh
from viewshift.core.geometry.raster import fill_triangles

OUTLINE, RELIEF, THROUGH_WALL = 32.0, 0.15, 25.0
"""Costs are in the units of a log likelihood."""


class Target(NamedTuple):
    """A small window of the source around one object."""

    pixels_from_scene: np.ndarray
    own: np.ndarray
    """The object's share of each pixel."""
    depth: np.ndarray
    """What the evidence expects of the object."""
    free_to: np.ndarray
    """The depth of whatever else shows in a pixel. Behind that, the object may go on."""
    doubt: float
    walls: np.ndarray
    """The distance to the wall at each bearing, from behind."""


class Prior(NamedTuple):
    box: np.ndarray
    spread: np.ndarray
    """Of the centre in metres, of the size as a log, and of the turn."""


def arrays_of(mesh: Mesh) -> tuple[np.ndarray, np.ndarray]:
    """In the one form that the kernels are compiled for."""
    return np.ascontiguousarray(mesh.vertices, float), np.ascontiguousarray(mesh.faces, np.int32)


def depth_in(target: Target, mesh: Mesh, box: np.ndarray | None = None) -> np.ndarray:
    """The mesh's depth in the window; with no box, where it is."""
    box = np.array([0, 0, 0, 1, 1, 1, 0.0]) if box is None else box
    return _drawn(*arrays_of(mesh), box, target)


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _prior_cost(box: np.ndarray, prior: Prior, walls: np.ndarray) -> float:
    cost = 0.0
    for i in range(7):
        gap = np.log(box[i] / prior.box[i]) if 3 <= i < 6 else box[i] - prior.box[i]
        cost += np.sqrt(1 + 2 * (gap / prior.spread[i]) ** 2) - 1
    cos, sin = np.cos(box[6]), np.sin(box[6])
    for across in (-box[3] / 2, box[3] / 2):
        for along in (-box[4] / 2, box[4] / 2):
            x, y = box[0] + cos * across - sin * along, box[1] + sin * across + cos * along
            wall = walls[int((np.arctan2(y, x) / (2 * np.pi) + 0.5) * len(walls)) % len(walls)]
            cost += THROUGH_WALL * min(max(np.hypot(x, y) / wall - 1.02, 0), 0.15)
    return cost


@njit(nogil=True, cache=True, error_model="numpy")
def _drawn(vertices: np.ndarray, faces: np.ndarray, box: np.ndarray, target: Target) -> np.ndarray:
    cos, sin, m = np.cos(box[6]), np.sin(box[6]), target.pixels_from_scene
    points = np.empty_like(vertices)
    for v in range(len(vertices)):
        across, along = vertices[v, 0] * box[3], vertices[v, 1] * box[4]
        x, y = box[0] + cos * across - sin * along, box[1] + sin * across + cos * along
        z = box[2] + vertices[v, 2] * box[5]
        for axis in range(3):
            points[v, axis] = m[axis, 0] * x + m[axis, 1] * y + m[axis, 2] * z + m[axis, 3]
    ids, depth = np.empty(target.own.shape, np.int32), np.full(target.own.shape, np.inf, np.float32)
    same, none = np.zeros(len(faces), np.int32), np.zeros((0, 0), np.uint16)
    no_frames = np.zeros((0, 3, 4))
    fill_triangles(ids, depth, points, faces, same, False, none, depth, no_frames, np.zeros(0))
    return depth


@njit(nogil=True, cache=True, error_model="numpy")
def _match_cost(depth: np.ndarray, target: Target) -> float:
    area = wrong = covered = total = squares = 0.0
    for row in range(depth.shape[0]):
        for column in range(depth.shape[1]):
            own, z = target.own[row, column], depth[row, column]
            area += own
            if z == np.inf:
                wrong += own
                continue
            wrong += (1 - own) * min(max((target.free_to[row, column] / z - 1.02) * 7, 0), 1)
            if own > 0.5:
                expected = target.depth[row, column]
                error = min(max(2 * (z - expected) / (z + expected), -0.5), 0.5)
                covered, total, squares = covered + 1, total + error, squares + error**2
    mean = total / max(covered, 1)
    uneven = max(squares / max(covered, 1) - mean**2, 0)
    return (
        OUTLINE * wrong / (area + wrong / 2 + 1e-6)
        + np.sqrt(1 + 2 * (mean / target.doubt) ** 2)
        + RELIEF * np.sqrt(1 + 2 * uneven / (target.doubt / 2) ** 2)
    )


@njit(nogil=True, cache=True, error_model="numpy")
def descend(
    vertices: np.ndarray,
    faces: np.ndarray,
    box: np.ndarray,
    moves: np.ndarray,
    target: Target,
    prior: Prior,
    rounds: int,
) -> float:
    """Try each move in turn: one that helps is made and grows, one that does not is reversed and
    shrinks. `box` and `moves` change in place, so a later call goes on. Returns the cost."""
    best = _prior_cost(box, prior, target.walls)
    best += _match_cost(_drawn(vertices, faces, box, target), target)
    for _ in range(rounds):
        for move in moves:
            tried = box + move
            cost = _prior_cost(tried, prior, target.walls) if tried[3:6].min() > 0.004 else np.inf
            if cost < best:
                cost += _match_cost(_drawn(vertices, faces, tried, target), target)
            if cost < best:
                box[:], best = tried, cost
                move *= 1.4
            else:
                move *= -0.75
    return best
