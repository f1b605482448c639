"""Furniture as people group it, and the groups that each kind of room holds."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from viewshift.core.labels.vocabulary import IDS
from viewshift.pipeline.scenes import furniture
from viewshift.pipeline.scenes.clutter import from_stock, litter
from viewshift.pipeline.scenes.world import Builder


@dataclass(frozen=True)
class Group:
    make: Callable[[Builder, float], object]
    """Builds the group at a given width."""
    widths: tuple[float, float]
    depth: float
    height: float
    on_wall: bool = True
    """With its back to a wall; otherwise anywhere, at any angle."""
    stocked: str | None = None
    """A class that it needs meshes of."""

    def can_be_made(self, b: Builder) -> bool:
        return self.stocked is None or IDS[self.stocked] in b.stock


def _loose(name: str, side: float, height: float, on_wall: bool = False) -> Group:
    """One mesh from the stock, in a square of this side."""

    def make(b: Builder, _width: float) -> None:
        with b.at(0, side / 2):
            from_stock(b, name, side)

    return Group(make, (side, side), side, height, on_wall, name)


def _side_table(b: Builder, width: float) -> None:
    depth, height = min(width, b.between(0.35, 0.6)), b.between(0.45, 0.8)
    if b.chance(0.6):
        top = furniture.table(b, "table", width, depth, height)
    else:
        name = str(b.rng.choice(["table", "cabinet", "chest of drawers"]))
        top = furniture.cupboard(b, name, width, depth, (0, height), drawers=2)
    litter(b, top, (-0.3 * width, 0.3 * width), (0.4 * depth, 0.6 * depth), height, lamps=0.6)


def _sleeping(b: Builder, width: float) -> None:
    furniture.bed(b, width - 1.0)
    for side in (-1, 1):
        with b.at(side * (width / 2 - 0.23)):
            if b.chance(0.8):
                _side_table(b, 0.42)


def _lounge(b: Builder, width: float) -> None:
    furniture.couch(b, "sofa", width)
    if b.chance(0.7):
        b.begin("rug")
        b.box((-width / 2, width / 2), (0.6, b.between(2.1, 2.7)), (0, 0.015))
    with b.at(-0.2, 1.3, turn=b.between(-0.1, 0.1)):
        length, height = b.between(0.6, 1.2), b.between(0.35, 0.5)
        top = furniture.table(b, "coffee table" if b.chance(0.8) else "table", length, 0.6, height)
        litter(b, top, (-0.35 * length, 0.35 * length), (0.2, 0.4), height)


def _dining(b: Builder, width: float) -> None:
    with b.at(0, 0.5):
        top = furniture.table(b, "table", width, b.between(0.85, 1.05), b.between(0.7, 0.8))
    litter(b, top, (-0.35 * width, 0.35 * width), (0.8, 1.15), 0.76)
    taken = b.between(0.3, 1) if b.chance(0.4) else 1
    seats, back = max(int(width / 0.6), 1), b.between(0.8, 1.05)
    for x in (np.arange(seats) + 0.5) * width / seats - width / 2:
        for y, turn in ((0.15, 0.0), (1.8, np.pi)):
            with b.at(x, y + b.between(-0.1, 0.1), turn=turn + b.rng.normal(0, 0.15)):
                if b.chance(taken):
                    furniture.chair(b, back)


def _worktop(b: Builder, width: float, depth: float, sink: bool, name: str = "cabinet") -> int:
    base = furniture.cupboard(b, name, width, depth, (0, 0.87), drawers=int(b.rng.integers(1, 3)))
    with b.on(base, 0, 0.01, 0.87):
        top = b.begin("countertop")
        b.box((-width / 2, width / 2), (-0.01, depth + 0.02), (0, 0.05))
    if sink:
        with b.on(top, 0, 0.08, 0.92):
            b.begin("sink", "porcelain")
            b.padded((-0.28, 0.28), (0.02, depth - 0.14), (-0.03, 0.03))
            b.cone(0, 0, (0, 0.23), (0.025, 0.02))
    if width > 1.1:
        litter(b, top, (0.35, width / 2 - 0.1), (0.15, depth - 0.15), 0.92)
    return top


def _cupboards(b: Builder, width: float) -> int:
    top = _worktop(b, width, 0.6, b.chance(0.6))
    if b.chance(0.8):
        share, z = b.between(0.4, 1) if b.chance(0.4) else 1, b.between(1.35, 1.55)
        with b.at((1 - share) * width * b.between(-0.5, 0.5)):
            furniture.cupboard(b, "cabinet", share * width, 0.35, (z, b.between(2.1, 2.35)))
    return top


def _kitchen_run(b: Builder, width: float) -> None:
    side = b.rng.choice([-1, 1])
    with b.at(-0.35 * side):
        top = _cupboards(b, width - 0.7)
        if b.chance(0.5):
            with b.on(top, 0.65 - width / 2, 0.05, 0.92):
                b.begin("microwave", "metal")
                b.box((-0.24, 0.24), (0, 0.36), (0, 0.29))
    with b.at(side * (width / 2 - 0.35)):
        name = str(b.rng.choice(["stove", "oven", "dishwasher"], p=[0.7, 0.1, 0.2]))
        b.begin(name, "black")
        b.box((-0.35, 0.35), (0, 0.63), (0, 0.93))
        if name == "stove":
            b.begin("hood", "metal", "wall")
            b.box((-0.35, 0.35), (0, 0.5), (1.6, 1.72))
            b.box((-0.14, 0.14), (0, 0.28), (1.72, 2.35))


def _island(b: Builder, width: float) -> None:
    _worktop(b, width, 0.8, b.chance(0.4), "kitchen island" if b.chance(0.4) else "cabinet")
    for x in np.arange(-width / 2 + 0.35, width / 2 - 0.2, 0.6) if b.chance(0.6) else ():
        with b.at(x, 0.92):
            furniture.stool(b)


def _vanity(b: Builder, width: float) -> None:
    _worktop(b, width, 0.52, sink=True)
    furniture.picture(b, "mirror", width - 0.1, (1.15, b.between(1.8, 2.1)))


def _toilet(b: Builder, _width: float) -> None:
    b.begin("toilet", "porcelain")
    b.padded((-0.21, 0.21), (0, 0.2), (0.35, 0.8))
    b.cone(0, 0.42, (0, 0.42), (0.14, 0.23))
    b.box((-0.12, 0.12), (0.03, 0.4), (0, 0.4))
    b.swap()


def _bathtub(b: Builder, width: float) -> None:
    b.begin("bathtub", "porcelain")
    b.box((-width / 2, width / 2), (0, 0.75), (0, 0.2))
    for y in (0, 0.66):
        b.box((-width / 2, width / 2), (y, y + 0.09), (0.2, 0.56))
    for x in (-width / 2, width / 2 - 0.09):
        b.box((x, x + 0.09), (0.09, 0.66), (0.2, 0.56))
    b.swap()


def _shower(b: Builder, width: float) -> None:
    b.begin("shower")
    b.box((-width / 2, width / 2), (0, 0.85), (0, 2.1))


def _sideboard(b: Builder, width: float) -> None:
    height = b.between(0.7, 1.1)
    name = "chest of drawers" if b.chance(0.6) else "cabinet"
    top = furniture.cupboard(b, name, width, 0.45, (0, height), drawers=3)
    b.swap()
    litter(b, top, (-0.4 * width, 0.4 * width), (0.18, 0.26), height, lamps=0.3)


def _television(b: Builder, width: float) -> None:
    name, height = str(b.rng.choice(["cabinet", "chest of drawers"])), b.between(0.4, 0.8)
    top = furniture.cupboard(b, name, width, 0.42, (0, height))
    with b.on(top, 0, 0.05, height):
        furniture.screen(b, "television", b.between(0.5, 0.8) * width)


def _desk(b: Builder, width: float) -> None:
    top = furniture.table(b, "desk", width, 0.65, 0.75)
    with b.on(top, 0, 0.1, 0.75):
        furniture.screen(b, "computer", b.between(0.4, 0.6))
    litter(b, top, (0.3, width / 2 - 0.1), (0.2, 0.5), 0.75, lamps=0.3)
    with b.at(0, 1.05, turn=np.pi + b.between(-0.6, 0.6)):
        furniture.chair(b, name="swivel chair" if b.stock and b.chance(0.5) else "chair")


def _fireplace(b: Builder, width: float) -> None:
    b.begin("fireplace")
    b.box((-width / 2, width / 2), (0, 0.3), (0, 1.15))
    b.box((-width / 2 - 0.05, width / 2 + 0.05), (0, 0.38), (1.15, 1.22))
    b.finish("black")
    b.box((-0.3 * width, 0.3 * width), (0.3, 0.31), (0.08, 0.8))
    b.swap()


def _stairs(b: Builder, width: float) -> None:
    xs = np.arange(-width / 2, width / 2 - 0.26, 0.26)
    b.begin("stairs")
    for step, x in enumerate(xs, start=1):
        b.box((x, x + 0.26), (0, 0.9), (0, 0.19 * step))
    b.begin("bannister", "fence")
    for step, x in enumerate(xs, start=1):
        b.box((x + 0.1, x + 0.15), (0.84, 0.89), (0.19 * step, 0.19 * step + 0.88))
    ends = ((xs[0], 0.97), (xs[-1] + 0.26, 0.19 * len(xs) + 0.97))
    b.hull([(x, y, z + dz) for x, z in ends for y in (0.83, 0.9) for dz in (0, 0.07)])


def _chimney_breast(b: Builder, width: float) -> None:
    b.begin("wall")
    b.box((-width / 2, width / 2), (0, b.between(0.2, 0.7)), (0, 4.6))


def _rug(b: Builder, width: float) -> None:
    b.begin("rug")
    b.box((-width / 2, width / 2), (0, 1.0), (0, 0.012))


def _ottoman(b: Builder, width: float) -> None:
    b.begin("ottoman")
    b.padded((-width / 2, width / 2), (0, 0.5), (0.02, 0.42))
    b.swap()


def _basket(b: Builder, width: float) -> None:
    b.begin("basket")
    b.cone(0, 0.25, (0, 1.1 * width), (0.4 * width, 0.5 * width))


def _plant(b: Builder, width: float) -> None:
    with b.at(0, 0.35):
        furniture.plant(b, 2 * width)


def _floor_lamp(b: Builder, _width: float) -> None:
    with b.at(0, 0.25):
        furniture.lamp(b, b.between(1.4, 1.8))


def _bookcase(b: Builder, width: float) -> None:
    furniture.bookcase(b, width, b.between(1.2, 2.1))


def _wardrobe(b: Builder, width: float) -> None:
    furniture.cupboard(
        b, "wardrobe" if b.chance(0.6) else "cabinet", width, 0.6, (0, b.between(1.9, 2.25))
    )
    b.swap()


def _refrigerator(b: Builder, width: float) -> None:
    furniture.cupboard(b, "refrigerator", width, 0.7, (0, b.between(1.7, 1.95)), drawers=2)
    b.swap()


def _chairs(b: Builder, width: float) -> None:
    for x in np.arange(0.3 - width / 2, width / 2 - 0.2, b.between(0.52, 0.7)):
        with b.at(x, 0.03):
            furniture.chair(b)


def _shelving(b: Builder, width: float) -> None:
    count, height = round(width / 0.9), b.between(0.9, 2.2)
    for x in (np.arange(count) + 0.5) * width / count - width / 2:
        with b.at(x):
            furniture.bookcase(b, width / count, height)


def _radiator(b: Builder, width: float) -> None:
    b.begin("radiator", support="wall")
    b.box((-width / 2, width / 2), (0, 0.12), (0.12, 0.75))
    b.swap()


GROUPS = {
    "bed": Group(_sleeping, (2.0, 2.9), 2.1, 1.3),
    "lounge": Group(_lounge, (1.7, 2.6), 1.95, 0.95),
    "free lounge": Group(_lounge, (1.7, 2.4), 1.95, 0.95, on_wall=False),
    "dining": Group(_dining, (1.0, 2.0), 2.0, 1.0, on_wall=False),
    "kitchen": Group(_kitchen_run, (2.0, 3.8), 0.65, 2.4),
    "worktop": Group(_cupboards, (1.0, 3.2), 0.65, 2.4),
    "island": Group(_island, (1.2, 2.2), 1.3, 1.0, on_wall=False),
    "refrigerator": Group(_refrigerator, (0.65, 0.82), 0.72, 2.0),
    "vanity": Group(_vanity, (0.8, 1.6), 0.55, 2.1),
    "toilet": Group(_toilet, (0.6, 0.7), 0.7, 0.85),
    "bathtub": Group(_bathtub, (1.5, 1.8), 0.75, 0.6),
    "shower": Group(_shower, (0.85, 1.3), 0.85, 2.1),
    "sideboard": Group(_sideboard, (0.8, 1.6), 0.47, 1.3),
    "television": Group(_television, (1.2, 1.9), 0.45, 1.45),
    "desk": Group(_desk, (1.1, 1.7), 1.15, 1.2),
    "fireplace": Group(_fireplace, (1.2, 1.7), 0.4, 1.25),
    "stairs": Group(_stairs, (2.2, 3.4), 0.9, 3.0),
    "pier": Group(_chimney_breast, (0.4, 1.5), 0.7, 3.5),
    "armchair": Group(lambda b, w: furniture.couch(b, "armchair", w), (0.8, 1), 1, 1, False),
    "chair": Group(lambda b, _: furniture.chair(b), (0.5, 0.5), 0.5, 1.0, on_wall=False),
    "ottoman": Group(_ottoman, (0.5, 1.0), 0.5, 0.45, on_wall=False),
    "rug": Group(_rug, (0.8, 2.0), 1.0, 0.0, on_wall=False),
    "basket": Group(_basket, (0.35, 0.5), 0.5, 0.55),
    "plant": Group(_plant, (0.45, 0.85), 0.7, 1.6),
    "lamp": Group(_floor_lamp, (0.5, 0.5), 0.5, 1.8),
    "bookcase": Group(_bookcase, (0.7, 1.5), 0.35, 2.1),
    "wardrobe": Group(_wardrobe, (1.0, 2.2), 0.62, 2.25),
    "sofa": Group(lambda b, w: furniture.couch(b, "sofa", w), (1.4, 2.1), 1, 1),
    "wall armchair": Group(lambda b, w: furniture.couch(b, "armchair", w), (0.7, 1.1), 1, 1),
    "bare bed": Group(furniture.bed, (0.9, 1.9), 2.1, 1.3),
    "chairs": Group(_chairs, (1.1, 3.0), 0.55, 1.0),
    "shelving": Group(_shelving, (1.2, 3.2), 0.35, 2.2),
    "side table": Group(_side_table, (0.4, 1.3), 0.6, 1.3),
    "radiator": Group(_radiator, (0.6, 1.2), 0.15, 0.8, stocked="radiator"),
    "person": _loose("person", 0.7, 1.9),
    "pool table": _loose("pool table", 2.6, 0.9),
    "column": _loose("column", 0.5, 2.6),
    **{name: _loose(name, 0.6, 0.7) for name in ("box", "bag", "plaything", "animal")},
    **{name: _loose(name, 0.6, 0.9, on_wall=True) for name in ("ashcan", "washer", "apparel")},
    **{name: _loose(name, 1.4, 1.0) for name in ("bench", "cradle", "bicycle")},
}

# The chance of each group, in the order in which they claim space.
ROOM_KINDS: dict[str, list[tuple[str, float]]] = {
    "living": [
        *[("lounge", 0.8), ("television", 0.7), ("fireplace", 0.35), ("free lounge", 0.35)],
        *[("armchair", 0.8), ("armchair", 0.4), ("bookcase", 0.5), ("lamp", 0.6), ("plant", 0.7)],
        *[("dining", 0.3), ("ottoman", 0.3), ("sideboard", 0.3), ("pier", 0.3)],
        *[("sofa", 0.4), ("wall armchair", 0.4), ("side table", 0.6), ("pool table", 0.05)],
    ],
    "bedroom": [
        *[("bed", 0.9), ("wardrobe", 0.6), ("sideboard", 0.7), ("desk", 0.3), ("armchair", 0.3)],
        *[("rug", 0.4), ("plant", 0.3), ("basket", 0.3), ("pier", 0.2)],
        *[("side table", 0.3), ("television", 0.2), ("lamp", 0.2), ("cradle", 0.05)],
        *[("bare bed", 0.15), ("wall armchair", 0.2), ("apparel", 0.1)],
    ],
    "kitchen": [
        *[("kitchen", 1), ("refrigerator", 0.9), ("worktop", 0.8), ("island", 0.7)],
        *[("dining", 0.6), ("plant", 0.3), ("basket", 0.3), ("pier", 0.2)],
    ],
    "dining": [("dining", 1), ("sideboard", 0.8), ("plant", 0.7), ("bookcase", 0.4), ("lamp", 0.3)],
    "study": [
        *[("desk", 1), ("bookcase", 0.9), ("bookcase", 0.4), ("armchair", 0.5), ("rug", 0.5)],
        *[("plant", 0.5), ("chair", 0.4), ("lounge", 0.2)],
    ],
    "bathroom": [
        *[("vanity", 1), ("bathtub", 0.7), ("toilet", 1), ("shower", 0.6), ("basket", 0.4)],
        *[("rug", 0.4), ("washer", 0.2)],
    ],
    "hall": [("stairs", 0.4), ("sideboard", 0.4), ("rug", 0.5), ("plant", 0.4), ("pier", 0.3)],
}
ANY_ROOM = [
    *[("person", 0.15), ("person", 0.05), ("box", 0.3), ("ashcan", 0.3), ("bag", 0.15)],
    *[("plaything", 0.1), ("radiator", 0.15), ("bench", 0.05), ("column", 0.05), ("animal", 0.04)],
]
# What a crowded home has as well.
CROWDS: dict[str, list[tuple[str, float]]] = {
    "kitchen": [("worktop", 1), ("worktop", 0.7), ("wardrobe", 0.5)],
    "living": [("sofa", 0.7), ("dining", 0.5), ("worktop", 0.3), ("shelving", 0.4)],
    "study": [("desk", 0.9), ("desk", 0.6), ("shelving", 0.8), ("dining", 0.5), ("chairs", 0.4)],
    "dining": [("dining", 0.8), ("chairs", 0.5), ("wardrobe", 0.4), ("person", 0.5)],
    "any": [
        *[("side table", 0.6), ("sideboard", 0.5), ("chair", 0.5), ("bookcase", 0.3)],
        *[("box", 0.5), ("bag", 0.4), ("basket", 0.3), ("plaything", 0.2), ("lamp", 0.3)],
    ],
}
