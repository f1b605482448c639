"""Why a map's colours fit no palette, and what to do about it."""

import numpy as np
from PIL import Image

from viewshift.inputs.colour_maps import StrangeColours
from viewshift.inputs.legend import Legend

PASS_A_LEGEND = "pass --legend FILE, with lines such as"
_VOC_START = [0, 0, 0, 128, 0, 0, 0, 128, 0, 128, 128, 0]
TONE_MAPPED_WHITE = 232
"""AgX and Filmic bring no channel of a plain colour above this."""


def explain_colours(error: StrangeColours, image: Image.Image, legend: Legend) -> str:
    if legend.colours:
        return (
            f"has colours that the legend lacks: {error.names}. Add a line for each; "
            "or, to look the rest up in ADE20K's palette, pass --kind colours as well"
        )
    if (image.getpalette() or [])[: len(_VOC_START)] == _VOC_START:
        return (
            "has Pascal VOC's palette, so its ids are not ADE20K's. To say what each is, "
            f"{PASS_A_LEGEND} `18 sofa`; if they are ADE20K ids after all, pass --kind ids"
        )
    if _has_margins(np.array(image.convert("RGBA"))):
        cause = (
            "seems to be a plotted figure of a map, with margins. "
            "Save the map itself, as ids or as ADE20K colours"
        )
    elif _looks_tone_mapped(error):
        cause = (
            "has colours that look tone-mapped, as by Blender's AgX or Filmic. "
            "Render it with the view transform Standard"
        )
    else:
        return (
            f"{error}. To name them, {PASS_A_LEGEND} `#ffffff wall`; "
            "if it is a photo, pass --kind photo"
        )
    return f"{cause}. If it is a painted map, it {error}: {PASS_A_LEGEND} `#ffffff wall`"


def _has_margins(rgba: np.ndarray) -> bool:
    border = np.concatenate([rgba[0], rgba[-1], rgba[:, 0], rgba[:, -1]])
    return bool(((border[:, 3] == 0) | (border[:, :3] == 255).all(axis=1)).mean() > 0.95)


def _looks_tone_mapped(error: StrangeColours) -> bool:
    """Most of ADE20K's colours have a full channel. Here none has, beside its wall, road or sky."""
    red, green, blue = error.colours.T
    grey = (np.ptp(error.colours, axis=1) < 5) & (red > 105) & (red < 160)
    sky = (abs(green - blue) < 12) & (green > 160) & (red < green - 30)
    return bool(error.colours.max() <= TONE_MAPPED_WHITE and (grey | sky).any())
