"""A photo's lens from its EXIF."""

import numpy as np
from PIL import ExifTags, Image

FULL_FRAME_DIAGONAL_MM = 43.27
_MILLIMETRES_IN = {2: 25.4, 3: 10.0, 4: 1.0}


def exif_focal_length(image: Image.Image) -> float | None:
    """Over the picture's diagonal, which rotation and resizing leave unchanged."""
    tags, names = image.getexif().get_ifd(ExifTags.IFD.Exif), ExifTags.Base
    if equivalent := tags.get(names.FocalLengthIn35mmFilm):
        return float(equivalent) / FULL_FRAME_DIAGONAL_MM
    focal, density = tags.get(names.FocalLength), tags.get(names.FocalPlaneXResolution)
    unit = _MILLIMETRES_IN.get(tags.get(names.FocalPlaneResolutionUnit, 2))
    if not (focal and density and unit):
        return None
    size = (
        tags.get(names.ExifImageWidth, image.width),
        tags.get(names.ExifImageHeight, image.height),
    )
    return float(focal) * float(density) / unit / float(np.hypot(*size))
