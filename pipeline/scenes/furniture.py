"""Single pieces of furniture. Each stands at its frame's origin with its back on y = 0."""

from itertools import pairwise

import numpy as np

from viewshift.pipeline.scenes.world import Builder


def legs(b: Builder, width: float, depth: float, height: float, thickness: float = 0.05) -> None:
    for x in (-width / 2, width / 2 - thickness):
        for y in (0, depth - thickness):
            b.box((x, x + thickness), (y, y + thickness), (0, height))


def table(b: Builder, name: str, width: float, depth: float, height: float) -> int:
    index = b.begin(name)
    if abs(width - depth) < 0.2 and b.chance(0.5):
        b.cone(0, depth / 2, (height - 0.04, height), (width / 2, width / 2))
        b.cone(0, depth / 2, (0.03, height - 0.04), (0.07, 0.05))
        b.cone(0, depth / 2, (0, 0.03), (width / 4, width / 4))
    else:
        b.box((-width / 2, width / 2), (0, depth), (height - b.between(0.04, 0.12), height))
        legs(b, width, depth, height - 0.04, b.between(0.05, 0.09))
        if height < 0.65 and b.chance(0.5):
            b.box((-width / 2, width / 2), (0, depth), (0.12, 0.16))
    b.swap()
    return index


def chair(b: Builder, back_height: float = 0.92, name: str = "chair") -> None:
    b.begin(name, "chair")
    legs(b, 0.44, 0.44, 0.43, 0.045)
    b.padded((-0.23, 0.23), (0, 0.46), (0.41, 0.49))
    b.padded((-0.23, 0.23), (0, 0.06), (0.62 if back_height < 0.9 else 0.47, back_height))
    b.swap()


def stool(b: Builder) -> None:
    b.begin("stool")
    legs(b, 0.3, 0.3, 0.65, 0.04)
    b.cone(0, 0.15, (0.65, 0.72), (0.21, 0.2))
    b.swap()


def couch(b: Builder, name: str, width: float) -> None:
    half, depth, arm = width / 2, b.between(0.8, 0.95), b.between(0.55, 0.68)
    index = b.begin(name)
    legs(b, width - 0.1, depth - 0.05, 0.1)
    b.padded((-half, half), (0, depth), (0.07, 0.32))
    b.padded((-half, half), (0, 0.24), (0.25, b.between(0.78, 1.0)))
    for side in (-1, 1):
        b.padded((side * half, side * (half - 0.17)), (0, depth), (0.25, arm))
    edges = np.linspace(-half + 0.17, half - 0.17, max(round(width / 0.8), 1) + 1)
    for left, right in pairwise(edges):
        b.padded((left, right), (0.2, depth + 0.02), (0.3, 0.47))
    if width > 2.1 and b.chance(0.4):
        b.padded((half - 0.85, half), (depth - 0.1, depth + 0.6), (0.07, 0.47))
    b.swap()
    seats = (-half + 0.4, half - 0.4, 0) if width > 1.2 else (0,) * b.chance(0.3)
    for x in seats[: b.rng.integers(0, 4)]:
        with b.on(index, x, 0.38, 0.45, b.between(-0.4, 0.4)):
            b.begin("cushion" if b.chance(0.8) else "pillow")
            b.padded((-0.2, 0.2), (-0.05, 0.1), (0, 0.38))


def bed(b: Builder, width: float) -> None:
    half, top = width / 2, b.between(0.5, 0.68)
    index = b.begin("bed")
    b.padded((-half, half), (0.05, 2.05), (0.12, top))
    b.padded((-half - 0.02, half + 0.02), (0.7, 2.07), (0.25, top + 0.03))
    b.box((-half - 0.03, half + 0.03), (0, 0.08), (0, b.between(0.9, 1.4)))
    legs(b, width, 2.05, 0.15, 0.08)
    b.swap()
    for x in (-half / 2, half / 2) if width > 1.2 and b.chance(0.8) else (0,):
        with b.on(index, x, 0.36, top, b.between(-0.1, 0.1)):
            b.begin("pillow" if b.chance(0.8) else "cushion")
            b.padded((-0.3, 0.3), (-0.19, 0.19), (-0.02, b.between(0.12, 0.32)))
    if b.chance(0.25):
        with b.on(index, b.between(-0.6, 0.6) * half, b.between(0.9, 1.8), top, b.between(-1, 1)):
            b.begin("book")
            b.box((-0.15, 0.15), (-0.11, 0.11), (0, 0.05))


