"""An input file as an upright picture, whether it is an image or a NumPy array."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from viewshift.core.errors import InputError
from viewshift.core.io.images import open_image
from viewshift.inputs.exif import exif_focal_length

MAX_PIXELS = 80_000_000
_NPY_START = b"\x93NUMPY"


@dataclass(frozen=True)
class Picture:
    image: Image.Image
    lossy: bool = False
    focal: float | None = None
    """From EXIF, over the diagonal."""


def read_picture(path: Path) -> Picture:
    if not path.is_file():
        raise InputError(
            f"{path} is a folder, not a file" if path.is_dir() else f"there is no such file: {path}"
        )
    if not path.stat().st_size:
        raise InputError(f"{path} is empty")
    try:
        with path.open("rb") as file:
            is_array = file.read(len(_NPY_START)) == _NPY_START
        return _read_array(path) if is_array else _read_image(path)
    except InputError:
        raise
    except Exception as error:  # on damaged bytes, Pillow and NumPy raise a dozen kinds
        raise InputError(f"{path} is not a readable image or array: {error}") from error


def _require_within_limit(path: Path, pixels: int) -> None:
    if pixels > MAX_PIXELS:
        raise InputError(f"{path.name} is over the limit of {MAX_PIXELS // 10**6} megapixels")


def _read_image(path: Path) -> Picture:
    with open_image(path) as stored:
        _require_within_limit(path, stored.width * stored.height)
        lossy, focal = stored.format in ("JPEG", "MPO"), exif_focal_length(stored)
        image = ImageOps.exif_transpose(stored)
    return Picture(image.convert("RGB") if image.mode in ("LAB", "CMYK") else image, lossy, focal)


def _read_array(path: Path) -> Picture:
    array = np.load(path, mmap_mode="r", allow_pickle=False)
    array = array.squeeze() if array.ndim > 2 else array
    is_rgb = array.ndim == 3 and array.shape[2] in (3, 4) and array.dtype == np.uint8
    if not array.size or not (is_rgb or (array.ndim == 2 and array.dtype.kind in "iuf")):
        raise InputError(
            f"{path.name} holds {array.dtype} of shape {array.shape}; a map is H x W class ids "
            "(of scores, take the argmax), or H x W x 3 uint8 colours"
        )
    _require_within_limit(path, array.shape[0] * array.shape[1])
    return Picture(Image.fromarray(np.array(array, np.uint8 if is_rgb else np.float32)))
