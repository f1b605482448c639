"""Surface patterns, and the finishes that each class comes in."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.ndimage import gaussian_filter

from viewshift.core.labels.vocabulary import IDS, PALETTE

PATTERN_SIDE = 128
PATTERNS = ("plaster", "cloth", "wood", "planks", "tiles", "bricks", "stripes", "slats", "blotches")


@dataclass(frozen=True)
class Material:
    light: np.ndarray
    dark: np.ndarray
    """The pattern blends from the light colour (0) to this one (1)."""
    pattern: int
    metres: float
    """The side of one repeat of the pattern."""
    glow: float


@cache
def pattern_bank() -> np.ndarray:
    """Tileable patterns in 0-1, in the order of `PATTERNS`."""
    rng = np.random.default_rng(0)
    y, x = np.mgrid[:PATTERN_SIDE, :PATTERN_SIDE]

    def noise(*blur: float) -> np.ndarray:
        field = gaussian_filter(rng.normal(size=x.shape), blur, mode="wrap")
        return np.clip(0.5 + field / field.std() / 4, 0, 1)

    def courses(height: int, length: int, stagger: int) -> tuple[np.ndarray, np.ndarray]:
        along = (x + y // height * stagger) % PATTERN_SIDE
        joints = (y % height < 1) | (along % length < 1)
        return joints, rng.random(x.shape)[y // height, along // length]

    plank_joints, plank_tones = courses(8, 64, 27)
    tile_joints, tile_tones = courses(32, 32, 0)
    brick_joints, brick_tones = courses(8, 16, 8)
    bank = [
        0.5 * noise(8, 8) + 0.5 * noise(2, 2),
        0.5 * noise(1, 1) + 0.5 * noise(4, 4),
        noise(1, 14),
        np.maximum(plank_joints, 0.55 * plank_tones + 0.35 * noise(0.7, 10)),
        np.maximum(tile_joints, 0.25 * tile_tones + 0.2 * noise(4, 4)),
        np.where(brick_joints, 0, 0.5 + 0.5 * brick_tones),
        0.5 + 0.35 * np.sin(x * np.pi / 8) + 0.15 * np.sin(x * np.pi / 32),
        (y % 16) / 15,
        np.clip(3 * noise(6, 6) - 1, 0, 1),
    ]
    return np.stack([gaussian_filter(p.astype(np.float32), 0.5, mode="wrap") for p in bank])


# Finish: pattern, metres a repeat, how much darker the pattern gets, colours.
_FINISHES: dict[str, tuple[str, float, float, str]] = {
    "wall": ("plaster", 2.5, 0.16, "d9cdb8 c9d1c5 c5cdd6 dccbb0 d2c6bc cfcabd e0d3b4"),
    "ceiling": ("plaster", 2.5, 0.07, "fbfaf6 f6f7fa fdf9f2"),
    "floor": ("planks", 2.4, 0.45, "b98a5a a87545 c69c6d 94663f"),
    "tiled floor": ("tiles", 1.8, 0.45, "9a948a 8b9096 a39785"),
    "rug": ("blotches", 1.2, 0.45, "a0443c 41608f 8c5a78 b5654a"),
    "windowpane": ("blotches", 2.5, 0.18, "bfe2ff c8ecfa"),
    "frame": ("plaster", 1, 0.05, "f4f8ff"),
    "curtain": ("stripes", 1.1, 0.45, "b98fa0 a58fb8 c9a35c"),
    "blind": ("slats", 0.6, 0.35, "e8dfa8 dfe3b5"),
    "door": ("wood", 1.5, 0.25, "8a4b32 7d4030 965538"),
    "bed": ("cloth", 1, 0.25, "7f9fd0 8fb0d8 9a9ad0"),
    "pillow": ("cloth", 0.6, 0.1, "f5f0ff eef4ff"),
    "cushion": ("cloth", 0.5, 0.3, "e8b430 ea8a2e"),
    "sofa": ("cloth", 0.8, 0.3, "4f7d80 56707f 5a8578"),
    "armchair": ("cloth", 0.8, 0.3, "b8504a a8485e"),
    "ottoman": ("cloth", 0.8, 0.3, "8a62a8"),
    "chair": ("wood", 0.8, 0.25, "3f4454 34384a"),
    "stool": ("wood", 0.8, 0.2, "c9452e"),
    "table": ("wood", 1.2, 0.35, "5c3a24 66422a"),
    "coffee table": ("wood", 1.2, 0.2, "e0bd80 d9b878"),
    "desk": ("wood", 1.2, 0.2, "8f8f66 9a9468"),
    "cabinet": ("wood", 1.5, 0.12, "8fb09a 86a8a0 9db596"),
    "wardrobe": ("wood", 1.5, 0.2, "d8a888 dcb098"),
    "chest of drawers": ("wood", 1.2, 0.2, "44608a 3d5578"),
    "bookcase": ("wood", 1.2, 0.3, "4a3030 52343a"),
    "book": ("stripes", 0.35, 0.7, "d85040 48a0c8 e0b848"),
    "countertop": ("cloth", 0.7, 0.5, "4a4a50 55504e"),
    "refrigerator": ("wood", 2, 0.12, "a4b0c0 98a6b8"),
    "porcelain": ("plaster", 1, 0.04, "e6f8ff"),
    "metal": ("wood", 1, 0.15, "808890"),
    "black": ("plaster", 1, 0.3, "1c1e24"),
    "painting": ("blotches", 0.9, 0.6, "e8603c 38a0a8 d8b030 c04890"),
    "mirror": ("wood", 4, 0.25, "a0ccd0"),
    "shower": ("tiles", 1, 0.4, "78c0d8"),
    "towel": ("cloth", 0.5, 0.2, "f09aa8 f0a890"),
    "lamp": ("plaster", 1, 0.1, "ffe9a8 ffdf9a"),
    "plant": ("blotches", 0.35, 0.6, "5aa844 6cb048"),
    "pot": ("plaster", 0.5, 0.2, "c86a3c"),
    "vase": ("plaster", 0.5, 0.2, "28b0c0 3060d0"),
    "basket": ("bricks", 0.4, 0.4, "d0a860"),
    "fireplace": ("bricks", 1.5, 0.55, "d89880 c8a090"),
    "stairs": ("wood", 1.2, 0.3, "cc8844"),
    "grass": ("cloth", 5, 0.4, "78a840 88ac48"),
    "road": ("cloth", 6, 0.3, "5c5e64 66666a"),
    "sidewalk": ("tiles", 4.5, 0.4, "b8b4ac"),
    "house": ("slats", 2.2, 0.3, "ecd8a0 e0b090 d8dce4 c88068"),
    "roof": ("bricks", 3, 0.5, "80605c 686078"),
    "tree": ("blotches", 1.5, 0.6, "3c7838 488038"),
    "bark": ("wood", 1, 0.4, "604830"),
    "car": ("plaster", 3, 0.15, "d03030 3058c0 e8a020"),
    "fence": ("wood", 1, 0.1, "f4f0e8"),
}
_GLOWS = {"windowpane": 0.9, "lamp": 0.75, "ceiling": 0.45, "blind": 0.4, "frame": 0.3}


def pick_material(finish: str, rng: np.random.Generator) -> Material:
    """A class with no finish of its own has its colour in ADE20K's palette."""
    plain = ("plaster", 1, 0.2, PALETTE[IDS.get(finish, 0)].tobytes().hex())
    pattern, metres, contrast, colours = _FINISHES.get(finish, plain)
    base = np.array(list(bytes.fromhex(rng.choice(colours.split())))) / 255
    light = np.clip(base * rng.uniform(0.94, 1.06) + rng.normal(0, 0.012, 3), 0, 1)
    dark = rng.uniform(0.05, 0.9, 3) if finish == "painting" else light * (1 - contrast)
    return Material(
        light, dark, PATTERNS.index(pattern), metres * rng.uniform(0.8, 1.25), _GLOWS.get(finish, 0)
    )
