"""The source at the three sizes that objects are placed at."""

from dataclasses import dataclass

import numpy as np

from viewshift.core.io.images import stretch_nearest
from viewshift.scene.lifting.evidence import Evidence
from viewshift.scene.lifting.supports import Enclosure

FIT_SIDE = 288


@dataclass
class Maps:
    """What fitting reads. `depth` and `ids` follow the objects as they are placed."""

    ids: np.ndarray
    classes: np.ndarray
    """Of each id."""
    first_object: int
    evidence: Evidence
    enclosure: Enclosure
    shell_depth: np.ndarray
    """On the evidence's grid."""

    def __post_init__(self) -> None:
        shrink, side = min(FIT_SIDE / max(self.ids.shape), 1), len(self.evidence.depth)
        self.fine = stretch_nearest(self.ids, *(max(round(s * shrink), 1) for s in self.ids.shape))
        self.coarse = stretch_nearest(self.ids, side, side)
        self.rays = self.evidence.stance.directions()
        self.is_shell = self.coarse < self.first_object
        nearest = np.minimum(self.evidence.depth, self.shell_depth)
        self.depth = np.where(self.is_shell, self.shell_depth, nearest)
        self.merged: set[int] = set()
        self.votes = np.bincount(self.coarse.ravel(), minlength=len(self.classes))

    def merge(self, pieces: np.ndarray, wholes: np.ndarray) -> None:
        """Each piece becomes a part of the whole beside it."""
        table = np.arange(len(self.classes), dtype=self.ids.dtype)
        table[pieces] = wholes
        for ids in (self.ids, self.fine, self.coarse):
            ids[:] = table.take(ids)
        self.merged |= {*np.unique(pieces).tolist()}
