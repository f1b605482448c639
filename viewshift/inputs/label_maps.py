"""Read a label map in whichever form another tool wrote it, or say what it seems to be."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from PIL import Image

from viewshift.core.errors import InputError
from viewshift.core.labels import cityscapes
from viewshift.core.labels.vocabulary import CLASS_COUNT, IDS, PALETTE, UNKNOWN
from viewshift.inputs.colour_maps import ADE_COLOURS, looks_painted, read_colours
from viewshift.inputs.legend import Legend

Kind = Literal["auto", "ids", "colours", "cityscapes", "photo"]
IGNORE = 255
_GREY_MODES = ("1", "L", "LA", "I", "I;16", "I;16B", "F")
_VOC_START = [0, 0, 0, 128, 0, 0, 0, 128, 0, 128, 128, 0]
_PASS_A_LEGEND = "pass --legend FILE, with lines such as"


@dataclass(frozen=True)
class Reading:
    """How to read an input. Errors from here follow the file's name."""

    kind: Kind = "auto"
    zero_based: bool = False
    legend: Legend = field(default_factory=Legend)


def is_photo(image: Image.Image, reading: Reading) -> bool:
    if reading.kind != "auto" or reading.zero_based or reading.legend != Legend():
        return reading.kind == "photo"
    return image.mode not in (*_GREY_MODES, "P") and not looks_painted(
        np.array(image.convert("RGB"))
    )


def read_label_map(
    image: Image.Image, lossy: bool, reading: Reading, notes: list[str]
) -> np.ndarray:
    values = _stored_ids(image, lossy, reading)
    if values is not None:
        unsaid = reading == Reading()
        if reading.kind == "cityscapes" or (unsaid and cityscapes.looks_like_cityscapes(values)):
            notes += ["its ids were read as Cityscapes'; --kind ids reads ADE20K's"] * unsaid
            reading = Reading("ids", legend=Legend(ids=cityscapes.ADE_IDS))
        layout = _translate_ids(values, reading)
    else:
        layout = _translate_colours(image, lossy, reading, notes)
    if image.mode in ("RGBA", "LA", "PA") or "transparency" in image.info:
        layout = np.where(np.array(image.convert("RGBA"))[..., 3] < 128, UNKNOWN, layout)
    if not layout.any():
        raise InputError("has no labelled pixel: all of it reads as 0, unknown")
    return layout.astype(np.uint8)


def _stored_ids(image: Image.Image, lossy: bool, reading: Reading) -> np.ndarray | None:
    """The numbers that the file stores, or None if it is its colours that carry the classes."""
    if reading.kind == "colours" or reading.legend.colours:
        return None
    asked = reading.kind in ("ids", "cityscapes") or reading.zero_based or bool(reading.legend.ids)
    if image.mode == "P" and (asked or _index_is_id(image)):
        return np.array(image)
    if image.mode in _GREY_MODES:
        grey = np.array(image.convert("L") if image.mode in ("1", "LA") else image)
    else:
        rgb = np.array(image.convert("RGB"))
        grey = rgb[..., 0]
        if (rgb != grey[..., None]).any():
            if asked:
                raise InputError(
                    "holds colours, not ids; leave out --zero-based, --kind and id legends"
                )
            return None
        if not asked and (lossy or all((v, v, v) in ADE_COLOURS for v in np.unique(grey).tolist())):
            return None
    if lossy:
        raise InputError(
            "is a grey JPEG, and JPEG changes values, so they cannot be class ids. Use the PNG "
            "that it was made from; or, if it is a photo, pass --kind photo"
        )
    return grey


def _index_is_id(image: Image.Image) -> bool:
    used = np.unique(np.array(image))
    colours = np.reshape(image.getpalette() or [], (-1, 3))
    return bool(
        used.max() < min(CLASS_COUNT, len(colours)) and (colours[used] == PALETTE[used]).all()
    )


def _translate_ids(values: np.ndarray, reading: Reading) -> np.ndarray:
    used, index = np.unique(values, return_inverse=True)
    if reading.legend.ids:
        table = {IGNORE: UNKNOWN} | reading.legend.ids
        if missing := [str(value) for value in used.tolist() if value not in table]:
            raise InputError(f"has ids that the legend lacks: {', '.join(missing[:20])}")
        return np.array([table[value] for value in used.tolist()])[index]
    ids = (
        np.where(used == IGNORE, UNKNOWN, used.astype(np.float64) + 1)
        if reading.zero_based
        else used
    )
    wrong = used[~np.isin(ids, np.arange(CLASS_COUNT))]
    if len(wrong) == 0:
        return ids[index]
    if wrong.tolist() == [IGNORE]:
        raise InputError(
            "holds 255, so it seems to count classes from 0 and use 255 for 'ignore'. If they are "
            f"ADE20K's classes, pass --zero-based; for others (NYU40, Cityscapes), "
            f"{_PASS_A_LEGEND} `0 wall`"
        )
    raise InputError(
        f"holds the value {wrong[-1]}, but ADE20K ids end at 150. For another vocabulary, "
        f"{_PASS_A_LEGEND} `{wrong[-1]} sofa`; for a grey photo, pass --kind photo"
    )


def _translate_colours(
    image: Image.Image, lossy: bool, reading: Reading, notes: list[str]
) -> np.ndarray:
    rgba = np.array(image.convert("RGBA"))
    rgb = np.where(rgba[..., 3:] < 128, 0, rgba[..., :3])
    try:
        layout = read_colours(rgb, ADE_COLOURS | reading.legend.colours, lossy)
    except InputError as error:
        if (image.getpalette() or [])[: len(_VOC_START)] == _VOC_START:
            raise InputError(
                "has Pascal VOC's palette, so its ids are not ADE20K's. To say what each is, "
                f"{_PASS_A_LEGEND} `18 sofa`; if they are ADE20K ids after all, pass --kind ids"
            ) from error
        if _has_margins(rgba):
            raise InputError(
                "seems to be a plotted figure of a map, with margins. Save the map itself, as ids "
                f"or as ADE20K colours. If it is a painted map, it {error}: "
                f"{_PASS_A_LEGEND} `#ffffff wall`"
            ) from error
        raise InputError(
            f"{error}. To name them, {_PASS_A_LEGEND} `#ffffff wall`; "
            "if it is a photo, pass --kind photo"
        ) from error
    if (layout == IDS["road"]).any() and not reading.legend.colours:
        notes.append(
            "ADE20K gives road and skyscraper one colour, which was read as road; "
            "a legend line `#8c8c8c skyscraper` changes that"
        )
    return layout


def _has_margins(rgba: np.ndarray) -> bool:
    border = np.concatenate([rgba[0], rgba[-1], rgba[:, 0], rgba[:, -1]])
    return bool(((border[:, 3] == 0) | (border[:, :3] == 255).all(axis=1)).mean() > 0.95)
