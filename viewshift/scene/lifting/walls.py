"""Upright walls all around the camera, from where they meet the floor and the ceiling.

A wall is a direction and a distance. Each degree of bearing takes one, and the cheapest chain of
them, with a price on every corner, is the room. Beyond the frame the network's ring is all that
is known, so there the chain closes as simply as it can.
"""

from itertools import groupby

import numpy as np
import shapely
from numba import njit
from shapely import Polygon

from viewshift.core.geometry.pinhole import pixel_centres
from viewshift.core.io.images import stretch_nearest
from viewshift.core.labels.kinds import IS_FLAT, IS_GROUND, IS_SHELL, among
from viewshift.core.labels.vocabulary import IDS
from viewshift.scene.lifting.evidence import Evidence

COLUMNS, LEVELS, STEP, NEAREST = 360, 280, 0.015, 0.4
"""Level n is at NEAREST * exp(STEP * n) metres."""
SIDE = 240
NETWORK, MEASURED, UNSEEN, THINGS = 0.3, 0.6, 0.02, 0.3
"""The weight of each kind of evidence. A cost of 1 is one radian of a column wrongly labelled."""
CORNER, JUMP, SLANT = 0.25, 0.7, 0.012
THICKNESS = 0.12
USUAL_REACH, MOST_BEHIND = 4.0, 3.0
NARROW_FOCALS, LEAST_BEHIND = (0.79, 0.85), (1.3, 2.8)
"""Through a lens narrower than 65°, a wall close behind would be all that a turn shows."""
BROAD_CEILING = (0.12, 0.24)
"""Shares of the view, from where it starts to count to where it does in full."""
_BEARINGS = (np.arange(COLUMNS) + 0.5) * 2 * np.pi / COLUMNS - np.pi
_NORMALS = np.arange(8) * np.pi / 4
_GAPS = STEP * np.abs(np.arange(LEVELS) - np.c_[:LEVELS])
_ON_WALLS = (IS_FLAT & ~among("rug, door")) | among("wall")

Wall = tuple[np.ndarray, float]
"""Its outward normal, and its distance along that."""


def fit_walls(layout: np.ndarray, evidence: Evidence) -> tuple[Polygon, float]:
    """The floor's outline and the ceiling's height."""
    fine = stretch_nearest(layout, SIDE, SIDE)
    column, slope, weight = _polar(evidence.stance.directions(pixel_centres(SIDE, SIDE)))
    on_wall, ceiling = _ON_WALLS[fine], fine == IDS["ceiling"]

    def meeting(distance: np.ndarray, level: np.ndarray, side: np.ndarray) -> np.ndarray:
        """A wall must lie beyond where a level surface shows, and before where a wall does."""
        beyond = _table(column, distance, weight * (level & side))
        before = _table(column, distance, weight * (on_wall & side))
        return before.cumsum(axis=1) - before - beyond.cumsum(axis=1)

    expected, seen = _expected(layout, evidence)
    costs = expected + meeting(evidence.height / np.abs(slope), IS_GROUND[fine], slope < 0)
    back = int(_level(_ring(layout, evidence)[0]))
    chain = _chain(costs, seen, back)
    rise = _distances(chain)[column] * slope
    above = _headroom(rise, weight * ceiling, weight * on_wall, evidence.ceiling - evidence.height)
    if evidence.measured:
        above = _highest(layout, evidence) or above
    costs += meeting(above / np.abs(slope), ceiling, slope > 0)
    return _outline(_chain(costs, seen, back)), evidence.height + above


