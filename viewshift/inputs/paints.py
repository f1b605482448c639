"""The few colours that a map was painted with, found again after blurring or compression.

Only the flat insides of regions are believed: an edge's blend or ripple can be any class's colour.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np
from scipy.spatial import KDTree
from skimage.measure import label

from viewshift.core.errors import InputError
from viewshift.inputs.edges import settle_edges, spread, square

FLATNESS = (2, 6, 16, 36)
"""The ranges within 3x3 pixels that count as flat. A small region may be so only by the last."""
MIN_FLAT_SHARE = 0.3
MIN_PATCH, SURE_PATCH = 3, 40
"""In pixels."""
MAX_PATCHES, MAX_PAINTS = 1000, 255
REACH = 12
"""How far an edge's ripple goes, in pixels."""
SAME = 2.5
"""The RGB distance within which two patches are one paint even where nothing ripples."""
SAMPLES = 2000
STEP_COST = 8
OUTLINE_SHARE = 0.012
"""Of the longer side."""
_IF_A_PHOTO = "to be a map; if it is a photo, pass --kind photo"


@dataclass(frozen=True)
class Paints:
    colours: np.ndarray
    doubts: np.ndarray
    """How far off each colour may be, as an RGB distance."""
    luma_doubts: np.ndarray
    """Likewise for its brightness, which compression keeps far better than hue."""
    thin: np.ndarray
    """Those that are only ever lines, such as outlines."""
    areas: np.ndarray
    index: np.ndarray
    """Each pixel's paint."""

    @classmethod
    def exact(cls, colours: np.ndarray, index: np.ndarray) -> "Paints":
        sure = np.zeros(len(colours))
        return cls(colours, sure, sure, sure > 0, np.bincount(index.ravel()), index)


@dataclass(frozen=True)
class _Patch:
    rows: np.ndarray
    columns: np.ndarray
    colour: np.ndarray


def distinct_colours(rgb: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The colours, and each pixel's index into them."""
    # A table of all colours is several times faster than sorting the pixels.
    packed = cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA).view("<i4")[..., 0] & 0xFFFFFF
    seen, place = np.zeros(2**24, bool), np.zeros(2**24, np.int32)
    seen[packed] = True
    values = np.flatnonzero(seen)
    place[values] = np.arange(len(values))
    return values[:, None] >> [0, 8, 16] & 255, place[packed]


def find_paints(rgb: np.ndarray, distinct: np.ndarray, which: np.ndarray) -> Paints:
    """The other arguments are the picture's `distinct_colours`."""
    roughness = spread(rgb, 3)
    if (roughness <= FLATNESS[-2]).mean() < MIN_FLAT_SHARE:
        raise InputError(f"has too few flat regions {_IF_A_PHOTO}")
    noise = _ripple(roughness)
    colours, seeds = _sow(rgb, roughness, noise)
    if not len(colours):
        raise InputError(f"has too few flat regions {_IF_A_PHOTO}")
    distance, nearest = KDTree(colours).query(distinct)
    # A pixel is inside if pixels near its own colour join it to a seed of that colour.
    alike = np.where(distance <= 3 + 3 * noise, nearest, -1).astype(np.int16)[which]
    alike = np.where(seeds >= 0, seeds, alike)
    parts = label(alike, background=-1, connectivity=1)
    seeded = np.zeros(parts.max() + 1, bool)
    seeded[parts[seeds >= 0]] = True
    index = settle_edges(rgb, alike, colours, seeded[parts], STEP_COST)
    return _measure(rgb, index, noise)


def _ripple(roughness: np.ndarray) -> float:
    """How rough the picture is a little way from its edges. 0 if nothing compressed it."""
    edges = (roughness > FLATNESS[-1]).view(np.uint8)
    band = cv2.dilate(edges, square(11)) > cv2.dilate(edges, square(5))
    return float(np.percentile(roughness[band], 60)) if band.any() else 1.0


def _pixels_by_number(numbers: np.ndarray) -> list[np.ndarray]:
    """For each number from 0, the flat places that hold it. -1 is left out."""
    places = np.flatnonzero(numbers >= 0)
    # On 16 bits, a stable sort is a quick radix sort.
    held = numbers.take(places).astype(np.int16)
    return np.split(places[np.argsort(held, kind="stable")], np.cumsum(np.bincount(held)))[:-1]


