"""The free place for an object that is nearest to the one asked for."""

from dataclasses import dataclass, replace

import numpy as np
import shapely

from viewshift.core.errors import InputError
from viewshift.core.labels.kinds import IS_GROUND
from viewshift.scene.record import SceneObject
from viewshift.scene.scene import Scene

GRID, WALL_STEP = 61, 0.05
NEAR_A_SPOT, NEAR_AN_OBJECT, LEG_ROOM, BESIDE = 0.5, 0.9, 0.35, 0.08
"""In metres: how far off it may end up, and the gaps that it keeps in front and elsewhere."""
SLACK, AROUND_THE_CAMERA, AGAINST_A_WALL = 0.02, 0.25, 0.6


@dataclass(frozen=True)
class Wish:
    point: np.ndarray
    """In the scene; its z is NaN where the object's own height will do."""
    words: str
    relation: str | None = None
    anchor: SceneObject | None = None
    viewer: np.ndarray | None = None
    """Left and right are as seen from here."""
    reach: float = NEAR_A_SPOT


def placed(scene: Scene, one: SceneObject, wish: Wish, may_turn: bool) -> SceneObject:
    """`scene` is without `one` and its load. What hangs on a wall always faces out from it."""
    if one.support in ("wall", "ceiling") and scene.ceiling is None:
        raise InputError(f"outdoors there is no {one.support} for the {one.name}")
    if wish.anchor and wish.relation == "on":
        options = _on_top(scene, one, wish.anchor, may_turn)
    else:
        spots, headings = (_along_walls if one.support == "wall" else _around)(
            scene, one, wish, may_turn
        )
        spots = np.column_stack([spots, np.full(len(spots), _height(scene, one, wish))])
        outlines = _outlines(one, spots, headings)
        costs = _costs(one, wish, spots, outlines)
        costs[~_is_free(scene, one, spots[:, 2].max(initial=0), outlines)] = np.inf
        best = [at for at in np.argsort(costs)[:1] if np.isfinite(costs[at])]
        one = replace(
            one, support="floor" if one.support == "object" else one.support, carrier=None
        )
        options = [_put(one, spots[at], headings[at]) for at in best]
    if not options:
        raise InputError(f"there is no room for the {one.name} {wish.words}")
    return options[0]


def _put(one: SceneObject, centre: np.ndarray, heading: float) -> SceneObject:
    return one.moved(one.centre, centre - one.centre, degrees=heading - one.heading)


def _facing(heading: float | np.ndarray) -> np.ndarray:
    return np.stack([np.cos(np.radians(heading)), np.sin(np.radians(heading))], axis=-1)


def _heading(way: np.ndarray) -> np.ndarray:
    return np.degrees(np.arctan2(way[..., 1], way[..., 0]))


def _outlines(one: SceneObject, spots: np.ndarray, headings: np.ndarray) -> np.ndarray:
    """A little shrunk, so that things may touch."""
    half = np.maximum(one.size[:2] / 2 - SLACK, 0.002) * [[-1, -1], [1, -1], [1, 1], [-1, 1]]
    axes = np.stack([_facing(headings - 90), _facing(headings)], axis=1)
    return shapely.polygons(spots[:, None, :2] + half @ axes)


def _grid(middle: np.ndarray, reach: np.ndarray, heading: float) -> np.ndarray:
    steps = np.stack(np.meshgrid(*[np.linspace(-1, 1, GRID)] * 2), axis=-1).reshape(-1, 2)
    return middle[:2] + (steps * reach) @ np.array([_facing(heading - 90), _facing(heading)])


def _around(
    scene: Scene, one: SceneObject, wish: Wish, may_turn: bool
) -> tuple[np.ndarray, np.ndarray]:
    if anchor := wish.anchor:
        heading = anchor.heading + 180 * (wish.relation == "in_front_of")
        reach = anchor.size[:2] / 2 + one.size[:2].max() / 2 + NEAR_AN_OBJECT
    else:
        heading, reach = _open_side(scene, one, wish.point), np.full(2, wish.reach)
    spots = _grid(wish.point, reach, heading)
    return spots, np.full(len(spots), heading if may_turn else one.heading)


def _open_side(scene: Scene, one: SceneObject, point: np.ndarray) -> float:
    """Away from a wall that is near, or else towards the camera, along the room's axes."""
    if scene.ceiling is not None:
        wall = shapely.shortest_line(shapely.LinearRing(scene.outline), shapely.Point(point[:2]))
        if 0 < wall.length < one.size[1] / 2 + AGAINST_A_WALL:
            return float(45 * np.round(_heading(np.diff(wall.coords, axis=0)[0]) / 45))
    return float(90 * np.round(_heading(-point[:2]) / 90))


def _along_walls(
    scene: Scene, one: SceneObject, _wish: Wish, _may_turn: bool
) -> tuple[np.ndarray, np.ndarray]:
    spots, headings = [np.zeros((0, 2))], [np.zeros(0)]
    for start, end in zip(scene.outline, np.roll(scene.outline, -1, axis=0), strict=True):
        length, heading = np.linalg.norm(end - start), _heading(end - start) + 90
        along = np.arange(one.size[0] / 2, length - one.size[0] / 2, WALL_STEP)[:, None]
        spots.append(start + along * (end - start) / length + _facing(heading) * one.size[1] / 2)
        headings.append(np.full(len(along), heading))
    return np.concatenate(spots), np.concatenate(headings)


