"""How far two sets of cameras disagree on the same frames, whatever their origins and units."""

from collections.abc import Sequence

import numpy as np

from viewshift.core.geometry.pinhole import Pose, invert, relative_pose, turn_degrees

GAP, SLACK = 1e6, 0.25e6


def a_second_apart(times: Sequence[int]) -> list[tuple[int, int]]:
    later = (int(np.abs(np.subtract(times, time + GAP)).argmin()) for time in times)
    return [(a, b) for a, b in enumerate(later) if abs(times[b] - times[a] - GAP) <= SLACK]


def disagreement(
    ours: Sequence[Pose], theirs: Sequence[Pose], pairs: Sequence[tuple[int, int]]
) -> tuple[float, float]:
    """The median errors of turn and of heading over these pairs of frames, in degrees."""
    errors = []
    for a, b in pairs:
        one, other = (relative_pose(poses[a], poses[b]) for poses in (ours, theirs))
        step, other_step = invert(one)[:3, 3], invert(other)[:3, 3]
        heading = np.arctan2(np.linalg.norm(np.cross(step, other_step)), step @ other_step)
        errors.append((turn_degrees(one @ invert(other)), np.degrees(heading)))
    turn, heading = np.median(errors, axis=0).tolist()
    return turn, heading