def _polar(rays: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each ray's column, its slope, and its pixel's share of a column in radians."""
    x, y, z = np.moveaxis(rays, 2, 0)
    column = ((np.arctan2(y, x) / (2 * np.pi) + 0.5) * COLUMNS).astype(int) % COLUMNS
    level = np.hypot(x, y) + 1e-6
    area = np.linalg.norm(np.cross(rays[0, 1] - rays[0, 0], rays[1, 0] - rays[0, 0]))
    weight = area / (level**2 + z**2) / np.maximum(level, 0.2) * COLUMNS / (2 * np.pi)
    return column, np.where(z == 0, 1e-9, z) / level, weight


def _level(distance: np.ndarray) -> np.ndarray:
    return np.rint(np.log(distance / NEAREST) / STEP).clip(0, LEVELS - 1).astype(int)


def _table(column: np.ndarray, distance: np.ndarray, weight: np.ndarray) -> np.ndarray:
    cells = (column * LEVELS + _level(distance)).ravel()
    return np.bincount(cells, weight.ravel(), COLUMNS * LEVELS).reshape(COLUMNS, LEVELS)


def _expected(layout: np.ndarray, evidence: Evidence) -> tuple[np.ndarray, np.ndarray]:
    """The cost of straying from the evidence, and which columns are in view."""
    rays, side = evidence.stance.directions(), len(evidence.depth)
    column, _, weight = _polar(rays)
    coarse = stretch_nearest(layout, side, side)
    votes = _table(column, evidence.wall, weight * (1 + 2 * _ON_WALLS[coarse]))
    totals = votes.sum(axis=1, keepdims=True)
    trust = MEASURED if evidence.measured else NETWORK
    costs = trust * (votes / np.maximum(totals, 0.5)) @ np.minimum(_GAPS, 0.5)
    nearest = evidence.depth * np.hypot(rays[..., 0], rays[..., 1]) * np.exp(-1.5 * evidence.doubt)
    costs -= THINGS * _table(column, nearest, weight * ~IS_SHELL[coarse]).cumsum(axis=1)
    seen = np.convolve(totals[:, 0] > 0, np.ones(3), "same") > 0
    return costs + UNSEEN * _GAPS[_level(_ring(layout, evidence))] * ~seen[:, None], seen


def _ring(layout: np.ndarray, evidence: Evidence) -> np.ndarray:
    """At each bearing. A broad ceiling that runs on far ahead is taken to run on behind as well."""
    around = np.arange(len(evidence.ring)) * 2 * np.pi / len(evidence.ring)
    ring = np.interp(_BEARINGS, around, evidence.ring, period=2 * np.pi)
    behind = (1 - np.cos(_BEARINGS - evidence.stance.heading)) / 2
    beyond_a_room = np.clip(np.percentile(evidence.wall, 97) - USUAL_REACH, 0, MOST_BEHIND)
    least = np.interp(evidence.stance.lens[0], NARROW_FOCALS, LEAST_BEHIND)
    broad = np.interp((layout == IDS["ceiling"]).mean(), BROAD_CEILING, (0, 1))
    return np.maximum(ring + behind * broad * beyond_a_room, least * behind)


def _headroom(rise: np.ndarray, ceiling: np.ndarray, wall: np.ndarray, expected: float) -> float:
    """The ceiling's height over the camera: it shows where rays reach the walls above that."""
    heights, edges = expected * np.exp(np.linspace(-1, 1, 201)), np.linspace(-1.005, 1.005, 202)
    logs = np.log(rise.clip(1e-3) / expected).clip(-1, 1)
    wrong = np.histogram(logs, edges, weights=(ceiling - wall) * (rise > 0))[0].cumsum()
    return float(heights[np.argmin(wrong + 0.6 * np.abs(np.log(heights / expected)))])


def _highest(layout: np.ndarray, evidence: Evidence) -> float:
    """A measured ceiling may have beams and steps. They stand out from its highest part."""
    ceiling = stretch_nearest(layout, *evidence.depth.shape) == IDS["ceiling"]
    rise = evidence.points()[ceiling, 2] - evidence.height
    return max(float(np.percentile(rise, 90)), 0.1) if len(rise) > 50 else 0


def _chain(costs: np.ndarray, seen: np.ndarray, back: int) -> np.ndarray:
    """Each column's wall, as the number of its normal and its level."""
    facing = np.cos(_BEARINGS[:, None] - _NORMALS)
    shifts = np.where(facing > 0.06, np.rint(-np.log(facing.clip(0.01)) / STEP), LEVELS)
    return _cheapest(costs, shifts.astype(np.int64), seen, back)


@njit(nogil=True, cache=True)
def _cheapest(costs: np.ndarray, shifts: np.ndarray, seen: np.ndarray, back: int) -> np.ndarray:
    """The chain starts and ends straight behind the camera, on a wall at the level `back`."""
    totals = np.full((8, LEVELS), np.inf)
    totals[4, back] = 0
    came_from = np.zeros((COLUMNS, 8, LEVELS), np.int32)
    for column in range(1, COLUMNS):
        # The cheapest chain that has reached each distance, on whichever wall.
        reached, by = np.full(LEVELS, np.inf), np.zeros(LEVELS, np.int32)
        for normal in range(8):
            for level in range(LEVELS - shifts[column - 1, normal]):
                at = level + shifts[column - 1, normal]
                for near in range(max(at - 1, 0), min(at + 2, LEVELS)):
                    if totals[normal, level] < reached[near]:
                        reached[near], by[near] = totals[normal, level], normal * LEVELS + level
        best = reached.argmin()
        jump = reached[best] + (JUMP if seen[column] else 4 * JUMP)
        for normal in range(8):
            slant = SLANT * (normal % 2)
            for level in range(LEVELS):
                at = level + shifts[column, normal]
                if at >= LEVELS:
                    totals[normal, level] = np.inf
                    continue
                total, previous = totals[normal, level], normal * LEVELS + level
                if reached[at] + CORNER + 20 * slant < total:
                    total, previous = reached[at] + CORNER + 20 * slant, by[at]
                if jump + 20 * slant < total:
                    total, previous = jump + 20 * slant, by[best]
                totals[normal, level] = total + costs[column, at] + slant
                came_from[column, normal, level] = previous
    chain, state = np.zeros((COLUMNS, 2), np.int64), 4 * LEVELS + back
    for column in range(COLUMNS - 1, -1, -1):
        chain[column] = state // LEVELS, state % LEVELS
        state = came_from[column, state // LEVELS, state % LEVELS]
    return chain


def _distances(chain: np.ndarray) -> np.ndarray:
    return NEAREST * np.exp(STEP * chain[:, 1]) / np.cos(_BEARINGS - _NORMALS[chain[:, 0]])


def _outline(chain: np.ndarray) -> Polygon:
    walls, bearings, column = [], [], 0
    for (normal, level), run in groupby(chain.tolist()):
        direction = np.array([np.cos(_NORMALS[normal]), np.sin(_NORMALS[normal])]).round(12)
        walls.append((direction, NEAREST * float(np.exp(STEP * level))))
        bearings.append((column := column + len([*run])) * 2 * np.pi / COLUMNS - np.pi)
    corners = [c for joint in zip(walls, walls[1:], bearings, strict=False) for c in _joint(*joint)]
    parts = shapely.get_parts(shapely.make_valid(Polygon(corners), method="structure"))
    room = min(parts, key=shapely.Point(0, 0).distance)
    return Polygon(room.exterior).simplify(0.01)


def _joint(first: Wall, second: Wall, bearing: float) -> list[np.ndarray]:
    """Their corner; or, where one hides the other's end, a way round that the camera cannot see."""
    ray = np.array([np.cos(bearing), np.sin(bearing)])
    ends = [ray * distance / max(normal @ ray, 0.05) for normal, distance in (first, second)]
    normals = np.array([first[0], second[0]])
    if abs(np.linalg.det(normals)) > 0.1:
        corner = np.linalg.solve(normals, [first[1], second[1]])
        if corner @ ray > np.cos(0.05) * np.linalg.norm(corner):
            return [corner]
    way = 1 if ends[0] @ ray < ends[1] @ ray else -1
    (near, far), normal = ends[::way], normals[::way][0]
    turns = np.array([[near[0], far[1]], [far[0], near[1]]])
    turn = turns[np.argmax(way * turns @ [ray[1], -ray[0]])]
    if abs((turn - near) @ normal) > 1e-6 or (far - near) @ normal < 2 * THICKNESS:
        return [near, turn, far][::way]
    return [near, near + THICKNESS * normal, turn + THICKNESS * normal, far][::way]
