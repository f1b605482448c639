"""A road as a driver meets it: bends, junctions, sidewalks, and parked cars that hide them.

It runs along the world's +x from the origin, and its ground is flat.
"""

from contextlib import AbstractContextManager
from dataclasses import dataclass

import numpy as np

from viewshift.pipeline.scenes.street import car, tree
from viewshift.pipeline.scenes.world import Builder, Span, World

STEP, LENGTH = 4.0, 80.0
# Where ground overlaps, the higher shows.
SIDEWALK_TOP, ROAD_TOP = 0.02, 0.03


@dataclass
class _Road:
    b: Builder
    bend: float
    """Radians a metre, from `straight` metres on."""
    straight: float

    def place(self, along: float, aside: float) -> tuple[float, float, float]:
        curved = max(along - self.straight, 0)
        turn = self.bend * curved
        chord = curved * np.sinc(turn / 2 / np.pi)
        x = min(along, self.straight) + chord * np.cos(turn / 2) - aside * np.sin(turn)
        return x, chord * np.sin(turn / 2) + aside * np.cos(turn), turn

    def at(self, along: float, aside: float, turn: float = 0) -> AbstractContextManager[None]:
        x, y, heading = self.place(along, aside)
        return self.b.at(x, y, turn=heading + turn)

    def strip(self, name: str, along: Span, aside: Span, top: float) -> None:
        self.b.begin(name)
        for start in np.arange(*along, STEP):
            end = min(start + STEP, along[1])
            (x0, y0, _), (x1, y1, _) = (self.place(s, sum(aside) / 2) for s in (start, end))
            half = abs(aside[1] - aside[0]) / 2
            # Pieces overlap a little, or a bend would leave wedges between them.
            spare = 0.02 + half * abs(self.bend) * STEP
            with self.b.at(x0, y0, turn=np.arctan2(y1 - y0, x1 - x0)):
                self.b.box((-spare, np.hypot(x1 - x0, y1 - y0) + spare), (-half, half), (-0.1, top))


def build_road(rng: np.random.Generator) -> World:
    b = Builder(rng)
    road = _Road(b, rng.normal(0, 0.018) * b.chance(0.5), b.between(0, 25))
    b.begin("grass")
    b.box((-50, 200), (-150, 150), (-0.3, 0))
    right, left = b.between(1.4, 3) + 2.2 * b.chance(0.4), b.between(2, 6) + 3 * b.chance(0.3)
    road.strip("road", (-4, LENGTH), (-right, left), ROAD_TOP)
    town, junction = b.chance(0.7), b.between(8, 40)
    for side, edge in ((-1, right), (1, left)):
        gap = (junction, junction + b.between(5, 10)) if b.chance(0.2) else (-9.0, -9.0)
        if gap[0] > 0:
            with road.at(sum(gap) / 2, 0, side * np.pi / 2 + rng.normal(0, 0.25)):
                half = (gap[1] - gap[0]) / 2
                for name, spare, top in (("road", 0, ROAD_TOP), ("sidewalk", 2, SIDEWALK_TOP))[
                    : 1 + town
                ]:
                    b.begin(name)
                    b.box((0, 50), (-half - spare, half + spare), (-0.1, top))
        _roadside(road, side, edge, gap, town)
        parked = b.between(0, 1) * town * (edge > 3 or b.chance(0.2))
        kerb = max(edge - 1 + b.between(0, 1.2) * b.chance(0.4), 2.3)
        for along in np.arange(b.between(3, 9), 60, b.between(5.2, 7)):
            if b.chance(parked) and not gap[0] - 3 < along < gap[1] + 3:
                with road.at(along, side * (kerb + rng.normal(0, 0.15)), rng.normal(0, 0.04)):
                    car(b)
    for lane in (0, left - 1.7):
        if b.chance(0.3):
            with road.at(b.between(9, 45), lane):
                car(b)
    return b.build()


def _roadside(road: _Road, side: int, edge: float, gap: Span, town: bool) -> None:
    b, start = road.b, edge + road.b.between(0.8, 3) * road.b.chance(0.25)
    end = start + (b.between(1.2, 3.5) + b.between(0, 5) * b.chance(0.15)) * b.chance(
        0.9 if town else 0.15
    )
    if end > start:
        along = sorted([b.between(-60, 25), b.between(15, 150)]) if b.chance(0.3) else (-4, LENGTH)
        road.strip(
            "sidewalk",
            (max(along[0], -4), min(along[1], LENGTH)),
            (side * start, side * end),
            SIDEWALK_TOP,
        )
    along_road = -4.0
    while along_road < LENGTH:
        length, back = (
            b.between(6, 16),
            b.between(0, 6) * b.chance(0.7) if town else b.between(1, 12),
        )
        along_road += length
        if along_road > gap[0] - 3 and along_road - length < gap[1] + 3:
            continue
        with road.at(along_road - length / 2, side * end, 0 if side > 0 else np.pi):
            _plot(b, length / 2, back, town)


def _plot(b: Builder, half: float, back: float, town: bool) -> None:
    """What stands beside the road, in a frame whose y runs away from it."""
    if town and b.chance(0.75):
        b.begin("building", "house")
        b.box((-half, half - b.between(0, 3)), (back, back + 10), (0, b.between(4, 13)))
    else:
        for x in np.arange(-half, half, 7):
            with b.at(x, back + b.between(1, 4)):
                tree(b, b.between(5, 13))
    if back > 1 and b.chance(0.6 if town else 0.3):
        name = str(b.rng.choice(["tree", "tree", "fence", "wall"]))
        b.begin(name)
        b.box((-half, half), (0, 0.8 if name == "tree" else 0.15), (0, b.between(0.6, 2.2)))
    if b.chance(0.3):
        b.begin("pole", "metal")
        b.cone(0, -b.between(0, 1), (0, 4), (0.07, 0.06))