def _height(scene: Scene, one: SceneObject, wish: Wish) -> float:
    """Of its centre."""
    half, ceiling, anchor = one.size[2] / 2, scene.ceiling or np.inf, wish.anchor
    if one.support == "ceiling":
        return ceiling - half
    if one.support != "wall":
        if wish.relation == "above":
            raise InputError(f"a {one.name} hangs from nothing, so it cannot go {wish.words}")
        return half
    if one.bottom < SLACK:
        return half
    if anchor and wish.relation == "above":
        return min(max(one.centre[2], anchor.top + 2 * BESIDE + half), ceiling - half)
    level = one.centre[2] if np.isnan(wish.point[2]) else wish.point[2]
    return float(np.clip(level, half, ceiling - half))


def _is_free(scene: Scene, one: SceneObject, level: float, outlines: np.ndarray) -> np.ndarray:
    low, high = level - one.size[2] / 2 + SLACK, level + one.size[2] / 2 - SLACK
    taken = [o.footprint() for o in scene.objects if o.top > low and o.bottom < high]
    if IS_GROUND[one.class_id]:
        taken = []
    elif high > scene.camera_height - AROUND_THE_CAMERA > low - 2 * AROUND_THE_CAMERA:
        taken.append(shapely.Point(0, 0).buffer(AROUND_THE_CAMERA))
    shapely.prepare(blocked := shapely.union_all(taken))
    inside = scene.ceiling is None or shapely.contains(shapely.Polygon(scene.outline), outlines)
    return ~shapely.intersects(blocked, outlines) & inside


def _costs(one: SceneObject, wish: Wish, spots: np.ndarray, outlines: np.ndarray) -> np.ndarray:
    """Infinite where a place is not what was asked for."""
    offsets = spots[:, :2] - wish.point[:2]
    distances = np.linalg.norm(offsets, axis=1)
    if not (anchor := wish.anchor) or wish.viewer is None:
        return np.where(distances <= wish.reach + one.size[1] / 2, distances, np.inf)
    gaps = shapely.distance(anchor.footprint(), outlines)
    across, ahead = offsets @ _facing(anchor.heading - 90), offsets @ _facing(anchor.heading)
    if wish.relation == "above":
        costs, fits = distances, np.abs(across) < anchor.size[0] / 2 + WALL_STEP
    elif wish.relation in ("in_front_of", "behind"):
        in_front = wish.relation == "in_front_of"
        costs = np.abs(gaps - (LEG_ROOM if in_front else BESIDE)) + 2 * np.abs(across)
        fits = (ahead if in_front else -ahead) > anchor.size[1] / 2
    else:
        # Side by side, with their backs in line.
        costs = np.abs(gaps - BESIDE) + np.abs(ahead + (anchor.size[1] - one.size[1]) / 2) / 2
        rightward = offsets @ _facing(_heading(anchor.centre[:2] - wish.viewer[:2]) - 90)
        side = {"left_of": -rightward, "right_of": rightward}.get(wish.relation or "", distances)
        fits = (side > 0.3 * distances) & (gaps > 0)
    return np.where(fits & (gaps < NEAR_AN_OBJECT), costs, np.inf)


def _on_top(
    scene: Scene, one: SceneObject, carrier: SceneObject, may_turn: bool
) -> list[SceneObject]:
    """As near to the carrier's middle as the other things on it allow."""
    if one.support in ("wall", "ceiling"):
        raise InputError(f"a {one.name} hangs from the {one.support}, and stands on nothing")
    if one.size[:2].prod() > 1.5 * carrier.size[:2].prod():
        return []
    spots = _grid(carrier.centre, (carrier.size[:2] - one.size[:2]).clip(0) / 2, carrier.heading)
    heading = carrier.heading if may_turn else one.heading
    spots = spots[np.linalg.norm(spots - carrier.centre[:2], axis=1).argsort()][::7]
    riders = shapely.union_all([o.footprint() for o in scene.objects if o.carrier == carrier.id])
    free = ~shapely.intersects(riders, _outlines(one, spots, np.full(len(spots), heading)))
    for x, y in spots[free]:
        if len(heights := carrier.mesh.heights_at(x, y)):
            centre = np.array([x, y, heights.max() + one.size[2] / 2])
            return [replace(_put(one, centre, heading), support="object", carrier=carrier.id)]
    return []


def inside_the_room(scene: Scene, one: SceneObject, was: SceneObject) -> np.ndarray:
    """The least shift that takes it no farther through a wall than it was."""
    if scene.ceiling is None:
        return np.zeros(3)
    if one.size[2] > max(scene.ceiling, was.size[2]) + SLACK:
        raise InputError(f"the {one.name} would be taller than the room, {scene.ceiling:.2f} m")
    room = shapely.Polygon(scene.outline)
    strayed = shapely.distance(room, shapely.points(was.footprint().exterior.coords)).max()
    spots = _grid(one.centre, np.full(2, one.size[:2].max() / 2), one.heading)
    outlines = _outlines(one, spots, np.full(len(spots), one.heading))
    shifts = (spots - one.centre[:2])[shapely.contains(room.buffer(strayed), outlines)]
    if one.support == "wall":
        shifts = shifts[np.abs(shifts @ _facing(one.heading)) < 1e-6]
    if not len(shifts):
        raise InputError(f"there is no room for the {one.name} there")
    drop = max(one.top - max(scene.ceiling, was.top), 0) * (one.support == "wall")
    return np.append(shifts[np.linalg.norm(shifts, axis=1).argmin()], -drop)
