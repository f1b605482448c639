"""A short name for a set of test pairs. Scores compare only if theirs are equal."""

import numpy as np

from viewshift.core.io.digest import digest
from viewshift.pipeline.pairs.shards import Pair

DIGITS = 8


class Fingerprint:
    """FRAMES-CONTENT: which frames are paired, and their layouts and cameras, in any order.

    Two people with one pair list and different segmenters share only the first half.
    """

    def __init__(self) -> None:
        self.frames = self.content = 0

    def add(self, pair: Pair) -> None:
        frames = digest(pair.clip, pair.source_row, pair.target_row)
        cameras = np.hstack([pair.intrinsics, pair.target_intrinsics, pair.pose.ravel()])
        arrays = (pair.source_layout, pair.target_layout, np.rint(1000 * cameras).astype("<i8"))
        self.frames += int(frames, 16)
        self.content += int(digest(frames, *(array.tobytes() for array in arrays)), 16)

    def __str__(self) -> str:
        return "-".join(f"{total % 16**DIGITS:0{DIGITS}x}" for total in (self.frames, self.content))
