"""Small label maps, and the ways in which they reach a reader."""

import io

import numpy as np
from footage import room
from PIL import Image

from viewshift import read_source
from viewshift.core.labels.vocabulary import IDS

SEEDS = range(8)


def drawn(ground, **boxes):
    """Each box is top, bottom, left and right, from 0 to 1."""
    layout = np.full((192, 256), IDS[ground], np.uint8)
    for name, box in boxes.items():
        top, bottom, left, right = (np.array(box) * np.repeat(layout.shape, 2)).astype(int)
        layout[top:bottom, left:right] = IDS[name]
    return layout


def street():
    return drawn(
        "sky",
        building=(0.15, 0.6, 0, 0.45),
        tree=(0.2, 0.6, 0.65, 0.95),
        grass=(0.6, 1, 0.8, 1),
        sidewalk=(0.6, 1, 0, 0.2),
        road=(0.6, 1, 0.2, 0.8),
        car=(0.55, 0.75, 0.4, 0.6),
    )


MAPS = [room(192, 256), street()]


def damaged(rgb, form, **settings):
    Image.fromarray(rgb).save(file := io.BytesIO(), form, **settings)
    return Image.open(file).convert("RGB")


def read(folder, picture, reading=None, **settings):
    """By way of a PNG."""
    image = Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture
    image.save(folder / "map.png", **settings)
    return read_source(folder / "map.png", reading, fov=60)
