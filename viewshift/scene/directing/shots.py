"""Keyframes and presets as poses. Only presets keep clear of things."""

from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
import shapely

from viewshift.core.errors import InputError
from viewshift.scene.directing.moves import DISTANCES, MOVES, Rig, Track
from viewshift.scene.directing.obstacles import Floor
from viewshift.scene.directing.routes import (
    NEAREST_SHARE,
    POINTS,
    route_around,
    route_to,
    viewing_distance,
)
from viewshift.scene.framing import Frame
from viewshift.scene.lengths import Amount
from viewshift.scene.naming import find_object
from viewshift.scene.record import SceneObject
from viewshift.scene.scene import Scene

AIMS = ("around", "to", "look")
PROBES, TURNING_IN = 400, 0.35
"""A route's camera turns to its object in this share of the time."""
GLANCES, GLANCE, STILL_IN_SIGHT = 30, (72, 96), 0.4
Directed = tuple[np.ndarray, list[str]]
"""Poses, and what the user should know of them."""


@dataclass(frozen=True)
class Key:
    amounts: dict[str, Amount] = field(default_factory=dict)
    aims: dict[str, str] = field(default_factory=dict)
    """The names of objects."""


def scene_for(scene: Scene | None, what: str) -> Scene:
    if scene is None:
        raise InputError(f"{what} needs the scene: pass scene=viewshift.lift(layout)")
    return scene


def in_units(scene: Scene | None, name: str, amount: Amount) -> float:
    if amount.in_metres and name not in DISTANCES:
        raise InputError(f"{name} is in degrees, and takes no length")
    return amount.value / (scene_for(scene, "a distance in metres").unit if amount.in_metres else 1)


def through(scene: Scene | None, keys: list[Key], frames: int) -> np.ndarray:
    """From the source view through each keyframe, smoothly and with no overshoot."""
    if keys[0].aims or any(a.value for a in keys[0].amounts.values()) or len(keys) == 1:
        keys = [Key(), *keys]
    rig, times = Rig(scene), np.linspace(1, 0, frames)[::-1]
    return rig.poses(Track(*(_between(rows, times) for rows in vars(_track(rig, keys)).values())))


def _between(rows: np.ndarray, times: np.ndarray) -> np.ndarray:
    if len(rows) == 2:
        return rows[0] + np.multiply.outer(times, rows[1] - rows[0])
    # It takes a tenth of a second to import, and most paths are one move.
    from scipy.interpolate import PchipInterpolator

    return PchipInterpolator(np.linspace(0, 1, len(rows)), rows)(times)


def _track(rig: Rig, keys: list[Key]) -> Track:
    moves = [[in_units(rig.scene, m, key.amounts.get(m, Amount(0))) for m in MOVES] for key in keys]
    track, known = rig.track(np.array(moves)), set[str]()
    find = cache(lambda name: find_object(scene_for(rig.scene, "an object's name"), name))
    for row, key in enumerate(keys):
        if not key.aims:
            continue
        objects = {aim: find(name) for aim, name in key.aims.items()}
        looked_at = next(objects[aim] for aim in AIMS[::-1] if aim in objects)
        # A point holds until another is named, and the first from the start.
        track.targets[row * bool(known) :] = rig.from_scene(looked_at.centre)
        track.gaze[row] = 1
        if pivot := objects.get("around") or objects.get("to"):
            track.pivots[row * ("pivot" in known) :] = rig.from_scene(pivot.centre)
        if "to" in objects and rig.scene:
            track.moves[row, :3] += rig.from_scene(_before(rig.scene, objects["to"])) * [1, 0, 1]
        known |= {"pivot" if pivot else "target"}
    return track


def _before(scene: Scene, one: SceneObject) -> np.ndarray:
    """On the straight way to it."""
    gap = one.footprint().distance(shapely.Point(0, 0))
    walk = gap - min(viewing_distance(scene, one), NEAREST_SHARE * gap)
    return np.append(one.centre[:2] * walk / (np.hypot(*one.centre[:2]) or 1), scene.camera_height)


def preset(scene: Scene | None, name: str, amount: Amount, frames: int) -> Directed:
    """One of MOVES, as far as the floor is clear."""
    notes = []
    if scene is not None:
        places = scene.sight.place(through(scene, [Key({name: amount})], PROBES))
        if block := Floor(scene).first_block(places[:, :2]):
            amount = amount._replace(value=amount.value * block[0] / (PROBES - 1))
            metres = amount.value * (1 if amount.in_metres else scene.unit)
            reached = f"{metres:.2f} m" if name in DISTANCES else f"{amount.value:.0f}°"
            notes += [f"the path stops after {reached}, before {block[1]}"] * (
                block[0] < 0.97 * PROBES
            )
    return through(scene, [Key({name: amount})], frames), notes


def walk_to(scene: Scene, name: str, frames: int) -> Directed:
    route = route_to(scene, Floor(scene), one := find_object(scene, name))
    notes = [f"the walk comes no nearer to the {one.name}, for want of room"]
    return _along(scene, route, one, frames), notes * (len(route) < POINTS or not route.any())


def orbit_around(scene: Scene, name: str, degrees: float | None, frames: int) -> Directed:
    """With no degrees, the whole way round, to whichever side gets farther."""
    one, floor = find_object(scene, name), Floor(scene)
    tries = [route_around(floor, one, d) for d in ((360, -360) if degrees is None else (degrees,))]
    tries = [_while_in_sight(scene, route, one) for route in tries]
    bearings = [np.unwrap(np.arctan2(*(route - one.centre[:2]).T)) for route in tries]
    swept = np.degrees([*map(np.ptp, bearings)]).round()
    route, short = tries[swept.argmax()], swept.max() < abs(360 if degrees is None else degrees) - 1
    notes = [f"there is room for {swept.max():.0f}° of an orbit around the {one.name}"] * int(short)
    return _along(scene, route, one, frames), notes


def _while_in_sight(scene: Scene, route: np.ndarray, one: SceneObject) -> np.ndarray:
    """An orbit may pass behind something, but does not end there."""
    frame = Frame(scene.intrinsics, GLANCE)
    views = (scene.drawer.view(pose, frame) for pose in _along(scene, route, one, GLANCES))
    shown = np.array([(view.instances == one.id).sum() for view in views])
    last = np.flatnonzero(shown >= STILL_IN_SIGHT * np.percentile(shown, 80))[-1]
    return route[: round(last / (GLANCES - 1) * (len(route) - 1)) + 1]


def _along(scene: Scene, route: np.ndarray, one: SceneObject, frames: int) -> np.ndarray:
    rig, times = Rig(scene), np.linspace(1, 0, frames)[::-1]
    xy = [np.interp(times, np.linspace(0, 1, len(route)), axis) for axis in route.T]
    places = rig.from_scene(np.column_stack([*xy, np.full(frames, scene.camera_height)]))
    track, turned = (
        rig.track(np.pad(places * [1, 0, 1], [(0, 0), (0, 4)])),
        (times / TURNING_IN).clip(max=1),
    )
    track.targets[:] = rig.from_scene(one.centre)
    return rig.poses(replace(track, gaze=turned**2 * (3 - 2 * turned)))
