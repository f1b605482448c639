"""Which pixels are one object. Each votes for its object's centre, so a row of chairs comes apart
and the two ends of a sofa behind a table come together."""

import numpy as np
from scipy.spatial import KDTree
from skimage.measure import label

from viewshift.core.geometry.warp import fill_nearest
from viewshift.core.io.images import stretch_nearest
from viewshift.core.labels.vocabulary import CLASS_COUNT
from viewshift.scene.lifting.evidence import Evidence

MAX_OF_A_CLASS, MAX_PIECES, MIN_VOTES, CANDIDATES = 14, 2000, 6, 120
OWN_SIZES, OF_DISTANCE = 0.55, 0.05
"""Votes are for one object if they lie within this share of its size, and of its distance."""
ONE_OBJECT = 0.2
"""Solids do not overlap, so two boxes that share this much of the smaller are one."""
MIN_SHARE_OF_REGION = 0.12
SPECK_REACH = 7
"""In cells. A region too small to vote joins the nearest of its class within this."""


def number_pieces(layout: np.ndarray, shell_ids: np.ndarray, evidence: Evidence) -> np.ndarray:
    """A map of ids: the shell's, and after them the objects'."""
    side = len(evidence.depth)
    regions = label((layout + 1) * (shell_ids == 0)[layout], connectivity=2).astype(np.int32)
    coarse, classes = (stretch_nearest(one, side, side) for one in (regions, layout))
    groups = _group_votes(coarse, classes, evidence)
    # From here a key is a group's number or, above those, a region's.
    first = groups.max() + 1
    key_of = first + np.arange(regions.max() + 1, dtype=np.int32)
    key_of[coarse[groups > 0]] = groups[groups > 0]
    _join_specks(key_of, regions, layout, np.where(groups > 0, groups, key_of[coarse]))
    keys = key_of.take(regions)
    for region in np.unique(coarse[(groups > 0) & (groups != key_of[coarse])]):
        nearest = fill_nearest(groups, (coarse == region) & (groups > 0))
        np.copyto(keys, stretch_nearest(nearest, *layout.shape), where=regions == region)
    areas = np.bincount(keys.ravel(), minlength=first + 1)
    areas[first] = 0
    if np.count_nonzero(areas) > MAX_PIECES:
        # In a map of countless specks the smallest share one id for each class.
        specks = (areas <= np.sort(areas)[-MAX_PIECES])[keys] & (regions > 0)
        keys = np.where(specks, len(areas) + layout.astype(np.int32), keys)
        areas = np.bincount(keys.ravel(), minlength=first + 1)
        areas[first] = 0
    numbers = (shell_ids.max() + (areas > 0).cumsum()).astype(np.uint16)
    return np.where(regions > 0, numbers.take(keys), shell_ids.astype(np.uint16).take(layout))


def _group_votes(regions: np.ndarray, classes: np.ndarray, evidence: Evidence) -> np.ndarray:
    """Groups from 1 up; 0 where a vote is in none."""
    votes = (evidence.points() + evidence.offset).reshape(-1, 3)
    sizes = evidence.size.reshape(-1, 3)
    radii = OWN_SIZES * sizes + OF_DISTANCE * evidence.depth.reshape(-1, 1)
    groups, flat, count = np.zeros(regions.size, np.int32), regions.ravel(), 0
    areas = np.bincount(flat)
    voters = np.where((flat > 0) & (areas[flat] >= MIN_VOTES), classes.ravel(), CLASS_COUNT)
    for class_id in np.flatnonzero(np.bincount(voters)[:CLASS_COUNT]):
        left, boxes = np.flatnonzero(voters == class_id), dict[int, np.ndarray]()
        for _ in range(MAX_OF_A_CLASS):
            if len(left) < MIN_VOTES:
                break
            some = left[:: len(left) // CANDIDATES + 1]
            gaps = (((votes[some, None] - votes[some]) / radii[some, None]) ** 2).sum(axis=2)
            core = some[gaps[np.exp(-4 * gaps).sum(axis=1).argmax()] < 0.5]
            gaps = (votes[left] - votes[core].mean(axis=0)) / radii[core].mean(axis=0)
            inside = (gaps**2).sum(axis=1) < 1
            members, left = left[inside], left[~inside]
            shares = np.bincount(flat[members], minlength=len(areas)) / np.maximum(areas, 1)
            members = members[shares[flat[members]] > MIN_SHARE_OF_REGION]
            box = votes[core].mean(axis=0) + np.outer([-0.5, 0.5], sizes[core].mean(axis=0))
            same = [group for group, other in boxes.items() if _overlap(box, other) > ONE_OBJECT]
            groups[members] = group = same[0] if same else (count := count + 1)
            boxes.setdefault(group, box)
    return groups.reshape(regions.shape)


def _overlap(a: np.ndarray, b: np.ndarray) -> float:
    shared = (np.minimum(a[1], b[1]) - np.maximum(a[0], b[0])).clip(0).prod()
    return float(shared / min(np.ptp(a, axis=0).prod(), np.ptp(b, axis=0).prod()))


def _join_specks(
    key_of: np.ndarray, regions: np.ndarray, layout: np.ndarray, coarse_keys: np.ndarray
) -> None:
    side, (height, width) = len(coarse_keys), layout.shape
    coarse, classes = (stretch_nearest(one, side, side) for one in (regions, layout))
    votes = np.bincount(coarse.ravel(), minlength=len(key_of))
    small = votes < MIN_VOTES
    small[0] = False
    rows, columns = np.nonzero(voting := (coarse > 0) & ~small[coarse])
    pixels = np.flatnonzero(small.take(regions))
    specks, first = np.unique(regions.ravel()[pixels], return_index=True)
    y, x = np.divmod(pixels[first], width)
    tree = KDTree(np.column_stack([rows, columns, 99.0 * classes[voting]]))
    places = np.column_stack([y * side / height, x * side / width, 99.0 * layout[y, x]])
    gaps, nearest = tree.query(places, distance_upper_bound=SPECK_REACH)
    key_of[specks[np.isfinite(gaps)]] = coarse_keys[voting][nearest[np.isfinite(gaps)]]
