"""Cityscapes' label ids (not its train ids) as ADE20K classes."""

import numpy as np

from viewshift.core.labels.vocabulary import IDS

_NAMES = {
    **{6: "earth", 7: "road", 8: "sidewalk", 9: "land", 10: "earth", 11: "building", 12: "wall"},
    **{13: "fence", 14: "railing", 15: "bridge", 16: "building", 17: "pole", 18: "pole"},
    **{19: "traffic light", 20: "signboard", 21: "tree", 22: "grass", 23: "sky", 24: "person"},
    **{25: "person", 26: "car", 27: "truck", 28: "bus", 29: "van", 30: "truck", 31: "bus"},
    **{32: "minibike", 33: "bicycle"},
}
ADE_IDS = {number: IDS[_NAMES.get(number, "unknown")] for number in range(34)}
_BUILDING_VEGETATION_SKY = (11, 21, 23)


def looks_like_cityscapes(ids: np.ndarray) -> bool:
    """Read as ADE20K's, such a map would have a road under cabinets, cars and paintings."""
    top = ids[: max(len(ids) // 3, 1)]
    above = np.isin(top, _BUILDING_VEGETATION_SKY).mean()
    return bool(ids.max() < len(ADE_IDS) and (ids == 7).any() and above > 0.4)


def to_ade(ids: np.ndarray) -> np.ndarray:
    return np.array([*ADE_IDS.values()], np.uint8)[ids]
