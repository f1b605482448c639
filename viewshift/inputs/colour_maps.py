"""Class ids from a map of colours, whose edges may be soft or JPEG-blurred."""

from collections.abc import Mapping

import cv2
import numpy as np
from scipy.spatial import KDTree

from viewshift.core.errors import InputError
from viewshift.core.geometry.warp import fill_nearest
from viewshift.core.labels.vocabulary import PALETTE
from viewshift.inputs.legend import Colour

# In reverse, so that of two classes with one colour (road and skyscraper) the first wins.
ADE_COLOURS = {
    tuple(colour): index for index, colour in reversed(list(enumerate(PALETTE.tolist())))
}
NEAR, JPEG_NEAR, SAME = 6, 14, 3
"""RGB distances within which a colour counts as a known one."""
FLAT_RANGE, JPEG_FLAT_RANGE = 2, 8
JPEG_BLOCK = 16
MAX_STRANGE_SHARE = 0.002
COLOURS_NAMED = 6


def hex_colour(colour: np.ndarray) -> str:
    return "#" + colour.astype(np.uint8).tobytes().hex()


def distinct_colours(rgb: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The colours, each pixel's index into them, and their counts."""
    packed = rgb[..., 0].astype(np.int32) << 16 | rgb[..., 1].astype(np.int32) << 8 | rgb[..., 2]
    values, index, counts = np.unique(packed, return_inverse=True, return_counts=True)
    return np.stack([values >> 16, values >> 8 & 255, values & 255], axis=1), index, counts


def looks_painted(rgb: np.ndarray) -> bool:
    """A map is mostly a few exact colours, or mostly near the palette's; a photo is neither."""
    colours, _, counts = distinct_colours(
        rgb[:: max(len(rgb) // 400, 1), :: max(len(rgb) // 400, 1)]
    )
    near = KDTree(PALETTE[1:]).query(colours)[0] < JPEG_NEAR
    commonest = np.sort(counts)[::-1]
    few = commonest[:24].sum() > 0.6 * counts.sum() and commonest[:200].sum() > 0.9 * counts.sum()
    return bool(few or counts[near].sum() > 0.7 * counts.sum())


def read_colours(rgb: np.ndarray, known: Mapping[Colour, int], lossy: bool) -> np.ndarray:
    palette, classes = np.array(list(known)), np.array(list(known.values()), dtype=np.uint8)
    colours, index, counts = distinct_colours(rgb)
    distance, choice = KDTree(palette).query(colours)
    if not distance.any() and not lossy:
        return classes[choice][index]
    # Only the flat insides of regions are trusted. A blend on an edge can be any class's colour.
    reach = 5 if lossy else 3
    window = np.ones((reach, reach), np.uint8)
    spread = cv2.morphologyEx(rgb, cv2.MORPH_GRADIENT, window).max(axis=2)
    flat, near = (
        spread <= (JPEG_FLAT_RANGE if lossy else FLAT_RANGE),
        distance[index] < (JPEG_NEAR if lossy else NEAR),
    )
    strange = np.bincount(index[flat & ~near], minlength=len(colours))
    if strange.sum() > MAX_STRANGE_SHARE * counts.sum() or not (flat & near).any():
        worst = np.argsort(-(strange if strange.any() else counts))[:COLOURS_NAMED]
        names = [
            hex_colour(colours[i])
            for i in worst
            if strange[i] > 0.02 * strange.max() or not strange.any()
        ]
        raise InputError(f"has colours that name no class ({', '.join(names)})")
    # A JPEG's fringe can be flat too, but it is neither broad nor quite the colour of a class.
    trusted = flat & near
    if lossy:
        exact = np.bincount(choice[index[flat & (distance[index] < SAME)]], minlength=len(classes))
        broad = cv2.erode(trusted.view(np.uint8), window, iterations=2).view(bool)
        solid = np.isin(np.arange(len(classes)), choice[index[broad]])
        apart = np.linalg.norm(palette[:, None] - palette[solid], axis=2) > 2 * JPEG_NEAR
        # Of two such colours that are nearly alike, one that is seldom exact is the other's fringe.
        near_counts = np.bincount(choice[index[trusted]], minlength=len(classes))
        outdone = (~apart & (exact[solid] > exact[:, None])).any(axis=1)
        solid &= ~(outdone & (exact < near_counts / 2))
        solid |= (exact > JPEG_BLOCK) & apart.all(axis=1)
        trusted &= solid[choice][index] | ~solid.any()
    return classes[_settle_edges(rgb, palette, choice[index], trusted, JPEG_BLOCK if lossy else 6)]


def _settle_edges(
    rgb: np.ndarray, palette: np.ndarray, choice: np.ndarray, trusted: np.ndarray, reach: int
) -> np.ndarray:
    """Each other pixel takes the most alike of the trusted colours around it."""
    result, best = fill_nearest(choice, trusted).copy(), np.full(choice.shape, np.inf, np.float32)
    window = np.ones((2 * reach + 1, 2 * reach + 1), np.uint8)
    for candidate in np.unique(choice[trusted]):
        around = cv2.dilate((trusted & (choice == candidate)).view(np.uint8), window).view(bool)
        rows, columns = np.nonzero(around & ~trusted)
        unlike = np.linalg.norm(rgb[rows, columns] - palette[candidate], axis=1)
        better = unlike < best[rows, columns]
        best[rows[better], columns[better]], result[rows[better], columns[better]] = (
            unlike[better],
            candidate,
        )
    return result
