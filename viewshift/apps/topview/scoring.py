"""IoU of road and sidewalk from above, and the flat-ground baseline."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from viewshift.apps.topview.grids import KINDS, NOT_FREE, UNSCORED, FrontView, kinds_of
from viewshift.core.labels.kinds import IS_GROUND

Predict = Callable[[FrontView, int], np.ndarray]
RULES = ("free", "in_view", "hidden", "per_image")


def flat_ground(view: FrontView, side: int) -> np.ndarray:
    seen, in_view = view.flat_ground(side)
    return kinds_of(seen) * in_view


class Tally:
    """By four rules. The first three pool the cells in view: those not marked as occupied, all of
    them, and the unoccupied ones that something hides. The last is MonoLayout's: the whole grid,
    averaged over the images that have the kind.
    """

    def __init__(self) -> None:
        self.counts = defaultdict[tuple[str, str], np.ndarray](lambda: np.zeros(2))

    def add(self, view: FrontView, predict: Predict) -> np.ndarray:
        """Returns the prediction."""
        assert view.grid is not None
        grid, predicted = view.grid, predict(view, len(view.grid))
        seen, in_view = view.flat_ground(len(grid))
        scored = grid != UNSCORED
        free = scored & in_view & (grid != NOT_FREE)
        cells = (free, scored & in_view, free & ~IS_GROUND[seen], scored)
        for name, kind in KINDS.items():
            for rule, counted in zip(RULES if kind in view.labelled else (), cells, strict=False):
                ours, theirs = predicted[counted] == kind, grid[counted] == kind
                both, either = (ours & theirs).sum(), (ours | theirs).sum()
                if rule != "per_image":
                    self.counts[name, rule] += both, either
                elif theirs.any():
                    self.counts[name, rule] += both / either, 1
        return predicted

    def summary(self) -> dict[str, dict[str, float | None]]:
        def ratio(part: float, whole: float) -> float | None:
            return round(float(part / whole), 4) if whole else None

        return {name: {rule: ratio(*self.counts[name, rule]) for rule in RULES} for name in KINDS}
