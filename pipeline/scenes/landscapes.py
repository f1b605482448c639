"""Open places beyond the suburban street: towns, country and shores, for a camera at the origin."""

import numpy as np
import shapely

from viewshift.core.geometry.solids import prism
from viewshift.core.labels.vocabulary import IDS
from viewshift.pipeline.scenes.clutter import from_stock
from viewshift.pipeline.scenes.stock import Stock
from viewshift.pipeline.scenes.street import car, tree
from viewshift.pipeline.scenes.world import Builder, World

REACH = 1500.0


def build_landscape(rng: np.random.Generator, stock: Stock | None = None) -> World:
    b, in_town = Builder(rng, stock or {}), rng.random() < 0.5
    _ground(b, "grass" if b.chance(0.6) else "sidewalk" if in_town else "water", REACH, 0)
    if in_town:
        _town(b)
    else:
        _country(b)
    for _ in range(rng.integers(0, 22)):
        with b.at(*_somewhere(b, 3, 30), turn=b.between(0, 6.3)):
            _roadside(b, in_town)
    b.floors.append((-6, -6, 6, 6))
    return b.build()


def _somewhere(b: Builder, near: float, far: float) -> tuple[float, float]:
    distance, bearing = np.exp(b.between(np.log(near), np.log(far))), b.between(0, 2 * np.pi)
    return distance * np.cos(bearing), distance * np.sin(bearing)


def _ground(b: Builder, name: str, half_width: float, z: float) -> None:
    b.begin(name)
    b.box((-REACH, REACH), (-half_width, half_width), (-0.3, z))


def _town(b: Builder) -> None:
    half, storeys = b.between(2.5, 7), b.between(1.5, 7)
    with b.at(0, b.between(-5, 5)):
        if b.chance(0.8):
            _ground(b, "sidewalk", half + b.between(1.5, 4), 0.01)
            _ground(b, "road", half, 0.02)
        for x in b.rng.uniform(-50, 50, b.rng.integers(0, 12)):
            with b.at(x, b.between(-1, 1) * (half - 1)):
                car(b)
        for turn in (0, np.pi):
            x, gaps, back = -90.0, b.between(0, 15), half + np.exp(b.between(1.4, 3.8))
            while x < 90:
                width = b.between(8, 35)
                with b.at(turn=turn), b.at(x + width / 2, -back - b.between(0, 4)):
                    if b.chance(0.8):
                        building(b, width, 3 * storeys * b.rng.lognormal(0, 0.35))
                x += width + b.between(0, gaps)
    for _ in range(b.rng.integers(0, 25)):
        with b.at(*_somewhere(b, 9, 70)):
            tree(b, b.between(4, 13))


def building(b: Builder, width: float, height: float, name: str = "building") -> None:
    """Its front is on y = 0."""
    half, depth = width / 2, min(b.between(8, 20), 1.2 * width)
    b.begin(name, "house")
    b.box((-half, half), (-depth, 0), (0, height))
    if b.chance(0.55):
        ridge, hip = height + b.between(0.12, 0.35) * depth, b.between(0, 0.9) * half
        rim = [(x, y, height) for x in (-half, half) for y in (-depth, 0)]
        b.hull([*rim, (-hip, -depth / 2, ridge), (hip, -depth / 2, ridge)])
    if b.chance(0.3):
        x, side = b.between(-0.8, 0.8) * half, b.between(0.05, 0.2) * half
        b.box((x - side, x + side), (-2 * side, 0), (0, height * b.between(1.2, 1.8)))


def hill(b: Builder, radius: float, height: float, name: str = "mountain") -> None:
    b.begin(name)
    rim = [(radius * np.cos(a), radius * np.sin(a), 0) for a in np.arange(10) * np.pi / 5]
    peaks = b.rng.uniform([-0.45, -0.45, 0.6], [0.45, 0.45, 1], (5, 3)) * [radius, radius, height]
    b.hull([*rim, *map(tuple, peaks)])


def _country(b: Builder) -> None:
    for layer in range(1, b.rng.integers(1, 5)):
        name = str(b.rng.choice(["grass", "water", "road", "sidewalk"], p=[0.35, 0.3, 0.2, 0.15]))
        with b.at(*_somewhere(b, 1, 30), turn=b.between(0, np.pi)):
            if name in ("road", "sidewalk"):
                _ground(b, name, b.between(0.7, 3.5), 0.01 * layer)
                continue
            shore = shapely.MultiPoint(b.rng.normal(0, np.exp(b.between(1.5, 4)), (9, 2)))
            b.begin(name)
            b.add(prism(shore.convex_hull, -0.3, 0.01 * layer))
    nearest, steepness = np.exp(b.between(3.6, 6)), np.exp(b.between(-2.6, -0.1))
    for _ in range(b.rng.integers(4, 14) * b.chance(0.55)):
        x, y = _somewhere(b, nearest, 2 * nearest)
        with b.at(x, y):
            radius = np.hypot(x, y) * b.between(0.4, 0.7)
            hill(b, radius, 1.6 * radius * steepness * b.between(0.6, 1.2))
    edge = np.exp(b.between(2.3, 4.6))
    for _ in range(b.rng.integers(0, 70)):
        with b.at(*_somewhere(b, edge, 1.6 * edge)):
            tree(b, b.between(5, 16))
    for _ in range(b.rng.integers(1, 9) * b.chance(0.5)):
        with b.at(*_somewhere(b, 28, 120), turn=b.between(0, 6.3)):
            building(b, b.between(8, 25), b.between(3, 14), b.rng.choice(["house", "building"]))


def _roadside(b: Builder, in_town: bool) -> None:
    names = ["plant", "plant", "plant", "rock", "fence", "person"]
    names += ["streetlight", "streetlight", "signboard", "person", "bench", "wall"] * in_town
    name = str(b.rng.choice(names))
    if name in ("person", "bench"):
        if IDS[name] in b.stock:
            from_stock(b, name, 1.6)
        return
    b.begin(name)
    if name in ("plant", "rock"):
        length, height = np.exp(b.between(-0.7, 1.8)), b.between(0.3, 1.3)
        for x in np.linspace(-length, length, 2 + int(length / 0.7)):
            b.ball((x, b.rng.normal(0, 0.2), 0.3 * height), (0.8, 0.7, height * b.between(0.7, 1)))
    elif name in ("fence", "wall"):
        half, height = b.between(2, 9), b.between(0.8, 2)
        b.box((-half, half), (0, 0.3 if name == "wall" else 0.06), (0, height))
    elif name == "streetlight":
        height = b.between(3, 8)
        b.cone(0, 0, (0, height), (0.11, 0.06))
        b.ball((0, 0, height), (b.between(0.2, 0.6), 0.2, 0.22))
    else:
        half, height = b.between(0.3, 1), b.between(1.5, 3)
        b.box((-half, half), (0, 0.08), (height - b.between(0.5, 1.2), height))
        b.cone(0, 0, (0, height), (0.04, 0.04))
