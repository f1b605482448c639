"""Maps and pictures as the bytes that tables and shards hold."""

import cv2
import numpy as np
from jaxtyping import Float

from viewshift.core.errors import InputError

DEPTH_STEPS_PER_UNIT = 1000


def encode(image: np.ndarray, row_filter: int = cv2.IMWRITE_PNG_FILTER_NONE) -> bytes:
    """An 8-bit or a 16-bit grey PNG, by the array's type."""
    if image.dtype not in (np.uint8, np.uint16):
        raise TypeError(f"a PNG holds uint8 or uint16, not {image.dtype}")
    # Unfiltered rows of ids are no larger, and are the fastest to read in training.
    settings = [cv2.IMWRITE_PNG_COMPRESSION, 1, cv2.IMWRITE_PNG_FILTER, row_filter]
    return cv2.imencode(".png", image, settings)[1].tobytes()


def encode_rgb(image: np.ndarray) -> bytes:
    """Or grey. Drawn pictures change little from row to row, which makes this filter the best."""
    pixels = image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    settings = [cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_UP]
    return cv2.imencode(".png", pixels, settings)[1].tobytes()


def encode_picture(rgb: np.ndarray) -> bytes:
    """A JPEG, for pictures that a network trains on."""
    settings = [cv2.IMWRITE_JPEG_QUALITY, 95]
    return cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), settings)[1].tobytes()


def decode_picture(data: bytes) -> np.ndarray:
    return _decoded(data, cv2.IMREAD_COLOR_RGB)


def decode(data: bytes) -> np.ndarray:
    return _decoded(data, cv2.IMREAD_UNCHANGED)


def _decoded(data: bytes, flags: int) -> np.ndarray:
    image = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    if image is None:
        raise InputError("a table holds a damaged image")
    return image


def encode_depth(depth: Float[np.ndarray, "h w"]) -> bytes:
    """Depth in units of its median. 0 stays missing; the farthest that fits is 65.535."""
    steps = np.fmax(np.rint(depth * DEPTH_STEPS_PER_UNIT), depth > 0)
    np.minimum(steps, np.iinfo(np.uint16).max, out=steps)
    # As differences from the row above, it is little over half the size, and as fast to read.
    return encode(steps.astype(np.uint16), cv2.IMWRITE_PNG_FILTER_UP)


def decode_depth(data: bytes) -> Float[np.ndarray, "h w"]:
    return decode(data).astype(np.float32) / DEPTH_STEPS_PER_UNIT