def cupboard(
    b: Builder, name: str, width: float, depth: float, z: tuple[float, float], drawers: int = 1
) -> int:
    finish = name if name in ("wardrobe", "chest of drawers", "refrigerator") else "cabinet"
    index = b.begin(name, finish, "wall" if z[0] > 0 else None)
    b.box((-width / 2, width / 2), (0, depth - 0.02), z)
    xs = np.linspace(-width / 2, width / 2, max(round(width / 0.55), 1) + 1)
    zs = np.linspace(z[0] + 0.04, z[1], drawers + 1)
    fronts = [(*across, *up) for across in pairwise(xs) for up in pairwise(zs)]
    for left, right, low, high in fronts:
        b.box((left + 0.02, right - 0.02), (depth - 0.02, depth), (low + 0.015, high - 0.015))
    b.finish("metal")
    for left, right, low, high in fronts:
        x, level = (left + right) / 2, low + 0.7 * (high - low)
        b.box((x - 0.06, x + 0.06), (depth, depth + 0.02), (level, level + 0.025))
    return index


def bookcase(b: Builder, width: float, height: float) -> None:
    half, levels = width / 2, np.linspace(0.05, height - 0.03, round(height / 0.38) + 1)
    open_backed = b.chance(0.4)
    index = b.begin("shelf" if open_backed else "bookcase", "bookcase")
    if open_backed:
        legs(b, width, 0.33, height, 0.04)
    else:
        b.box((-half, half), (0, 0.02), (0, height))
        for x in (-half, half - 0.03):
            b.box((x, x + 0.03), (0, 0.33), (0, height))
    for z in levels:
        b.box((-half, half), (0, 0.33), (z, z + 0.035))
    for z in () if b.swap() else levels[:-1]:
        with b.on(index, b.between(-0.15, 0.15) * width, 0.16, z + 0.035):
            if b.chance(0.7):
                b.begin("book")
                b.box((-0.28 * width, 0.28 * width), (-0.1, 0.12), (0, b.between(0.18, 0.27)))
            else:
                vase(b)


def lamp(b: Builder, height: float) -> None:
    radius = 0.13 + 0.06 * height
    b.begin("lamp")
    b.cone(0, 0, (height - 0.26, height), (radius, radius * b.between(0.55, 1)))
    b.finish("metal")
    b.cone(0, 0, (0, height - 0.26), (0.035, 0.02))
    b.cone(0, 0, (0, 0.03), (0.1, 0.08))
    b.swap()


def plant(b: Builder, height: float) -> None:
    pot = 0.25 * height
    index = b.begin("pot")
    b.cone(0, 0, (0, pot), (0.4 * pot, 0.55 * pot))
    with b.on(index, 0, 0, pot):
        b.begin("plant")
        b.cone(0, 0, (0, 0.45 * height), (0.025, 0.015))
        for _ in range(7):
            x, y = b.rng.normal(0, 0.09 * height, 2)
            radius = height * b.between(0.08, 0.16)
            b.ball((x, y, height * b.between(0.2, 0.65)), (radius, radius, radius * 1.2))
        b.swap()


def vase(b: Builder) -> None:
    height = b.between(0.2, 0.32)
    b.begin("vase")
    b.ball((0, 0, 0.38 * height), (0.09, 0.09, 0.4 * height))
    b.cone(0, 0, (0.6 * height, height), (0.035, 0.055))
    b.swap()


def screen(b: Builder, name: str, width: float) -> None:
    b.begin(name, "black")
    b.box((-width / 2, width / 2), (0.1, 0.15), (0.08, 0.08 + 0.57 * width))
    b.box((-0.04, 0.04), (0.08, 0.12), (0, 0.2))
    b.box((-0.18, 0.18), (0.03, 0.22), (0, 0.02))
    b.swap()


def picture(b: Builder, name: str, width: float, z: tuple[float, float]) -> None:
    b.begin(name, support="wall")
    b.box((-width / 2 + 0.04, width / 2 - 0.04), (0, 0.035), (z[0] + 0.04, z[1] - 0.04))
    b.finish("metal" if name == "mirror" else "black")
    b.box((-width / 2, width / 2), (0, 0.03), z)


def ceiling_light(b: Builder, height: float) -> None:
    drop = b.between(0.35, 0.65) + max(height - 2.8, 0) / 2
    if b.chance(0.55):
        b.begin("light", "lamp", "ceiling")
        b.cone(0, 0, (height - 0.08, height), (0.13, b.between(0.14, 0.24)))
        return
    many = b.chance(0.5)
    b.begin("chandelier" if many else "lamp", "lamp", "ceiling")
    for angle in np.arange(5) * 2 * np.pi / 5 if many else ():
        b.ball((0.24 * np.cos(angle), 0.24 * np.sin(angle), height - drop + 0.1), (0.1, 0.1, 0.1))
    b.cone(0, 0, (height - drop, height - drop + 0.2), (0.22, 0.06))
    b.finish("metal")
    b.cone(0, 0, (height - drop + 0.2, height), (0.015, 0.015))
