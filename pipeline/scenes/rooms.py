"""A floor of a home: rooms joined by doorways, with windows, furniture and pictures."""

from itertools import combinations, product

import numpy as np
import shapely

from viewshift.core.geometry.solids import prism
from viewshift.pipeline.scenes import fittings, furniture
from viewshift.pipeline.scenes.furnishing import (
    Room,
    decorate,
    fit_windows,
    footprint,
    place_groups,
)
from viewshift.pipeline.scenes.groups import ANY_ROOM, CROWDS, ROOM_KINDS
from viewshift.pipeline.scenes.plans import draw_plan
from viewshift.pipeline.scenes.stock import Stock
from viewshift.pipeline.scenes.world import Builder, World

HALF_WALL = 0.06
SPARE_ROOMS = ("bedroom", "dining", "study", "living")


def build_home(rng: np.random.Generator, stock: Stock | None = None) -> World:
    b = Builder(rng, stock or {})
    height = b.between(3.1, 4.6) if b.chance(0.15) else b.between(2.35, 3.1)
    rooms = [Room(outline, height, HALF_WALL) for outline in draw_plan(b)]
    for pair in combinations(rooms, 2):
        _join(b, *pair)
    x0, y0, x1, y1 = shapely.total_bounds([room.outline for room in rooms])
    b.begin("ceiling")
    b.box((x0, x1), (y0, y1), (height, height + 0.1))
    unused = [*rng.permutation(["living", "bedroom", "kitchen"]), *rng.permutation(SPARE_ROOMS)]
    fullness = b.between(0.45, 1) if b.chance(0.3) else 1
    crowded = fullness == 1 and b.chance(0.45)
    for number, room in enumerate(rooms):
        if room.outline.buffer(-1.05).is_empty:
            kind = "hall"
        elif room.outline.area < 10 and b.chance(0.7):
            kind = "bathroom"
        else:
            kind = unused[number % len(unused)]
        _build_shell(b, room, kind)
        (main, *rest) = ROOM_KINDS[kind]
        # The main piece picks its wall first; windows then go where they still fit.
        place_groups(b, room, [main])
        fit_windows(b, room, 2 if fullness == 1 else 1)
        place_groups(b, room, ((name, chance * fullness) for name, chance in [*rest, *ANY_ROOM]))
        place_groups(b, room, [*CROWDS.get(kind, ()), *CROWDS["any"]] * crowded)
        decorate(b, room, kind, round(3 * fullness) + 2 * crowded)
        x, y = shapely.get_coordinates(room.outline.representative_point())[0]
        b.lights.append(np.array([x, y, height - 0.7]))
        with b.at(x + b.between(-0.3, 0.3), y + b.between(-0.3, 0.3)):
            if b.chance(fullness**2):
                furniture.ceiling_light(b, height)
        _sink_lights(b, room, int(b.rng.integers(2, 7)) * b.chance(0.25))
    return b.build()


def _join(b: Builder, first: Room, second: Room) -> None:
    """A doorway or a wide opening wherever two rooms share enough wall."""
    for near, far in product(first.sides, second.sides):
        end, gap = near.own(far.start)
        low, high = max(end - far.length, 0) + 0.2, min(end, near.length) - 0.2
        if abs(gap) > 1e-6 or np.cos(near.turn - far.turn) > -0.999 or high - low < 0.9:
            continue
        near.outer = far.outer = False
        wide = high - low > 1.8 and b.chance(0.35)
        width = b.between(1.4, min(high - low, 3.5)) if wide else b.between(0.78, 0.9)
        middle = b.between(low + width / 2, high - width / 2)
        top = b.between(2.1, first.height) if wide else 2.05
        for room, side, x in ((first, near, middle), (second, far, end - middle)):
            side.openings.append((x - width / 2, x + width / 2, top))
            side.taken.append((x - width / 2 - 0.1, x + width / 2 + 0.1, 0, room.height))
            room.footprints.append(footprint(side.point(x), side.turn, width, (0, 0.9)))
        if not wide:
            x, y = near.point(middle)
            with b.at(x, y, turn=near.turn + np.pi * b.rng.integers(2)):
                fittings.doorway(b, width, top, HALF_WALL)


def _sink_lights(b: Builder, room: Room, count: int) -> None:
    name, radius = str(b.rng.choice(["light", "lamp"])), b.between(0.06, 0.17)
    for x, y in b.rng.uniform(room.outline.bounds[:2], room.outline.bounds[2:], (count, 2)):
        with b.at(x, y, room.height):
            b.begin(name, "lamp", "ceiling")
            b.cone(0, 0, (-radius / 2, 0), (0.7 * radius, radius))


def _build_shell(b: Builder, room: Room, kind: str) -> None:
    b.begin("floor", "tiled floor" if kind in ("kitchen", "bathroom") else "floor")
    b.add(prism(room.outline, -0.1, 0))
    b.begin("wall")
    for side in room.sides:
        with b.at(side.start[0], side.start[1], turn=side.turn):
            # Past its ends, which closes the corner that an L turns around.
            left, end = -HALF_WALL, side.length + HALF_WALL
            for start, stop, top in [*sorted(side.openings), (end, end, room.height)]:
                b.box((left, start), (0, HALF_WALL), (0, room.height))
                if top < room.height:
                    b.box((start, stop), (0, HALF_WALL), (top, room.height))
                left = stop
