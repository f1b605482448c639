"""Frames, label maps and depth maps on disk."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from jaxtyping import Float, UInt8
from PIL import Image

from viewshift.core.errors import InputError
from viewshift.core.labels.vocabulary import CLASS_COUNT

FRAME_SUFFIXES = (".jpg", ".jpeg", ".png")
DEPTH_SUFFIXES = (*FRAME_SUFFIXES, ".npy")
ASPECT_SLACK = 0.03
MAX_MEDIAN_METRES = 200


def files_by_stem(folder: Path, suffixes: tuple[str, ...] = FRAME_SUFFIXES) -> dict[str, Path]:
    """A folder's images in name order, without hidden files such as macOS's `._name.jpg`."""
    return {
        path.stem: path for path in sorted(folder.glob("[!.]*")) if path.suffix.lower() in suffixes
    }


def name_order(name: str) -> str:
    """A sort key that puts 2.jpg before 10.jpg."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)


@contextmanager
def open_image(path: Path, data: bytes | None = None) -> Iterator[Image.Image]:
    """With `data`, the picture lies inside the file, and these are its bytes."""
    try:
        with Image.open(path if data is None else io.BytesIO(data)) as image:
            yield image
    except InputError:
        raise
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"{path} is not a readable image: {error}") from error


def _read(path: Path, mode: str | None = None) -> np.ndarray:
    with open_image(path) as image:
        return np.array(image.convert(mode) if mode else image)


def image_size(path: Path) -> tuple[int, int]:
    """Width and height."""
    with open_image(path) as image:
        return image.size


def read_frame(path: Path) -> UInt8[np.ndarray, "h w 3"]:
    """RGB, in the pixel order that the cameras describe (EXIF rotation is not applied)."""
    return _read(path, "RGB")


def read_ids(path: Path) -> np.ndarray:
    """The stored values of a grey or palette PNG."""
    ids = _read(path)
    if ids.ndim != 2:
        raise InputError(f"{path} has colour channels; it must be a grey or palette PNG")
    return ids


def read_labels(path: Path) -> UInt8[np.ndarray, "h w"]:
    labels = read_ids(path)
    if labels.max() > CLASS_COUNT - 1:
        raise InputError(
            f"{path} holds the label {labels.max()}; labels are ADE20K ids 1-150, and 0 for unknown"
        )
    return labels.astype(np.uint8)


def read_depth(path: Path) -> Float[np.ndarray, "h w"]:
    """Metres from 16-bit millimetres, with 0 where missing (stored as 0 or 65535)."""
    if path.suffix.lower() == ".npy":
        return _read_depth_array(path)
    millimetres = read_ids(path)
    if millimetres.dtype.itemsize == 1:
        raise InputError(f"{path} is 8-bit; depth must be a 16-bit PNG of millimetres")
    return np.where(millimetres == 65535, 0, millimetres / 1000).astype(np.float32)


def _read_depth_array(path: Path) -> Float[np.ndarray, "h w"]:
    """Whole numbers are millimetres, as in a PNG. So are floats that are too large for metres."""
    try:
        # Mapped, so that a header cannot ask for more memory than the file holds.
        stored = np.lib.format.open_memmap(path, mode="r").squeeze()
    except Exception as error:  # on damaged bytes, NumPy raises half a dozen kinds
        raise InputError(f"{path} is not a readable .npy file of numbers: {error}") from error
    if stored.ndim != 2 or stored.dtype.kind not in "iuf" or stored.itemsize == 1:
        raise InputError(f"{path} must hold one map of depths, not {stored.shape} {stored.dtype}")
    known = (stored > 0) & (stored < np.float32(1e30)) & (stored != np.float32(65535))
    large = known.any() and np.median(stored[known]) > MAX_MEDIAN_METRES
    per_metre = 1000 if stored.dtype.kind != "f" or large else 1
    return np.where(known, stored, 0).astype(np.float32) / per_metre


def require_same_aspect(photo: tuple[int, ...], layout: tuple[int, ...], advice: str = "") -> None:
    """Takes array shapes. A layout may differ from its photo in size, but not in form."""
    if abs(np.log(photo[1] / photo[0] * layout[0] / layout[1])) > ASPECT_SLACK:
        raise InputError(
            f"the picture is {photo[1]}x{photo[0]} and the layout {layout[1]}x{layout[0]}: "
            f"another shape, so it is not that layout's photo{advice}"
        )


def stretch_nearest(image: np.ndarray, height: int, width: int) -> np.ndarray:
    """Resize ids or depth without blending, by the pixel under each new pixel's centre."""
    rows = ((np.arange(height) + 0.5) * image.shape[0] / height).astype(np.intp)
    columns = ((np.arange(width) + 0.5) * image.shape[1] / width).astype(np.intp)
    return image[rows][:, columns]


def stretch_smooth(image: np.ndarray, height: int, width: int) -> np.ndarray:
    shrinks = height <= image.shape[0] and width <= image.shape[1]
    method = cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
    return cv2.resize(image, (width, height), interpolation=method)
