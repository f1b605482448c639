"""SORT (Bewley et al., 2016), class by class, with tracks moved by the known camera.

Frames here are far apart, so a box seldom overlaps its own last position. Each track therefore
keeps points of its last mask in the world. Their motion is the Kalman filter's control input, and
where they land helps to choose the match. A track out of view waits for the camera to return.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numba import njit
from scipy.optimize import linear_sum_assignment

from viewshift.core.errors import InputError
from viewshift.core.geometry.pinhole import transform
from viewshift.core.labels.regions import describe_objects
from viewshift.core.labels.vocabulary import IS_STUFF
from viewshift.pipeline.annotation.box_filter import BoxFilter
from viewshift.pipeline.annotation.config import TrackConfig
from viewshift.pipeline.annotation.tables import DepthView, Objects

POINTS_PER_TRACK = 96
HIDDEN_BEYOND = 1.3
MAX_WAITING_TRACKS = 400
MAX_TRACK_ID = 65535
SLACK = np.array([0, 0, 0.08, 0.08])
"""For depth errors, which let a small object miss its own box altogether."""


def box_iou(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Between every box of `a` and every box of `b`, given as `cx cy h w`."""
    a, b = a[:, None], b[None]
    half_a, half_b = np.abs(a[..., [3, 2]]) / 2, np.abs(b[..., [3, 2]]) / 2
    high = np.minimum(a[..., :2] + half_a, b[..., :2] + half_b)
    low = np.maximum(a[..., :2] - half_a, b[..., :2] - half_b)
    shared = np.maximum(high - low, 0).prod(axis=2)
    return shared / np.maximum(4 * half_a.prod(axis=2) + 4 * half_b.prod(axis=2) - shared, 1e-12)


@dataclass
class Track:
    id: int
    class_id: int
    kalman: BoxFilter
    points: np.ndarray
    world: int | None = None
    """That of its points."""
    misses: int = 0


class Tracker:
    """One for each clip: nothing carries over between clips."""

    def __init__(self, config: TrackConfig) -> None:
        self.config = config
        self.tracks: list[Track] = []
        self.stuff_ids: dict[int, int] = {}
        self.last_id = self.shot = 0

    def step(self, frame: Objects, view: DepthView) -> np.ndarray:
        """The frame's instance map with track ids in place of its own."""
        if view.shot != self.shot:
            self.tracks, self.stuff_ids, self.shot = [], {}, view.shot
        ids, classes, boxes = describe_objects(frame.instances, frame.labels)
        track_id_of = np.zeros(frame.instances.max(initial=0) + 1, dtype=np.uint16)
        things = ~IS_STUFF[classes]
        for object_id, class_id in zip(ids[~things], classes[~things], strict=True):
            if class_id not in self.stuff_ids:
                self.stuff_ids[class_id] = self._new_id()
            track_id_of[object_id] = self.stuff_ids[class_id]
        ids, classes, boxes = ids[things], classes[things], boxes[things]
        matches = self._match(frame, view, ids, classes, boxes)
        points = _world_points(frame, view, ids)
        for index, object_id in enumerate(ids):
            if track := matches.get(index):
                track.kalman.update(boxes[index])
            else:
                kalman = BoxFilter(boxes[index], self.config.camera and view.usable)
                track = Track(self._new_id(), classes[index], kalman, points[index])
                self.tracks.append(track)
            track.points, track.world, track.misses = points[index], view.camera.world, 0
            track_id_of[object_id] = track.id
        alive = [track for track in self.tracks if track.misses <= self.config.patience]
        self.tracks = alive[-MAX_WAITING_TRACKS - len(ids) :]
        return track_id_of.take(frame.instances)

    def _new_id(self) -> int:
        if self.last_id == MAX_TRACK_ID:
            raise InputError(f"more than {MAX_TRACK_ID} tracks; cut the clip into shorter ones")
        self.last_id += 1
        return self.last_id

    def _match(
        self,
        frame: Objects,
        view: DepthView,
        ids: np.ndarray,
        classes: np.ndarray,
        boxes: np.ndarray,
    ) -> dict[int, Track]:
        points = np.array([track.points for track in self.tracks]).reshape(-1, POINTS_PER_TRACK, 3)
        here = np.array([track.world == view.camera.world for track in self.tracks], bool)
        placed = ~np.isnan(points[:, 0, 0]) & here & self.config.camera
        hidden = HIDDEN_BEYOND * view.unit if view.usable else np.inf
        in_pixels = transform(points, view.pixels_from_world)
        inside, *landed = _landing(in_pixels, *_maps(frame, view), hidden, ids)
        # A track out of view is left as it is.
        expected = np.flatnonzero((inside > 0) | ~placed)
        tracks, placed = [self.tracks[at] for at in expected], placed[expected]
        moved, visible, covered = (one[expected] for one in landed)
        for track, by_camera, box, share in zip(tracks, placed, moved, visible, strict=True):
            track.kalman.predict(box if by_camera else None)
            track.misses += bool(share > 0.5 or not by_camera)
        predicted = np.array([track.kalman.box for track in tracks]).reshape(-1, 4)
        overlap, nearness = box_iou(predicted, boxes), box_iou(predicted + SLACK, boxes + SLACK)
        by_points = (overlap + nearness + covered) / np.where(visible > 0, 3, 6)[:, None]
        table = np.where(placed[:, None], by_points, overlap)
        kinds, misses = np.reshape([(t.class_id, t.misses) for t in tracks], (-1, 2)).T[..., None]
        # The track seen last wins a tie with an older one for the same object.
        table *= (classes == kinds) * 0.99**misses
        table[table < self.config.min_match] = 0
        rows, columns = linear_sum_assignment(table, maximize=True)
        return {c: tracks[r] for r, c in zip(rows, columns, strict=True) if table[r, c]}


