"""Instance ids and depth as pictures, and names written on them."""

import cv2
import numpy as np

from viewshift.core.labels.vocabulary import PALETTE

PAPER, INK = (245, 245, 240), (30, 30, 30)


def colour_instances(instances: np.ndarray) -> np.ndarray:
    """Each id keeps one colour, far from its neighbours'; 0 is black."""
    ids = instances.astype(np.int64)
    hsv = np.stack(
        [ids * 69 % 180, 130 + ids * 47 % 110, (250 - ids * 31 % 80) * (ids > 0)], axis=-1
    )
    return cv2.cvtColor(hsv.astype(np.uint8), cv2.COLOR_HSV2RGB)


def colour_depth(depth: np.ndarray) -> np.ndarray:
    """Depth in units of the median: near is bright, and missing is black."""
    nearness = np.where(depth > 0, 255 / (1 + depth**2), 0).astype(np.uint8)
    return cv2.applyColorMap(nearness, cv2.COLORMAP_MAGMA)[..., ::-1]


def linear_light(rgb_bytes: np.ndarray) -> np.ndarray:
    """sRGB from 0 to 255, as amounts of light from 0 to 1. glTF's colours are such amounts."""
    coded = np.asarray(rgb_bytes) / 255
    return np.where(coded <= 0.04045, coded / 12.92, ((coded + 0.055) / 1.055) ** 2.4)


def write_label(picture: np.ndarray, text: str, centre: tuple[float, float]) -> None:
    (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.42, 1)
    left, bottom = round(centre[0] - width / 2), round(centre[1] + height / 2)
    cv2.rectangle(
        picture, (left - 2, bottom - height - 2), (left + width + 2, bottom + 3), PAPER, -1
    )
    cv2.putText(picture, text, (left, bottom), cv2.FONT_HERSHEY_SIMPLEX, 0.42, INK, 1, cv2.LINE_AA)


def coloured(layout: np.ndarray, palette: np.ndarray = PALETTE) -> np.ndarray:
    """`palette[layout]`, several times as fast."""
    return cv2.applyColorMap(np.asarray(layout, np.uint8), np.resize(palette, (256, 1, 3)))
