"""An object's pose as the numbers that the network predicts, and back.

They are taken relative to the object's own box, so they mean the same anywhere in the picture.
"""

import numpy as np

from viewshift.core.geometry import pinhole
from viewshift.core.geometry.pinhole import Intrinsics

BINS = 24
BIN_RADIANS = 2 * np.pi / BINS


def box_cues(boxes: np.ndarray, lens: Intrinsics) -> np.ndarray:
    """Each box's corners as rays, the log of its angular size, and which sides are cut off."""
    centre, half = boxes[:, :2], boxes[:, [3, 2]] / 2
    low, high = (pinhole.rays(uv, lens)[:, :2] for uv in (centre - half, centre + half))
    cut = np.hstack([centre - half < 0.01, centre + half > 0.99])
    return np.hstack([2 * low, 2 * high, np.log(high - low + 1e-3) + 1, cut])


def _sight_lines(boxes: np.ndarray, lens: Intrinsics) -> np.ndarray:
    """For each box, axes whose z runs through its centre, as the rows of a matrix."""
    ahead = pinhole.rays(boxes[:, :2], lens)
    ahead /= np.linalg.norm(ahead, axis=1, keepdims=True)
    right = np.cross([0, 1, 0], ahead)
    right /= np.linalg.norm(right, axis=1, keepdims=True)
    return np.stack([right, np.cross(ahead, right), ahead], axis=1)


def encode_translations(
    translations: np.ndarray, boxes: np.ndarray, lens: Intrinsics
) -> np.ndarray:
    """Metres across the line of sight, down from it, and along it."""
    return np.einsum("nij,nj->ni", _sight_lines(boxes, lens), translations)


def decode_translations(codes: np.ndarray, boxes: np.ndarray, lens: Intrinsics) -> np.ndarray:
    return np.einsum("nij,ni->nj", _sight_lines(boxes, lens), codes)


def _level_axes(up: np.ndarray) -> np.ndarray:
    """Camera from a frame with z up and y straight ahead."""
    up = up / np.linalg.norm(up)
    right = np.cross([0, 0, 1], up) / np.linalg.norm(np.cross([0, 0, 1], up))
    return np.column_stack([right, np.cross(up, right), up])


def encode_turns(rotations: np.ndarray, up: np.ndarray) -> np.ndarray:
    """Each object's turn about the vertical, in bins and not yet rounded."""
    level = _level_axes(up).T @ rotations
    return np.arctan2(level[:, 1, 0], level[:, 0, 0]) / BIN_RADIANS % BINS


def decode_turns(turns: np.ndarray, up: np.ndarray) -> np.ndarray:
    cos, sin, zero = np.cos(turns * BIN_RADIANS), np.sin(turns * BIN_RADIANS), 0 * turns
    level = np.array([[cos, -sin, zero], [sin, cos, zero], [zero, zero, zero + 1]])
    return _level_axes(up) @ np.moveaxis(level, 2, 0)


def likeliest_turns(shares: np.ndarray) -> np.ndarray:
    """The best three neighbouring bins, and the mean within them."""
    before, after = np.roll(shares, 1, axis=1), np.roll(shares, -1, axis=1)
    mass = before + shares + after
    best = (np.arange(len(shares)), (mass + 0.1 * shares).argmax(axis=1))
    return best[1] + (after - before)[best] / mass[best]
