"""What people leave on tops and on the floor."""

import numpy as np

from viewshift.core.labels.vocabulary import IDS
from viewshift.pipeline.scenes import furniture
from viewshift.pipeline.scenes.world import Builder, Span

_SMALL = "bottle box plate food glass flower sculpture computer tray clock plaything bag fan"


def from_stock(b: Builder, name: str, longest: float) -> None:
    """A mesh of the class at about its own size, standing at the frame's origin."""
    shapes = b.stock[IDS[name]]
    shape = shapes[b.rng.integers(len(shapes))]
    scale = b.rng.lognormal(0, 0.2 if longest < 1 else 0.07)
    size = shape.size * min(scale, longest / shape.size[:2].max())
    b.begin(name)
    with b.at(z=size[2] / 2):
        b.add(shape.mesh.scaled(size))


def ornament(b: Builder, lamps: float) -> None:
    stocked = [name for name in _SMALL.split() if IDS[name] in b.stock]
    kind = b.rng.integers(4)
    if b.chance(lamps):
        furniture.lamp(b, b.between(0.35, 0.75))
    elif stocked and b.chance(0.6):
        from_stock(b, str(b.rng.choice(stocked)), 0.45)
    elif kind == 0:
        furniture.vase(b)
    elif kind == 1:
        furniture.plant(b, b.between(0.3, 0.7))
    elif kind == 2:
        b.begin("book")
        b.box((-0.13, 0.13), (-0.1, 0.1), (0, b.between(0.03, 0.12)))
    else:
        b.begin("basket")
        b.cone(0, 0, (0, b.between(0.08, 0.2)), (0.1, 0.14))


def litter(b: Builder, carrier: int, x: Span, y: Span, z: float, lamps: float = 0) -> None:
    """Things on a top, of which `x` and `y` are the usable part."""
    count = int(b.rng.integers(0, 2 + int((x[1] - x[0]) / (0.4 if b.stock else 0.8))))
    for left in x[0] + (x[1] - x[0]) * np.arange(count) / max(count, 1):
        along = left + (x[1] - x[0]) / count * b.between(0.3, 0.7)
        with b.on(carrier, along, b.between(*y), z, b.between(-1, 1)):
            ornament(b, lamps)
