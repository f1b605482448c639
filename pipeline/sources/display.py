"""A decoded video frame as a player shows it: in sRGB, turned and mirrored."""

import av
import numpy as np

_PQ, _HLG = 16, 18
"""The HDR transfer functions, by their numbers in ITU-T H.273."""
_WHITE_NITS, _HLG_PEAK_NITS = 203, 1000
"""From ITU-R BT.2408."""
_LUMINANCE = np.array([0.2627, 0.6780, 0.0593], np.float32)
_BT709_FROM_BT2020 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)
_KNEE = 0.6
"""Light above this share of white is compressed, so that highlights keep their shape."""


def as_shown(frame: av.VideoFrame, transfer: int) -> np.ndarray:
    if transfer in (_PQ, _HLG):
        signal = frame.to_ndarray(format="rgb48le").astype(np.float32) / 65535
        rgb = _tone_mapped(_pq_nits(signal) if transfer == _PQ else _hlg_nits(signal))
    else:
        rgb = frame.to_ndarray(format="rgb24")
    if (data := frame.side_data.get("DISPLAYMATRIX")) is not None:
        # The stored pixel (x, y) is shown at (a x + c y, b x + d y).
        a, b, _, c, d = np.frombuffer(bytes(data), np.int32)[:5].tolist()
        if abs(b) > abs(a):
            rgb, a, d = rgb.swapaxes(0, 1), c, b
        rgb = rgb[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
    return np.ascontiguousarray(rgb)


def _pq_nits(signal: np.ndarray) -> np.ndarray:
    """ITU-R BT.2100, table 4."""
    root = signal ** (1 / 78.84375)
    light = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
    return 10_000 * light ** (1 / 0.1593017578125)


def _hlg_nits(signal: np.ndarray) -> np.ndarray:
    """ITU-R BT.2100, table 5."""
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    scene = np.where(signal <= 0.5, signal**2 / 3, bright)
    return _HLG_PEAK_NITS * scene * (scene @ _LUMINANCE)[..., None] ** 0.2


def _tone_mapped(nits: np.ndarray) -> np.ndarray:
    light = np.maximum(nits @ _BT709_FROM_BT2020.T / _WHITE_NITS, 0)
    above = np.tanh(np.maximum(light - _KNEE, 0) / (1 - _KNEE)) * (1 - _KNEE)
    light = np.minimum(light, _KNEE) + above
    srgb = np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.round(255 * srgb).astype(np.uint8)
