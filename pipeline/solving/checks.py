"""What the solver says of some frames, and whether to believe it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from viewshift.pipeline.solving.comparing import a_second_apart, disagreement

MIN_FRAMES = 5
MIN_PARALLAX_DEGREES = 1.5
FOCAL_RANGE = (0.25, 2.5)
"""Over the frame's longer side: from 127 to 23 degrees."""
MAX_LENS_DOUBT, MAX_ERROR_PIXELS = 0.04, 1.0
MAX_GAIN, MAX_TURN_CHANGE, MAX_HEADING_CHANGE = 0.05, 0.6, 4.0

TOO_SHORT = f"too short, under {MIN_FRAMES} frames"
NO_PARALLAX = "no parallax, as when the camera stands still or only turns"
FEW_MATCHES = "too few features match"
BROKEN_TRACK = "a broken track"

Poses = list[list[list[float]]]
"""Each frame's `camera_from_world`, in units of the points' median depth."""
Trial = tuple[float, Poses]
"""Of a freer lens: the share of the error that goes, and the cameras that it gives."""


@dataclass(frozen=True)
class Piece:
    """Frames that follow on from each other in one world, through one lens."""

    frames: list[int]
    poses: Poses
    focal: float
    """Over the frame's longer side."""
    lens_doubt: float
    """The focal length's standard deviation, as a share of it."""
    error_pixels: float
    parallax_degrees: float
    """The angle between the first and the last ray to a typical point."""
    distorting: Trial
    """With a lens that may distort, and pixels that need not be square."""
    zooming: Trial
    """With a focal length for each frame."""


def fault_of(piece: Piece, times: Sequence[int]) -> str | None:
    """The mapper calls nearly anything solved. A measure that is not a number fails its check."""

    def changes_little(gain: float, poses: Poses) -> bool:
        pairs = a_second_apart(times) or [(0, len(times) - 1)]
        turn, heading = disagreement([*np.array(piece.poses)], [*np.array(poses)], pairs)
        return gain < MAX_GAIN or (turn < MAX_TURN_CHANGE and heading < MAX_HEADING_CHANGE)

    passed = {
        NO_PARALLAX: piece.parallax_degrees > MIN_PARALLAX_DEGREES,
        "the lens zooms": changes_little(*piece.zooming),
        "the lens is distorted, or the frames are stretched": changes_little(*piece.distorting),
        "an absurd lens": FOCAL_RANGE[0] < piece.focal < FOCAL_RANGE[1],
        "the camera turns too little to tell its lens": piece.lens_doubt < MAX_LENS_DOUBT,
        "no cameras fit the features well": piece.error_pixels < MAX_ERROR_PIXELS,
    }
    return next((fault for fault, fine in passed.items() if not fine), None)
