"""A map of ids on a coarse grid: one entry for each object in each cell that it has a pixel in."""

from dataclasses import dataclass, replace

import numpy as np
from numba import njit


@dataclass(frozen=True)
class Cells:
    grid: tuple[int, int]
    rows: np.ndarray
    columns: np.ndarray
    ids: np.ndarray
    pixels: np.ndarray
    counted: np.ndarray
    """How many of those pixels have a value."""
    means: np.ndarray
    """Of their values, or NaN."""

    @classmethod
    def of(
        cls, ids: np.ndarray, grid: tuple[int, int], values: np.ndarray | None = None
    ) -> "Cells":
        """`values` has NaN where there is none."""
        values = np.zeros(ids.shape, np.float32) if values is None else values
        arrays = (np.ascontiguousarray(ids, np.uint16), np.ascontiguousarray(values, np.float32))
        table = _tabulate(*arrays, *grid)
        rows, columns, found, pixels, counted = table[:, :5].T.astype(np.int32, order="C")
        means = np.divide(table[:, 5], counted, where=counted > 0, out=np.full(len(table), np.nan))
        return cls(grid, rows, columns, found, pixels, counted, means)

    def only(self, chosen: np.ndarray) -> "Cells":
        return replace(self, **{k: v[chosen] for k, v in vars(self).items() if k != "grid"})

    def centres(self) -> np.ndarray:
        """As (u, v)."""
        return (np.column_stack([self.columns, self.rows]) + 0.5) / self.grid[::-1]


@njit(nogil=True, cache=True)
def _tabulate(ids: np.ndarray, values: np.ndarray, rows: int, columns: int) -> np.ndarray:
    height, width = ids.shape
    last_entry = np.full(int(ids.max()) + 1, -1)
    table, count = np.zeros((2 * rows * columns, 6)), 0
    for cell in range(rows * columns):
        row, column, first = cell // columns, cell % columns, count
        for y in range(row * height // rows, ((row + 1) * height + rows - 1) // rows):
            for x in range(
                column * width // columns, ((column + 1) * width + columns - 1) // columns
            ):
                if last_entry[ids[y, x]] < first:
                    if count == len(table):
                        table = np.concatenate((table, np.zeros_like(table)))
                    table[count, 0], table[count, 1], table[count, 2] = row, column, ids[y, x]
                    last_entry[ids[y, x]] = count
                    count += 1
                entry = last_entry[ids[y, x]]
                table[entry, 3] += 1
                if not np.isnan(values[y, x]):
                    table[entry, 4] += 1
                    table[entry, 5] += values[y, x]
    return table[:count]
