"""Make an exact, generated pair look like the output of a segmenter and a depth net."""

from dataclasses import replace

import cv2
import numpy as np

from viewshift.core.labels.vocabulary import CLASS_COUNT, IDS, IS_STUFF, UNKNOWN
from viewshift.pipeline.pairs.shards import Pair

OTHER_CLASS_SHARE, UNKNOWN_SHARE = 0.15, 0.05
_THINGS = np.flatnonzero(~IS_STUFF)
_GROUND = ["earth", "field", "sand", "water", "sea", "land", "river", "lake", "path", "floor"]
_UPRIGHT = ["building", "house", "skyscraper", "mountain", "hill", "tower", "hovel", "wall"]
# Stuff that the generator lacks takes the place of stuff that lies the same way.
_STAND_INS = {IDS[name]: [IDS[other] for other in _GROUND] for name in ("grass", "road")}
_STAND_INS |= {IDS[name]: [IDS[other] for other in _UPRIGHT] for name in ("house", "building")}


def smooth_noise(rng: np.random.Generator, cells: int, side: int) -> np.ndarray:
    coarse = rng.standard_normal((cells, cells), dtype=np.float32)
    return cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC)


def ragged(rng: np.random.Generator, pixels: float, *maps: np.ndarray) -> list[np.ndarray]:
    """The maps, all pushed about by one smooth random field."""
    side = len(maps[0])
    rows, columns = (
        np.clip(np.rint(axis + pixels * smooth_noise(rng, 12, side)), 0, side - 1).astype(np.intp)
        for axis in np.indices((side, side))
    )
    return [one[rows, columns] for one in maps]


def roughened(pair: Pair, rng: np.random.Generator) -> Pair:
    side = len(pair.source_layout)
    renamed = np.arange(CLASS_COUNT, dtype=np.uint8)
    swapped = _THINGS[rng.random(len(_THINGS)) < OTHER_CLASS_SHARE]
    renamed[swapped] = rng.choice(_THINGS, len(swapped))
    renamed[_THINGS[rng.random(len(_THINGS)) < UNKNOWN_SHARE]] = UNKNOWN
    for class_id, others in _STAND_INS.items():
        if rng.random() < 0.5:
            renamed[class_id] = rng.choice(others)
    changes = {}
    pixels = rng.uniform(0, 1.5) * side / 128
    for view in ("source", "target"):
        maps = (getattr(pair, f"{view}_{kind}") for kind in ("layout", "instances"))
        layout, instances = ragged(rng, pixels, *maps)
        layout = renamed[layout]
        if view == "source" and rng.random() < 0.3:
            layout[smooth_noise(rng, 10, side) > 1.7] = UNKNOWN
        changes[f"{view}_layout"] = layout
        changes[f"{view}_instances"] = instances * (layout != UNKNOWN)
    return replace(pair, **changes)
