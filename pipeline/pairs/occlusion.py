"""Which of two touching objects is in front, from the depth on both sides of their shared edge."""

import numpy as np
from numba import njit

BAND_PIXELS = 3
MIN_EDGE_PIXELS = 4


def edge_steps(instances: np.ndarray, depth: np.ndarray) -> dict[tuple[int, int], float]:
    """For touching ids (a, b) with a < b: the median of log(b's depth / a's) across their edge.

    Whole-object means would fail for a floor, which is both nearer and farther than a chair.
    """
    ids, z = np.ascontiguousarray(instances, np.int32), np.ascontiguousarray(depth, np.float32)
    found = (_across_edges(ids, z), _across_edges(ids.T.copy(), z.T.copy()))
    keys, ratios = (np.concatenate(both) for both in zip(*found, strict=True))
    # A positive float's bits sort as it does, so one sort of whole numbers orders both.
    ranked = np.sort(keys << 31 | ratios.view(np.int32))
    keys, steps = ranked >> 31, np.log((ranked & 0x7FFFFFFF).astype(np.int32).view(np.float32))
    bounds = np.flatnonzero(np.diff(keys, prepend=-1, append=-1))
    starts, counts = bounds[:-1], np.diff(bounds)
    medians = (steps[starts + counts // 2] + steps[starts + (counts - 1) // 2]) / 2
    long = counts >= MIN_EDGE_PIXELS
    edges = (divmod(edge, 1 << 16) for edge in keys[starts[long]].tolist())
    return dict(zip(edges, medians[long].tolist(), strict=True))


@njit(nogil=True, cache=True, error_model="numpy")
def _across_edges(ids: np.ndarray, depth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Wherever a row passes between objects: both ids, and the higher's depth over the lower's."""
    keys, ratios, count = np.empty(ids.size, np.int64), np.empty(ids.size, np.float32), 0
    for row, line in enumerate(ids):
        for edge in range(1, len(line)):
            a, b, left, right = line[edge - 1], line[edge], edge - 1, edge
            if a == b or a == 0 or b == 0:
                continue
            # Away from the edge, where depth is blurred, without leaving the object.
            for _ in range(BAND_PIXELS - 1):
                left -= left > 0 and line[left - 1] == a
                right += right < len(line) - 1 and line[right + 1] == b
            first, second = depth[row, left], depth[row, right]
            if first > 0 and second > 0:
                keys[count] = np.int64(min(a, b)) << 16 | max(a, b)
                ratios[count] = second / first if a < b else first / second
                count += 1
    return keys[:count], ratios[:count]


def occlusion_order(
    instances: np.ndarray, depth: np.ndarray, margin: float
) -> list[tuple[int, int]]:
    """(front, back) for touching objects, without near-ties."""
    steps = edge_steps(instances, depth)
    return [(a, b) if step > 0 else (b, a) for (a, b), step in steps.items() if abs(step) > margin]
