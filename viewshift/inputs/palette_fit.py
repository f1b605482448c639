"""How well a palette explains a map's paints, and which class each paint then is."""

import numpy as np
from scipy.spatial.distance import cdist

from viewshift.core.io.images import stretch_nearest
from viewshift.core.labels.likeness import class_odds
from viewshift.core.labels.vocabulary import UNKNOWN
from viewshift.inputs.paints import Paints
from viewshift.inputs.vocabularies import Vocabulary

ROUNDING, DRIFT = 2, 9
"""RGB distances: what another tool's arithmetic does to a colour, and what a screenshot does."""
SPECK_SHARE = 0.002
LUMA = np.array([0.299, 0.587, 0.114])
SEEN_ODDS = 3
"""The log odds for a class that a surer paint of the map has already."""


class PaletteFit:
    def __init__(self, palette: Vocabulary, colours: np.ndarray, paints: Paints) -> None:
        """`colours` are the palette's, as the file would store them."""
        self.palette, self.paints = palette, paints
        self.colours, self.distances = colours, cdist(paints.colours, colours)
        off = self.distances.min(axis=1)
        self.strange = off > np.hypot(DRIFT, 5 * paints.doubts)
        # Outlines and specks that name no class go to their neighbours.
        specks = paints.areas < SPECK_SHARE * paints.index.size
        minor = paints.thin | (specks & (not palette.is_legend))
        self.lacks = self.strange & ~minor
        self.misfit = np.average(off, weights=np.sqrt(paints.areas) * ~minor)

    def classes(self) -> np.ndarray:
        """Where a colour could be either of two classes, the likelier in this scene."""
        paints, known = self.paints, self.palette.classes
        classes = np.where(self.strange, UNKNOWN, known[self.distances.argmin(axis=1)])
        odds = class_odds(classes[stretch_nearest(paints.index, 64, 64)])
        luma_gaps = (paints.colours @ LUMA)[:, None] - self.colours @ LUMA
        costs = 0.5 * (self.distances / (1 + paints.doubts[:, None])) ** 2
        costs += 0.5 * (luma_gaps / (1 + paints.luma_doubts[:, None])) ** 2
        seen = np.zeros(len(odds), bool)
        for paint in np.argsort(paints.doubts):
            if not self.strange[paint]:
                classes[paint] = known[np.argmin(costs[paint] - (odds + SEEN_ODDS * seen)[known])]
                seen[classes[paint]] = True
        return classes
