"""The plan of a home: rooms that are boxes, L-shaped or cut at a corner."""

import numpy as np
import shapely
from shapely import Polygon

from viewshift.pipeline.scenes.world import Builder

Rectangle = tuple[float, float, float, float]
JOINED_SHARE, CUT_CORNER_SHARE = 0.3, 0.1


def draw_plan(b: Builder) -> list[Polygon]:
    """Its rooms, from the largest down. Notes where a tour may start."""
    scale = b.between(1.15, 1.5) if b.chance(0.25) else 1
    bounds = (0, 0, round(scale * b.between(6.5, 12), 2), round(scale * b.between(4.5, 9), 2))
    b.floors += (cells := _divide(b, bounds, scale))
    rooms: list[Polygon] = []
    for cell in (shapely.box(*one) for one in cells):
        beside = [i for i, room in enumerate(rooms) if room.intersection(cell).length > 1.5]
        merged = rooms[beside[0]] | cell if beside else None
        if merged and not merged.interiors and merged.area < 70 and b.chance(JOINED_SHARE):
            rooms[beside[0]] = merged.simplify(1e-6)
        else:
            rooms.append(cell)
    cut = (_cut_corner(b, room) if b.chance(CUT_CORNER_SHARE) else room for room in rooms)
    return sorted(cut, key=lambda room: -room.area)


def _divide(b: Builder, bounds: Rectangle, scale: float) -> list[Rectangle]:
    x0, y0, x1, y1 = bounds
    longer = max(x1 - x0, y1 - y0)
    if longer < 4.8 or (x1 - x0) * (y1 - y0) < b.between(16, 42) * scale:
        return [bounds]
    cut = b.between(1.3, 2.0) if b.chance(0.2) else b.between(2.3, longer - 2.3)
    if x1 - x0 == longer:
        halves = [(x0, y0, x0 + cut, y1), (x0 + cut, y0, x1, y1)]
    else:
        halves = [(x0, y0, x1, y0 + cut), (x0, y0 + cut, x1, y1)]
    return [cell for half in halves for cell in _divide(b, half, scale)]


def _cut_corner(b: Builder, room: Polygon) -> Polygon:
    corners = np.roll(shapely.get_coordinates(room)[:-1], b.rng.integers(4), axis=0)
    edges = corners[[-1, 1]] - corners[0]
    lengths = np.linalg.norm(edges, axis=1, keepdims=True)
    ends = corners[0] + edges / lengths * np.minimum(b.between(0.7, 1.8), 0.4 * lengths)
    cut = Polygon([*ends, *corners[1:]])
    return cut if cut.area < room.area else room
