"""Read a label map in whichever form another tool wrote it, or say what it seems to be."""

from dataclasses import dataclass, field

import numpy as np
from PIL import Image

from viewshift.core.errors import InputError
from viewshift.core.labels.vocabulary import CLASS_COUNT, IDS, PALETTE, UNKNOWN
from viewshift.inputs.choosing import choose
from viewshift.inputs.colour_maps import (
    ADE_COLOURS,
    StrangeColours,
    looks_painted,
    read_in_palettes,
)
from viewshift.inputs.diagnosis import PASS_A_LEGEND, explain_colours
from viewshift.inputs.id_maps import StrangeIds, full_ade_layout, read_in_vocabularies
from viewshift.inputs.kinds import Kind
from viewshift.inputs.legend import Legend
from viewshift.inputs.vocabularies import (
    ADE_FULL,
    BLACK,
    ID_VOCABULARIES,
    PALETTES,
    ROAD_GREY,
    Vocabulary,
)

_GREY_MODES = ("1", "L", "LA", "I", "I;16", "I;16B", "F")
MIN_FULL_SHARE = 0.4
"""Of a picture in ADE20K's full encoding, the least that the 150 classes cover."""


@dataclass(frozen=True)
class Reading:
    """How to read an input. Errors from here follow the file's name."""

    kind: Kind = "auto"
    zero_based: bool = False
    legend: Legend = field(default_factory=Legend)

    def id_vocabularies(self) -> list[Vocabulary]:
        """Those that it allows, with the usual one first."""
        if self.legend != Legend():
            entries = [*self.legend.ids.items()]
            wanted = entries and self.kind != "colours"
            return [Vocabulary("the legend's ids", "ids", entries)] if wanted else []
        if self == Reading():
            return list(ID_VOCABULARIES)
        kind = "ids" if self.kind == "auto" else self.kind
        family = [one for one in ID_VOCABULARIES if one.kind.startswith(kind)]
        return [one for one in family if one.zero_based == self.zero_based] or family

    def palettes(self) -> list[Vocabulary]:
        """Likewise."""
        if given := self.legend.colours:
            # A legend that only picks skyscraper over road speaks of ADE20K's own palette.
            amends = self.kind == "colours" or given == {ROAD_GREY: IDS["skyscraper"]}
            rest = ADE_COLOURS if amends else {BLACK: UNKNOWN}
            entries = [*(rest | given).items()]
            return [Vocabulary("the legend's colours", "colours", entries, is_legend=True)]
        if self.kind == "auto" and (self.zero_based or self.legend.ids):
            return []
        return [one for one in PALETTES if self.kind in ("auto", one.kind)]


def is_photo(image: Image.Image, reading: Reading) -> bool:
    if reading != Reading():
        return reading.kind == "photo"
    return image.mode not in (*_GREY_MODES, "P") and not looks_painted(
        np.array(image.convert("RGB"))
    )


def read_label_map(
    image: Image.Image, lossy: bool, reading: Reading, notes: list[str]
) -> np.ndarray:
    if (values := _stored_ids(image, lossy, reading)) is not None:
        layout = _translate_ids(values, reading, notes)
    else:
        layout = _translate_colours(image, lossy, reading, notes)
    if image.has_transparency_data:
        layout = np.where(np.array(image.convert("RGBA"))[..., 3] < 128, UNKNOWN, layout)
    if not layout.any():
        raise InputError("has no labelled pixel: all of it reads as 0, unknown")
    return layout.astype(np.uint8)


def _stored_ids(image: Image.Image, lossy: bool, reading: Reading) -> np.ndarray | None:
    """The numbers that the file stores, or None if it is its colours that carry the classes."""
    if not reading.id_vocabularies():
        return None
    palettes = reading.palettes()
    if image.mode == "P" and (not palettes or _index_is_id(image, reading)):
        return np.array(image)
    if image.mode in _GREY_MODES:
        grey = np.array(image.convert("L") if image.mode in ("1", "LA") else image)
    else:
        grey, green, blue = map(np.array, image.convert("RGB").split())
        if (grey != green).any() or (grey != blue).any():
            if not palettes:
                raise InputError(
                    "holds colours, not ids; leave out --zero-based, --kind and id legends"
                )
            return None
        greys = {(value,) * 3 for value in np.unique(grey).tolist()}
        if palettes and (lossy or greys <= {*palettes[0].keys}):
            return None
    if lossy:
        raise InputError(
            "is a grey JPEG, and JPEG changes values, so they cannot be class ids. Use the PNG "
            "that it was made from; or, if it is a photo, pass --kind photo"
        )
    return grey


def _index_is_id(image: Image.Image, reading: Reading) -> bool:
    used = np.flatnonzero(image.histogram())
    colours = np.reshape(image.getpalette() or [], (-1, 3))
    if used.max() >= len(colours):
        return False
    if reading.kind == "cityscapes":
        return not {*map(tuple, colours[used].tolist())} <= {*reading.palettes()[0].keys}
    ade = used.max() < CLASS_COUNT and (colours[used] == PALETTE[used]).all()
    return bool(ade and reading == Reading())


def _translate_ids(values: np.ndarray, reading: Reading, notes: list[str]) -> np.ndarray:
    allowed = reading.id_vocabularies()
    try:
        return read_in_vocabularies(values, allowed, notes)
    except StrangeIds as error:
        if reading.legend.ids:
            lacking = ", ".join(error.names[:20])
            raise InputError(f"has ids that the legend lacks: {lacking}") from error
        name, last = allowed[0].name, max(allowed[0].keys)
        raise InputError(
            f"{error}, but {name} are whole numbers that end at {last}. "
            f"For another vocabulary, {PASS_A_LEGEND} `7 sofa`; for a grey photo, pass --kind photo"
        ) from error


def _translate_colours(
    image: Image.Image, lossy: bool, reading: Reading, notes: list[str]
) -> np.ndarray:
    rgb = np.array(image.convert("RGB"))
    if image.has_transparency_data:
        rgb[np.array(image.convert("RGBA"))[..., 3] < 128] = BLACK
    if (full := _full_ade(rgb, reading, notes)) is not None:
        return full
    palettes, profile = reading.palettes(), image.info.get("icc_profile")
    try:
        return read_in_palettes(rgb, palettes, lossy, profile, notes)
    except StrangeColours as error:
        raise InputError(explain_colours(error, image, reading.legend)) from error


def _full_ade(rgb: np.ndarray, reading: Reading, notes: list[str]) -> np.ndarray | None:
    if reading.kind == ADE_FULL.kind:
        if (layout := full_ade_layout(rgb)) is None:
            raise InputError(f"is not in {ADE_FULL.name}, whose red is 0, 10, 20 and so on")
        return layout
    if reading != Reading() or (layout := full_ade_layout(rgb)) is None:
        return None
    if (layout > 0).mean() < MIN_FULL_SHARE:
        return None
    present = np.bincount(layout.ravel()) > 0
    choose(layout, {ADE_FULL: np.arange(len(present)) * present}, None, notes)
    return layout
