"""Views from above as pictures."""

import numpy as np

from viewshift.apps.topview.grids import NOT_FREE, OTHER, ROAD, SIDEWALK, UNSCORED
from viewshift.core.labels.colours import PAPER
from viewshift.core.labels.vocabulary import IDS, PALETTE

_COLOURS = np.zeros((256, 3), np.uint8)
_COLOURS[[OTHER, NOT_FREE, UNSCORED]] = PAPER, (70, 70, 90), (255, 255, 255)
_COLOURS[[ROAD, SIDEWALK]] = PALETTE[[IDS["road"], IDS["sidewalk"]]]


def colour_grid(grid: np.ndarray, in_view: np.ndarray | None = None) -> np.ndarray:
    """Cells out of view are paler."""
    colours = _COLOURS[grid]
    return colours if in_view is None else np.where(in_view[..., None], colours, colours // 3 + 170)
