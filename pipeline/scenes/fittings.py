"""Doors, windows and whatever hangs on a wall whose face is y = 0."""

from itertools import pairwise

import numpy as np

from viewshift.pipeline.scenes import furniture
from viewshift.pipeline.scenes.clutter import litter
from viewshift.pipeline.scenes.world import Builder, Span


def _leaf(b: Builder, x: Span, top: float) -> None:
    b.box(x, (0, 0.04), (0.01, top))
    for z in ((0.2, 0.9), (1.05, top - 0.2)):
        b.box((x[0] + 0.14, x[1] - 0.14), (-0.008, 0.048), z)
    b.finish("metal")
    b.box((x[1] - 0.16, x[1] - 0.04), (-0.04, 0.08), (0.98, 1.01))


def doorway(b: Builder, width: float, top: float, half_wall: float) -> None:
    """In the middle of the wall: perhaps a frame, perhaps an open door."""
    half, reach = width / 2, half_wall + 0.015
    if b.chance(0.25):
        return
    b.begin("door", support="wall")
    for side in (-1, 1):
        b.box((side * (half - 0.015), side * (half + 0.08)), (-reach, reach), (0, top))
    b.box((-half - 0.08, half + 0.08), (-reach, reach), (top - 0.015, top + 0.08))
    if b.chance(0.65):
        with b.at(-half, half_wall, turn=b.between(0.5, 3) * b.chance(0.8)):
            b.begin("door")
            _leaf(b, (0, width), top - 0.02)


def window(b: Builder, width: float, z: Span, dressing: str = "none") -> None:
    half = width / 2
    b.begin("windowpane", support="wall")
    b.box((-half, half), (0, 0.015), z)
    b.finish("frame")
    bars = np.linspace(-half, half, max(round(width / 0.75), 1) + 1)
    for x in bars:
        b.box((x - 0.035, x + 0.035), (0, 0.04), z)
    for level in (*z, sum(z) / 2)[: b.rng.integers(2, 4)]:
        b.box((-half - 0.05, half + 0.05), (0, 0.05), (level - 0.035, level + 0.035))
    if dressing == "curtain":
        hem, spread = (0.05 if b.chance(0.7) else z[0] - 0.1), b.between(0.05, 0.3) * width
        for side in (-1, 1):
            b.begin("curtain", support="wall")
            b.box((side * (half + 0.22), side * (half - spread)), (0.03, 0.12), (hem, z[1] + 0.15))
    if dressing == "blind":
        hem = z[0] + 0.08 + (z[1] - z[0]) * max(b.between(-0.6, 0.7), 0)
        for left, right in pairwise(bars if b.chance(0.5) else bars[[0, -1]]):
            b.begin("blind", support="wall")
            b.box((left + 0.06, right - 0.06), (0.02, 0.06), (hem, z[1] - 0.06))


def hang(b: Builder, name: str, width: float, z: Span) -> None:
    if name == "door":
        b.begin("door", support="wall")
        _leaf(b, (-width / 2, width / 2), z[1])
    elif name == "towel":
        b.begin("towel", support="wall")
        b.padded((-width / 2, width / 2), (0.02, 0.09), z)
    elif name == "clock":
        b.begin("clock", "black", "wall")
        b.ball((0, 0.02, sum(z) / 2), (width / 2, 0.03, width / 2))
    elif name == "sconce":
        b.begin(name, "lamp", "wall")
        b.cone(0, 0.1, z, (0.05, 0.1))
    elif name == "shelf":
        index = b.begin(name, "bookcase", "wall")
        b.box((-width / 2, width / 2), (0, 0.25), (z[0], z[0] + 0.04))
        litter(b, index, (-width / 2, width / 2), (0.12, 0.14), z[0] + 0.04)
    elif name == "television":
        b.begin(name, "black", "wall")
        b.box((-width / 2, width / 2), (0, 0.08), z)
    else:
        furniture.picture(b, name, width, z)
