"""What a class says about geometry."""

from typing import Literal, get_args

import numpy as np

from viewshift.core.labels.vocabulary import CLASS_COUNT, IDS

Support = Literal["floor", "wall", "ceiling", "object"]
SUPPORTS: tuple[Support, ...] = get_args(Support)


def among(names: str) -> np.ndarray:
    """A table that is true for these classes, which are separated by commas."""
    return np.isin(np.arange(CLASS_COUNT), [IDS[name.strip()] for name in names.split(",")])


IS_GROUND = among(
    """floor, rug, road, sidewalk, path, grass, earth, field, sand, land, water, sea, river, lake,
    runway, dirt track, swimming pool"""
)
IS_SHELL = (IS_GROUND & ~among("rug")) | among("wall, ceiling, sky")
"""The surfaces that enclose a place. Everything else is an object in it."""
IS_FLAT = among(
    """windowpane, painting, mirror, door, screen door, curtain, blind, poster, bulletin board,
    trade name, rug"""
)
IS_ROUNDED = among(
    """tree, plant, flower, mountain, rock, person, animal, pillow, cushion, sculpture, plaything,
    bag, apparel, food, vase, pot, lamp, chandelier, light, sconce, fan"""
)
IS_MASS = among("building, house, skyscraper, tower, hovel, mountain, hill, tree, palm")
"""What makes a skyline."""
IS_OUTDOOR = (IS_GROUND & ~among("floor, rug, swimming pool")) | IS_MASS | among("sky")
IS_INDOOR = among(
    """floor, ceiling, rug, bed, cabinet, sofa, armchair, curtain, wardrobe, desk, bathtub, toilet,
    sink, countertop, refrigerator, stove, shelf, bookcase, chest of drawers, painting, mirror"""
)

# Classes that no generated world has, by the class that is most like them in size and place.
_LOOK_ALIKES = {
    "grass": "earth, field, sand, land",
    "road": "runway, dirt track",
    "sidewalk": "path",
    "water": "sea, river, lake, swimming pool",
    "building": "skyscraper, tower, grandstand, bridge",
    "house": "hovel, tent, booth",
    "mountain": "hill, waterfall",
    "tree": "palm",
    "car": "bus, truck, van, boat, ship, airplane",
    "rock": "fountain, pier",
    "streetlight": "pole, traffic light, flag",
    "signboard": "awning",
    "fence": "railing",
    "stairs": "stairway, escalator, step",
    "bicycle": "minibike",
    "painting": "poster, bulletin board, trade name",
    "door": "screen door",
    "chair": "seat",
    "cabinet": "counter, bar, case, buffet, base, conveyer belt",
    "wardrobe": "arcade machine, tank",
    "bed": "stage",
    "curtain": "canopy",
    "pillow": "blanket",
    "plaything": "ball",
    "computer": "monitor, screen, crt screen",
}
LIKE = np.arange(CLASS_COUNT, dtype=np.uint8)
for _model, _others in _LOOK_ALIKES.items():
    LIKE[among(_others)] = IDS[_model]


def is_outdoors(layout: np.ndarray) -> bool:
    """A ceiling counts most, since windows may show more of the outside than a room has floor."""
    areas = np.bincount(layout.ravel(), minlength=CLASS_COUNT)
    inside = areas[IS_INDOOR].sum() + 3 * areas[IDS["ceiling"]] + areas[IDS["wall"]] / 2
    return bool(areas[IS_OUTDOOR].sum() + 2 * areas[IDS["sky"]] > inside)
