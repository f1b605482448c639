"""Ways across the floor, to an object or around it, as places in the scene."""

import numpy as np
import shapely
from scipy.ndimage import gaussian_filter1d
from skimage.graph import MCP_Geometric

from viewshift.scene.directing.obstacles import ELBOW_ROOM, Floor
from viewshift.scene.record import SceneObject
from viewshift.scene.scene import Scene

CELLS, DETOUR = 90, 2.5
COMFORT, SLACK = 0.35, 0.04
"""In metres: a route prefers so much more room than it needs, and always keeps a little."""
SWEEP_STEP, RADII = 2.0, np.exp(np.arange(-20, 7) * 0.05)
"""Degrees; and shares of the camera's distance at the start."""
POINTS = 400
NEAREST_SHARE = 0.75
"""A walk to something ends at most this share as far from it as it began."""


def viewing_distance(scene: Scene, one: SceneObject) -> float:
    """From its side, at which all of it about fills the view."""
    filled = max(one.size[:2].max() * scene.intrinsics[0], one.size[2] * scene.intrinsics[1])
    return float(max(1.15 * filled, 0.7 * (scene.camera_height - one.top), 0.7))


def route_to(scene: Scene, floor: Floor, one: SceneObject) -> np.ndarray:
    """To a place from which it can be seen well, around whatever is in the way."""
    outline = one.footprint()
    wanted = min(
        viewing_distance(scene, one), NEAREST_SHARE * outline.distance(shapely.Point(0, 0))
    )
    low, high = np.sort([[0, 0], one.centre[:2]], axis=0) + np.c_[[-DETOUR, DETOUR]]
    cell = (high - low).max() / CELLS
    first, last = np.floor(low / cell).astype(int), np.ceil(high / cell).astype(int)
    grid = (np.indices(last - first + 1).transpose(1, 2, 0) + first) * cell
    spare = floor.spare(places := grid.reshape(-1, 2)).reshape(grid.shape[:2])
    costs = np.where(spare > _slack(cell), 1 + 3 * (1 - spare / COMFORT).clip(0), np.inf)
    costs[tuple(-first)] = 1
    walked = (search := MCP_Geometric(costs)).find_costs([-first])[0].ravel() * cell
    misfit = 4 * np.abs(shapely.distance(outline, shapely.points(places)) - wanted) + walked / 3
    offsets = places - one.centre[:2]
    misfit -= 0.4 * offsets @ one.scene_from_box[:2, 1] / (np.hypot(*offsets.T) + 1e-6)
    if scene.ceiling is not None:
        ends = np.broadcast_to(one.centre[:2], places.shape) + 0.25 * offsets
        sights = shapely.linestrings(np.stack([places, ends], axis=1))
        misfit += 20 * ~shapely.contains(shapely.Polygon(scene.outline), sights)
    end = np.unravel_index(misfit.argmin(), spare.shape)
    return _smoothed(floor, grid[tuple(np.array(search.traceback(end)).T)])


def route_around(floor: Floor, one: SceneObject, degrees: float) -> np.ndarray:
    """To the right for positive degrees, nearer or wider where it must, as far as it gets."""
    sweep = np.linspace(0, degrees, max(int(abs(degrees) / SWEEP_STEP), 1) + 1)
    around = -complex(*one.centre[:2]) * np.exp(1j * np.radians(sweep))[:, None] * RADII
    grid = one.centre[:2] + np.stack([around.real, around.imag], axis=-1)
    spare = floor.spare(grid.reshape(-1, 2)).reshape(around.shape)
    unease = 2 * np.abs(np.log(RADII)) + 2 * (1 - spare / COMFORT).clip(0)
    free = spare > _slack(0.05 * np.abs(around))
    costs, start = np.where(free, 1 + unease, np.inf), (0, int(RADII.searchsorted(1)))
    costs[start] = 1
    onward = [(1, 0), (1, 1), (1, -1)]
    totals = (search := MCP_Geometric(costs, offsets=onward)).find_costs([start])[0]
    last = np.flatnonzero(np.isfinite(totals).any(axis=1))[-1]
    steps = np.array(search.traceback((last, totals[last].argmin())))
    return _smoothed(floor, grid[tuple(steps.T)])


def _slack(cell: float | np.ndarray) -> np.ndarray:
    """Outdoors a cell is metres wide, and a step must not jump a tree."""
    return SLACK + np.maximum(0.75 * cell - ELBOW_ROOM, 0)


def _smoothed(floor: Floor, corners: np.ndarray) -> np.ndarray:
    """At an even pace, and as round as it can be without touching anything."""
    for roundness in (30, 15, 7, 3):
        padded = np.pad(
            _evenly(corners), [(POINTS - 1,) * 2, (0, 0)], "reflect", reflect_type="odd"
        )
        route = _evenly(gaussian_filter1d(padded, roundness, axis=0)[POINTS - 1 : 1 - POINTS])
        if floor.first_block(route) is None:
            return route
    route = _evenly(corners)
    return route[: block[0] + 1] if (block := floor.first_block(route)) else route


def _evenly(points: np.ndarray) -> np.ndarray:
    walked = np.append(0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())
    return np.column_stack(
        [np.interp(np.linspace(0, walked[-1], POINTS), walked, axis) for axis in points.T]
    )
