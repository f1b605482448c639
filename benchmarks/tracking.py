"""IDF1 and speed of our tracker, plain SORT, ByteTrack and BoT-SORT, on footage with true maps.

The last two are Roboflow's `trackers`, which is installed into a scratch folder: it asks for
another build of OpenCV than ours.
"""

import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import typer
from sequences import SIZE, read_clips
from tables import write_table
from timing import install_beside

from viewshift.core.labels.regions import describe_objects
from viewshift.pipeline.annotation.alignment import measured_view
from viewshift.pipeline.annotation.cleanup import clean_clip
from viewshift.pipeline.annotation.config import CleanConfig, TrackConfig
from viewshift.pipeline.annotation.scoring import identity_counts, thing_masks
from viewshift.pipeline.annotation.tables import DepthView, Objects
from viewshift.pipeline.annotation.tracking import track_clip

PACKAGES = ("trackers==2.6.1", "supervision==0.34.4", "pydeprecate", "defusedxml")
Tracker = Callable[[Sequence[Objects], Sequence[DepthView], Sequence[np.ndarray]], list[Objects]]


def ours(config: TrackConfig) -> Tracker:
    return lambda frames, views, _pictures: track_clip(frames, views, config)


def theirs(
    make: Callable[[], Any],
    by_class: bool,
    frames: Sequence[Objects],
    _views: Sequence[DepthView],
    pictures: Sequence[np.ndarray],
) -> list[Objects]:
    """As ours does, a track gets its id from its first frame, though it is confirmed later."""
    from supervision import Detections, box_iou_batch

    trackers, owners = defaultdict[int, Any](make), list[dict[int, Any]]()
    for frame, picture in zip(frames, pictures, strict=True):
        ids, classes, boxes = describe_objects(thing_masks(frame, 0), frame.labels)
        corners = np.hstack([boxes[:, :2] + way * boxes[:, [3, 2]] / 2 for way in (-1, 1)])
        corners, groups = corners * np.tile(picture.shape[1::-1], 2), classes * by_class
        owners.append({})
        for group in {*trackers, *groups.tolist()}:
            tracker, own = trackers[group], groups == group
            before = {*map(id, earlier := [*tracker.tracks])}
            shown = {"frame": picture} if getattr(tracker, "cmc", None) else {}
            given = Detections(corners[own], confidence=np.ones(own.sum()), class_id=ids[own])
            found = tracker.update(given, **shown)
            numbered = {track.tracker_id: track for track in earlier if track.tracker_id >= 0}
            if len(found):
                matches = zip(found.class_id, found.tracker_id, strict=True)
                numbered |= {t.tracker_id: t for t in tracker.tracks if t.tracker_id >= 0}
                owners[-1] |= {one: numbered[at] for one, at in matches if at in numbered}
            for track in (track for track in tracker.tracks if id(track) not in before):
                overlaps = box_iou_batch(track.get_state_bbox()[None], corners[own])
                owners[-1][ids[own][overlaps.argmax()]] = track
    numbers, tracked = defaultdict[int, int](lambda: len(numbers) + 1), []
    for frame, own_tracks in zip(frames, owners, strict=True):
        renamed = np.zeros(frame.instances.max() + 1, np.int32)
        for one, track in own_tracks.items():
            renamed[one] = numbers[id(track)] if track.tracker_id >= 0 else 0
        tracked.append(replace(frame, instances=renamed[frame.instances]))
    return tracked


def contenders() -> Iterator[tuple[str, list[Tracker]]]:
    """Each with the settings that it is tried at."""
    from trackers import BoTSORTTracker, ByteTrackTracker
    from trackers.utils.iou import BIoU, IoU

    yield "Ours", [ours(TrackConfig())]
    plain = [(0.3, 1), (0.15, 10), (0.01, 3)]
    yield "SORT", [ours(TrackConfig(camera=False, min_match=m, patience=p)) for m, p in plain]
    for name, kind, thresholds in (
        ("ByteTrack", ByteTrackTracker, ["minimum_iou_threshold"]),
        (
            "BoT-SORT",
            BoTSORTTracker,
            [f"minimum_iou_threshold_{step}_assoc" for step in ("first", "unconfirmed")],
        ),
    ):
        loosened = [
            {**dict.fromkeys(thresholds, 0.01), "iou": overlap, "lost_track_buffer": frames}
            for overlap, frames in product((IoU(), BIoU(0.5)), (3, 30))
        ]
        makers = [partial(kind, **settings) for settings in ({}, *loosened)]
        yield name, [partial(theirs, make, False) for make in makers]
        yield f"{name}, class by class", [partial(theirs, make, True) for make in makers]


def main(source: Path) -> None:
    cleaning, rows = CleanConfig(fuse_seconds=0), defaultdict[str, dict[str, object]](dict)
    clips = [clip for clip in read_clips(source) if "instances" in clip.frames[0].truth]
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as scratch:
        sys.path.append(install_beside(Path(scratch), *PACKAGES)["PYTHONPATH"])
        spent = defaultdict[str, float](float)
        for clip in clips:
            labels = [frame.read_truth("labels", SIZE) for frame in clip.frames]
            views = [measured_view(frame, frame.read_truth("depth", SIZE)) for frame in clip.frames]
            inputs = (clean_clip(labels, views, cleaning), views, [*clip.images()])
            truths = [
                thing_masks(Objects(own, frame.read_truth("instances", SIZE)), cleaning.min_area)
                for own, frame in zip(labels, clip.frames, strict=True)
            ]
            for name, trackers in contenders():
                trackers[0](*(part[:3] for part in inputs))
                tried = []
                for tracker in trackers:
                    start, tracked = time.perf_counter(), tracker(*inputs)
                    took = time.perf_counter() - start
                    masks = [thing_masks(frame, cleaning.min_area) for frame in tracked]
                    tried.append((np.divide(*identity_counts(masks, truths)), took))
                rows[name][f"IDF1, {Path(clip.name).name}"], took = max(tried)
                spent[name] += took
    frames = sum(len(clip.frames) for clip in clips)
    table = [{"Tracker": n, **rows[n], "Frames/s": round(frames / spent[n])} for n in rows]
    write_table("tracking", table, "The others have their best of three to five settings a clip.")


if __name__ == "__main__":
    typer.run(main)
