"""Class ids from a map of numbers, in whichever known vocabulary makes it a scene."""

from collections.abc import Sequence

import cv2
import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.geometry.warp import fill_nearest
from viewshift.core.labels.vocabulary import UNKNOWN
from viewshift.inputs.choosing import choose
from viewshift.inputs.edges import settle_edges, spread
from viewshift.inputs.vocabularies import ADE_FULL, ADE_IDS, Vocabulary

IGNORE = (255, -1)
"""What training code stores for "no label"."""
LINES = 128
MIN_SLOPES, MIN_SLOPED_SHARE = 40, 0.3
MIN_FLAT_SHARE = 0.4
OVERSHOOT = 2


class StrangeIds(InputError):
    def __init__(self, strange: list[float]) -> None:
        self.names = [f"{value:g}" for value in strange]
        super().__init__(f"holds the value {self.names[-1]}")


def read_in_vocabularies(
    values: np.ndarray,
    vocabularies: Sequence[Vocabulary],
    notes: list[str],
) -> np.ndarray:
    """The first is the usual one. Raises `StrangeIds`, with those it lacks, if none fits."""
    values = values.astype(np.float32)
    if not np.isfinite(values).all():
        raise InputError("holds NaN or infinity; use 0 for unknown")
    if _is_blended(values):
        values = _unblended(values)
        notes.append("it was resized with blending, so its edges went to the classes beside them")
    used = np.unique(values)
    readings, strange = {}, []
    for one in vocabularies:
        table = dict.fromkeys(IGNORE, UNKNOWN) | dict(one.entries)
        strange.append([value for value in used.tolist() if value not in table])
        if not strange[-1]:
            readings[one] = np.array([table[value] for value in used.tolist()], np.uint8)
    if not readings:
        raise StrangeIds(strange[0])
    # Ids that have an "ignore" mostly count from 0, so the usual reading loses its head start.
    doubted = ADE_IDS in vocabularies and len(vocabularies) > 1 and np.isin(IGNORE, used).any()
    usual = None if doubted else vocabularies[0]
    index = np.searchsorted(used, values)
    return readings[choose(index, readings, usual, notes)][index]


def _is_blended(values: np.ndarray) -> bool:
    """A map's edges are steps, and blending makes slopes of them."""
    slopes = edges = 0
    for lines in (values, values.T):
        rise = np.sign(change := np.diff(lines[:: len(lines) // LINES + 1]))
        slopes += (rise[:, 1:] * rise[:, :-1] > 0).sum()
        # Between ids that are 1 apart there is no value to blend to.
        edges += (np.abs(change) > 1).sum()
    return bool(slopes > max(MIN_SLOPES, MIN_SLOPED_SHARE * edges))


def _unblended(values: np.ndarray) -> np.ndarray:
    rough = (spread(values, 3) > 0).view(np.uint8)
    # A slope between ids that are close has flat steps, up to half as wide as the steep slopes.
    half_width = np.median(cv2.distanceTransform(rough, cv2.DIST_C, 3)[rough > 0].clip(max=32))
    inside, deep = (spread(values, times * int(half_width) + 1) == 0 for times in (2, 4))
    # Sharp filters overshoot, which leaves flat bands of nearly the region's own id.
    if (narrow := inside & ~np.isin(values, np.unique(values[deep]))).any():
        inside &= ~narrow | (np.abs(values - fill_nearest(values, deep)) > OVERSHOOT)
    ids = np.unique(values[inside])
    if inside.mean() < MIN_FLAT_SHARE or len(ids) > 255:
        raise InputError(
            "has values that change from pixel to pixel, so they cannot be class ids; "
            "for a grey photo, pass --kind photo"
        )
    regions = np.searchsorted(ids, values)
    return ids[settle_edges(values[..., None], regions, ids[:, None], inside, step_cost=0.5)]


def full_ade_layout(rgb: np.ndarray) -> np.ndarray | None:
    """None if the colours cannot be the full encoding. Its other 3,000 classes become unknown."""
    red = rgb[..., 0]
    if red.max() > 140 or (red % 10).any():
        return None
    classes = np.zeros(15 * 256, np.uint8)
    classes[ADE_FULL.keys] = ADE_FULL.classes
    return classes[red.astype(np.uint16) // 10 * 256 + rgb[..., 1]]