def _world_points(frame: Objects, view: DepthView, ids: np.ndarray) -> np.ndarray:
    """Points spread over each object; NaN for one whose place in the world is unknown."""
    if not view.usable:
        return np.full((len(ids), POINTS_PER_TRACK, 3), np.nan)
    return transform(_spread_over(*_maps(frame, view), ids), view.world_from_pixels)


def _maps(frame: Objects, view: DepthView) -> tuple[np.ndarray, np.ndarray]:
    instances = np.ascontiguousarray(frame.instances, np.uint16)
    return instances, np.ascontiguousarray(view.depth, np.float32)


@njit(nogil=True, cache=True)
def _spread_over(instances: np.ndarray, depth: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """Each object's pixels at even steps in reading order, as z (column, row, 1)."""
    owners, z = instances.ravel(), depth.ravel()
    slots, areas = np.full(owners.max() + 1, -1), np.zeros(len(ids), np.intp)
    slots[ids] = np.arange(len(ids))
    for pixel in range(len(owners)):
        slot = slots[owners[pixel]]
        if slot >= 0:
            areas[slot] += z[pixel] > 0
    points = np.full((len(ids), POINTS_PER_TRACK, 3), np.nan)
    passed, taken = np.zeros_like(areas), np.zeros_like(areas)
    for pixel in range(len(owners)):
        slot = slots[owners[pixel]]
        if slot >= 0 and z[pixel] > 0:
            passed[slot] += 1
            while taken[slot] < POINTS_PER_TRACK and (
                taken[slot] * (areas[slot] - 1) < passed[slot] * (POINTS_PER_TRACK - 1)
            ):
                row, column = divmod(pixel, len(depth))
                point, taken[slot] = points[slot, taken[slot]], taken[slot] + 1
                point[0], point[1], point[2] = column * z[pixel], row * z[pixel], z[pixel]
    return points


@njit(nogil=True, cache=True, error_model="numpy")
def _landing(
    points: np.ndarray, instances: np.ndarray, depth: np.ndarray, hidden: float, ids: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """For each track's points, given as z (x, y, 1): how many are in the frame, their box, the
    share of those that shows, and the share on each object. Beyond `hidden` depths, none shows."""
    side, count = len(depth), len(points)
    inside, boxes, shares = np.zeros(count, np.intp), np.zeros((count, 4)), np.zeros(count)
    covered = np.zeros((count, len(ids)))
    for track in range(count):
        left, top, right, bottom, shown = float(side), float(side), 0.0, 0.0, 0
        for at in range(POINTS_PER_TRACK):
            z = points[track, at, 2]
            x, y = points[track, at, 0] / z, points[track, at, 1] / z
            if not (z > 0 and 0 <= x < side and 0 <= y < side):
                continue
            inside[track] += 1
            left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
            surface, owner = depth[int(y), int(x)], instances[int(y), int(x)]
            if surface == 0 or z < hidden * surface:
                shown += 1
                for slot in range(len(ids)):
                    covered[track, slot] += ids[slot] == owner
        box = ((left + right) / 2, (top + bottom) / 2, bottom - top + 2, right - left + 2)
        for axis in range(4):
            boxes[track, axis] = box[axis] / side
        shares[track] = shown / max(inside[track], 1)
        covered[track] /= max(shown, 1)
    return inside, boxes, shares, covered


def track_clip(
    frames: Sequence[Objects], views: Sequence[DepthView], config: TrackConfig
) -> list[Objects]:
    tracker = Tracker(config)
    return [
        replace(frame, instances=tracker.step(frame, view))
        for frame, view in zip(frames, views, strict=True)
    ]
