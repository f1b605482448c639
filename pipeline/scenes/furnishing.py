"""Fill a room of any outline: groups of furniture, then windows and what hangs on the walls."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import shapely
from shapely import Polygon

from viewshift.core.geometry.mesh import upright_pose
from viewshift.pipeline.scenes import fittings
from viewshift.pipeline.scenes.groups import GROUPS, Group
from viewshift.pipeline.scenes.world import Builder, Span

ABUTTING_SHARE = 0.45


@dataclass
class Side:
    """A wall seen from a room. Its frame has x along it from `start`, and y into the room."""

    start: np.ndarray
    turn: float
    length: float
    outer: bool = True
    openings: list[tuple[float, float, float]] = field(default_factory=list)
    """(left, right, top) of each doorway."""
    taken: list[tuple[float, float, float, float]] = field(default_factory=list)
    """(left, right, bottom, top) of what stands against it or hangs on it."""

    def point(self, x: float, y: float = 0) -> np.ndarray:
        return _placed(self.start, self.turn, np.array([x, y]))

    def own(self, points: np.ndarray) -> np.ndarray:
        """Points of the plan in its frame."""
        return _placed(np.zeros(2), -self.turn, points - self.start)

    def is_free(self, left: float, right: float, bottom: float, top: float) -> bool:
        return not any(
            left < t[1] and right > t[0] and bottom < t[3] and top > t[2] for t in self.taken
        )


@dataclass
class Room:
    outline: Polygon
    height: float
    wall: float = 0
    """How far the walls' faces are inside the outline."""
    footprints: list[shapely.Geometry] = field(default_factory=list)

    def __post_init__(self) -> None:
        corners = shapely.get_coordinates(shapely.orient_polygons(self.outline).exterior)
        self.sides = [
            Side(start, float(np.arctan2(*(end - start)[::-1])), float(np.hypot(*(end - start))))
            for start, end in pairwise(corners)
        ]

    def has_space(self, area: Polygon) -> bool:
        return self.outline.contains(area) and not shapely.intersects(area, self.footprints).any()

    def any_side(self, rng: np.random.Generator) -> Side:
        lengths = np.array([side.length for side in self.sides])
        return self.sides[rng.choice(len(lengths), p=lengths / lengths.sum())]


def _placed(origin: np.ndarray, turn: float, points: np.ndarray) -> np.ndarray:
    return origin + points @ upright_pose((0, 0, 0), turn)[:2, :2].T


def footprint(origin: np.ndarray, turn: float, width: float, y: Span) -> Polygon:
    half = width / 2
    corners = np.array([[-half, y[0]], [half, y[0]], [half, y[1]], [-half, y[1]]])
    return Polygon(_placed(origin, turn, corners))


def place_groups(b: Builder, room: Room, chances: Iterable[tuple[str, float]]) -> None:
    for name, chance in chances:
        group = GROUPS[name]
        if b.chance(chance) and group.can_be_made(b) and group.height <= room.height + 1.2:
            _place(b, room, group)


def _place(b: Builder, room: Room, group: Group) -> None:
    for _ in range(20):
        width, side = b.between(*group.widths), room.any_side(b.rng)
        if side.length < width + 0.2:
            continue
        x = b.between(width / 2 + 0.08, side.length - width / 2 - 0.08)
        if group.on_wall and b.chance(ABUTTING_SHARE):
            x = _abutting(room, side, x, width, group.depth)
        span = (x - width / 2, x + width / 2, 0, group.height)
        if group.on_wall:
            origin, turn, margin = side.point(x, room.wall + 0.01), side.turn, 0.0
        else:
            skew = b.between(-1, 1) if width < 1.05 or b.chance(0.2) else 0
            origin, turn, margin = side.point(x, b.between(0.3, 2.5)), side.turn + skew, 0.15
        area = footprint(origin, turn, width + 2 * margin, (-margin, group.depth + margin))
        if room.has_space(area) and (not group.on_wall or side.is_free(*span)):
            room.footprints.append(area)
            if group.on_wall:
                side.taken.append(span)
            with b.at(origin[0], origin[1], turn=turn):
                group.make(b, width)
            return


def _abutting(room: Room, side: Side, x: float, width: float, depth: float) -> float:
    """Pushed along the wall, towards its nearer end, until it meets something."""
    strip = footprint(side.point(side.length / 2), side.turn, side.length, (0, depth + room.wall))
    met = shapely.get_coordinates(shapely.intersection(strip, room.footprints))
    stops = np.append(side.own(met)[:, 0], [room.wall, side.length - room.wall])
    if x < side.length / 2:
        return float(stops[stops < x].max() + width / 2 + 0.01)
    return float(stops[stops > x].min() - width / 2 - 0.01)


def _claim(b: Builder, room: Room, side: Side, width: float, z: Span) -> np.ndarray | None:
    """A free place on the wall's face, now taken."""
    for _ in range(4 if side.length > width + 0.3 and z[1] <= room.height else 0):
        x = b.between(width / 2 + 0.15, side.length - width / 2 - 0.15)
        if side.is_free(x - width / 2, x + width / 2, *z):
            side.taken.append((x - width / 2, x + width / 2, *z))
            return side.point(x, room.wall)
    return None


def fit_windows(b: Builder, room: Room, most: int = 2) -> None:
    dressing = str(b.rng.choice(["none", "curtain", "blind"], p=[0.4, 0.35, 0.25]))
    for side in room.sides:
        top = min(room.height, b.between(2.5, 3.2)) - b.between(0.3, 0.55)
        z = (0.15 if b.chance(0.15) else min(b.between(0.75, 1.1), top / 2), top)
        for _ in range(b.rng.integers(0, most + 1) if side.outer else 0):
            width = b.between(0.7, 2.2)
            place = _claim(b, room, side, width + 0.5, (z[0] + 0.22, room.height))
            if place is not None:
                with b.at(place[0], place[1], turn=side.turn):
                    fittings.window(b, width, z, dressing)


def hang(b: Builder, room: Room, side: Side, name: str) -> bool:
    """False if there is no place for it on this wall."""
    width, middle, half = b.between(0.3, 1.2), b.between(1.35, 1.85), b.between(0.15, 0.42)
    sizes = {
        "door": (b.between(0.8, 1.05), (0, min(2.1, room.height))),
        "towel": (0.45, (0.8, 1.45)),
        "clock": (0.34, (1.9, 2.24)),
        "sconce": (0.2, (1.7, 2.0)),
        "television": (width + 0.5, (middle - 0.29 * width - 0.15, middle + 0.29 * width + 0.15)),
    }
    width, z = sizes.get(name, (width, (middle - half, middle + half)))
    if (place := _claim(b, room, side, width + 0.1, z)) is None:
        return False
    if name == "door":
        room.footprints.append(footprint(place, side.turn, width, (0, 0.8)))
    with b.at(place[0], place[1], turn=side.turn):
        fittings.hang(b, name, width, z)
    return True


def decorate(b: Builder, room: Room, kind: str, most: int = 3, doors: float = 0.18) -> None:
    usual = "towel" if kind == "bathroom" else "painting"
    odds = {usual: 0.55, "door": doors, "mirror": 0.08, "clock": 0.05, "shelf": 0.05}
    odds |= {"sconce": 0.04, "television": 0.05 * (kind in ("living", "bedroom"))}
    shares = np.array([*odds.values()]) / sum(odds.values())
    for side in room.sides:
        for name in b.rng.choice([*odds], b.rng.integers(0, most + 1), p=shares):
            hang(b, room, side, str(name))
