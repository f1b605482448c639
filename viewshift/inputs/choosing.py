"""Of the vocabularies that a map can be read in, take the one that makes it a scene, or stop."""

from collections.abc import Mapping

import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.io.images import stretch_nearest
from viewshift.core.labels.likeness import scene_likeness
from viewshift.core.labels.vocabulary import UNKNOWN
from viewshift.inputs.vocabularies import Vocabulary

SIDE = 96
# In the log odds of `scene_likeness`.
HEAD_START = 3.6
"""Of the usual vocabulary: most maps are in it, and people paint odd scenes."""
CLEAR_LEAD = 2.0
SCENE = 5.5
"""What a reading must score to unseat the usual one."""


class Ambiguous(InputError):
    def __init__(self, candidates: list[Vocabulary], message: str) -> None:
        super().__init__(message)
        self.candidates = candidates


def choose(
    index: np.ndarray,
    readings: Mapping[Vocabulary, np.ndarray],
    usual: Vocabulary | None,
    notes: list[str],
) -> Vocabulary:
    """A reading gives the class of each value of `index`. Any but the usual one gets a note."""
    small = stretch_nearest(index, SIDE, SIDE)
    distinct: dict[bytes, Vocabulary] = {}
    for vocabulary, classes in readings.items():
        distinct.setdefault(classes.tobytes(), vocabulary)
    scores = {one: scene_likeness(readings[one][small]) for one in distinct.values()}
    if usual in scores:
        scores[usual] = max(scores[usual] + HEAD_START, SCENE)
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    if (best := ranked[0]) is usual:
        return best
    close = [one for one in ranked if scores[one] > scores[best] - CLEAR_LEAD]
    # One class makes no scene: a plain mask would pass for a wall.
    if len(close) > 1 or scores[best] < 0 or len({*readings[best].tolist()} - {UNKNOWN}) < 2:
        named = close if scores[best] > SCENE else ranked
        raise Ambiguous(
            named,
            f"may hold {' or '.join(f'{one.name} ({one.flags})' for one in named)}. "
            "Pass the flag of the right one; for other classes, pass --legend FILE",
        )
    otherwise = f"; {usual.flags} reads it as {usual.name}" if usual in scores else ""
    notes.append(f"it was read as {best.name} ({best.flags}){otherwise}")
    return best