def _patches(rgb: np.ndarray, roughness: np.ndarray) -> Iterator[_Patch]:
    """A less flat patch counts only where no flatter one of some size was found."""
    taken = np.zeros(roughness.shape, bool)
    for limit in FLATNESS:
        flat = (roughness <= limit).view(np.uint8)
        parts = cv2.connectedComponents(flat, connectivity=4)[1].astype(np.int32, copy=False)
        areas = np.bincount(parts.ravel())
        areas[0] = areas[parts[taken]] = 0
        kept = np.argsort(-areas)[: min((areas >= MIN_PATCH).sum(), MAX_PATCHES)]
        numbers = np.full(len(areas), -1, np.int16)
        numbers[kept] = np.arange(len(kept))
        for places in _pixels_by_number(numbers[parts]):
            taken.ravel()[places] |= len(places) >= SURE_PATCH
            sample = rgb.reshape(-1, 3)[places[:: len(places) // SAMPLES + 1]]
            rows, columns = np.divmod(places, rgb.shape[1])
            yield _Patch(rows, columns, np.median(sample, axis=0))


def _sow(rgb: np.ndarray, roughness: np.ndarray, noise: float) -> tuple[np.ndarray, np.ndarray]:
    """The paints, and a map of the patches that surely have them, with -1 elsewhere."""
    colours, seeds = np.empty((0, 3)), np.full(roughness.shape, -1, np.int16)
    for patch in sorted(_patches(rgb, roughness), key=lambda patch: -len(patch.rows)):
        if seeds[patch.rows[0], patch.columns[0]] >= 0:
            continue
        # Ripples average out over a large patch.
        ripple = noise * min(3, 15 / np.sqrt(len(patch.rows)))
        unlike = np.linalg.norm(colours - patch.colour, axis=1)
        around = _paints_around(seeds, patch)
        if len(around) and unlike[around].min() <= SAME + ripple:
            paint = around[unlike[around].argmin()]
        elif _is_narrow(patch) and _is_blend(patch.colour, colours[around], SAME + ripple):
            continue
        elif len(colours) and unlike.min() <= SAME + ripple / 2:
            paint = unlike.argmin()
        elif (paint := len(colours)) < MAX_PAINTS:
            colours = np.vstack([colours, patch.colour])
        else:
            raise InputError(f"has too many colours {_IF_A_PHOTO}")
        seeds[patch.rows, patch.columns] = paint
    return colours, seeds


def _paints_around(seeds: np.ndarray, patch: _Patch) -> np.ndarray:
    rows, columns = (
        slice(max(at.min() - REACH, 0), at.max() + REACH, np.ptp(at) // 256 + 1)
        for at in (patch.rows, patch.columns)
    )
    return np.flatnonzero(np.bincount(seeds[rows, columns].ravel() + 1)[1:])


def _is_narrow(patch: _Patch) -> bool:
    return len(patch.rows) < 5 * (1 + max(np.ptp(patch.rows), np.ptp(patch.columns)))


def _is_blend(colour: np.ndarray, others: np.ndarray, slack: float) -> bool:
    """Of two of the others. Sharpening overshoots them a little."""
    for one, other in combinations(others[:12], 2):
        along = np.clip((colour - one) @ (other - one) / np.sum((other - one) ** 2), -0.15, 1.15)
        if np.linalg.norm(one + along * (other - one) - colour) <= slack:
            return True
    return False


def _measure(rgb: np.ndarray, index: np.ndarray, noise: float) -> Paints:
    """Each paint's colour is taken where its regions are deepest: the deeper, the surer."""
    within = (spread(index, 3) == 0).view(np.uint8)
    within[[0, -1]] = within[:, [0, -1]] = 0
    depth = cv2.distanceTransform(within, cv2.DIST_L1, 3, dstType=cv2.CV_8U).ravel()
    areas = np.bincount(index.ravel())
    colours, deepest, usual = np.zeros((len(areas), 3)), np.zeros(len(areas)), np.zeros(len(areas))
    for paint, own in enumerate(_pixels_by_number(index)):
        sample = own[:: len(own) // (20 * SAMPLES) + 1]
        middle, usual[paint], deepest[paint] = np.percentile(depth[sample], [60, 98, 100])
        deep = sample[depth[sample] >= min(middle, REACH)]
        colours[paint] = np.median(rgb.reshape(-1, 3)[deep], axis=0)
    thin = (2 * usual < max(OUTLINE_SHARE * max(index.shape), 7)) & (areas < areas.max())
    return Paints(colours, (2 * noise + 6) / (1 + deepest), 4 / (1 + deepest), thin, areas, index)
