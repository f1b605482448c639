"""Class ids from a map of colours, in whichever known palette makes it a scene."""

import io
from collections.abc import Mapping, Sequence
from operator import attrgetter

import cv2
import numpy as np
from PIL import Image, ImageCms
from scipy.spatial import KDTree

from viewshift.core.errors import InputError
from viewshift.core.geometry.warp import fill_nearest
from viewshift.core.io.images import stretch_nearest
from viewshift.core.labels.vocabulary import IDS
from viewshift.inputs.choosing import choose
from viewshift.inputs.paints import MAX_PAINTS, Paints, distinct_colours, find_paints
from viewshift.inputs.palette_fit import ROUNDING, PaletteFit
from viewshift.inputs.vocabularies import ADE_PALETTE, PALETTES, Colour, Vocabulary

ADE_COLOURS = dict(ADE_PALETTE.entries)
JPEG_NEAR = 14
MAX_DITHER_SHARE = 0.01
COLOURS_NAMED = 6


class StrangeColours(InputError):
    def __init__(self, paints: Paints, lacking: np.ndarray) -> None:
        largest = np.argsort(-paints.areas * lacking)[: min(lacking.sum(), COLOURS_NAMED)]
        self.names = ", ".join(map(hex_colour, paints.colours[largest]))
        self.colours = paints.colours[~paints.thin]
        super().__init__(f"has colours that name no class ({self.names})")


def hex_colour(colour: np.ndarray) -> str:
    return "#" + colour.astype(np.uint8).tobytes().hex()


def looks_painted(rgb: np.ndarray) -> bool:
    """A map is mostly a few exact colours, or mostly near a palette's; a photo is neither."""
    sample = stretch_nearest(rgb, *np.minimum(rgb.shape[:2], 300))
    colours, index = distinct_colours(sample)
    counts = np.bincount(index.ravel())
    shares = np.sort(counts)[::-1] / counts.sum()
    if shares[:24].sum() > 0.6 and shares[:200].sum() > 0.9:
        return True
    # The commonest colour is left out: it may be a photo's plain background.
    if shares[1:24].sum() > 0.55 * (1 - shares[0]):
        return True
    lit = colours.max(axis=1) > JPEG_NEAR
    for palette in PALETTES if shares[:24].sum() > 0.4 else PALETTES[:1]:
        near = KDTree(palette.keys).query(colours, distance_upper_bound=JPEG_NEAR)[0]
        if counts[lit & np.isfinite(near)].sum() > max(0.7 * counts[lit].sum(), 0.2 * index.size):
            return True
    return False


def read_colours(rgb: np.ndarray, known: Mapping[Colour, int], lossy: bool) -> np.ndarray:
    palette = Vocabulary("the given colours", "colours", [*known.items()])
    return read_in_palettes(rgb, [palette], lossy, None, [])


def read_in_palettes(
    rgb: np.ndarray,
    palettes: Sequence[Vocabulary],
    lossy: bool,
    profile: bytes | None,
    notes: list[str],
) -> np.ndarray:
    """The first is the usual one. Raises `StrangeColours` if none of them fits."""
    forms = {palette: _as_stored(palette, profile) for palette in palettes}
    paints = _paints(rgb, [form for some in forms.values() for form in some], lossy)
    fits = {
        palette: min((PaletteFit(palette, form, paints) for form in some), key=attrgetter("misfit"))
        for palette, some in forms.items()
    }
    if not (whole := [fit for fit in fits.values() if not fit.lacks.any()]):
        # If most of the map is in one palette, the rest is what needs naming.
        most = (fit for fit in fits.values() if fit.lacks @ paints.areas < paints.index.size / 2)
        raise StrangeColours(paints, next(most, fits[palettes[0]]).lacks)
    least = min(fit.misfit for fit in whole)
    readings = {fit.palette: fit.classes() for fit in whole if fit.misfit <= least + ROUNDING}
    chosen = choose(paints.index, readings, palettes[0], notes)
    if chosen is ADE_PALETTE and IDS["road"] in readings[chosen]:
        notes.append(
            "ADE20K gives road and skyscraper one colour, which was read as road; "
            "a legend line `#8c8c8c skyscraper` changes that"
        )
    return fill_nearest(readings[chosen][paints.index], ~fits[chosen].strange[paints.index])


def _paints(rgb: np.ndarray, palettes: list[np.ndarray], lossy: bool) -> Paints:
    colours, index = distinct_colours(rgb)
    if not lossy and len(colours) <= MAX_PAINTS + 1:
        if any(KDTree(one).query(colours)[0].max() <= ROUNDING for one in palettes):
            return Paints.exact(colours, index)
        if _is_dithered(rgb):
            raise InputError(
                "is dithered: its regions are dots of other colours. Save the map again as RGB, "
                "or with dithering off; if it is a photo, pass --kind photo"
            )
    return find_paints(rgb, colours, index)


def _as_stored(palette: Vocabulary, profile: bytes | None) -> list[np.ndarray]:
    """Its colours, and the same in the file's ICC profile: some tools convert, some only tag."""
    colours = np.array(palette.keys, np.uint8)
    if profile is None:
        return [colours]
    try:
        converted = ImageCms.profileToProfile(
            Image.fromarray(colours[None]), ImageCms.createProfile("sRGB"), io.BytesIO(profile)
        )
    except ImageCms.PyCMSError:
        return [colours]
    return [colours, np.array(converted)[0]]


def _is_dithered(rgb: np.ndarray) -> bool:
    """Lone dots everywhere. White and black ones are left out: they may be slanting outlines."""
    stands_out = cv2.absdiff(rgb, cv2.medianBlur(rgb, 3))[1:-1, 1:-1] > 24
    between = (rgb[1:-1, 2:] == rgb[1:-1, :-2]) & (rgb[2:, 1:-1] == rgb[:-2, 1:-1])
    rows, columns, _ = np.nonzero(stands_out & between)
    dots = rgb[rows + 1, columns + 1]
    tinted = (dots.max(axis=1) > 24) & (dots.min(axis=1) < 230)
    return bool(tinted.sum() > MAX_DITHER_SHARE * rgb.size)
