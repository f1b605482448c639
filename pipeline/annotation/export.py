"""One clip's annotations as PNG folders, as a MOT sequence, and as COCO records."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from viewshift.core.io import png
from viewshift.core.io.images import stretch_nearest
from viewshift.core.labels.regions import describe_objects
from viewshift.core.labels.vocabulary import IS_STUFF, NAMES
from viewshift.pipeline.annotation.tables import DepthView, Objects
from viewshift.pipeline.sources.clip import Clip

Record = dict[str, Any]
CAMERA_TITLES = "frame,world,fx,fy,cx,cy,r11,r12,r13,t1,r21,r22,r23,t2,r31,r32,r33,t3"
MOT_SCORED_CLASS = 1
"""MOTChallenge's tools drop boxes of any other class, and stop at one above 13."""


def run_lengths(mask: np.ndarray) -> list[int]:
    """COCO's: down each column in turn, starting with the zeros."""
    flat = mask.ravel(order="F")
    changes = np.flatnonzero(np.diff(flat, prepend=False))
    return np.diff([0, *changes, flat.size]).tolist()


def export_clip(
    clip: Clip, tracked: Sequence[Objects], views: Sequence[DepthView], folder: Path
) -> Iterator[tuple[Record, list[Record]]]:
    """Writes the clip's folder, and gives each frame's COCO image and annotations, without ids."""
    for name in ("img1", "labels", "instances", "depth", "gt"):
        (folder / name).mkdir(parents=True)
    boxes, frames = [], ["frame,row,time,shot,depth_status,depth_unit"]
    tracks = dict[int, str]()
    for number, (image, objects, view) in enumerate(
        zip(clip.images(), tracked, views, strict=True), 1
    ):
        (height, width), stem = image.shape[:2], f"{number:06d}"
        labels, instances, depth = (
            stretch_nearest(one, height, width)
            for one in (objects.labels, objects.instances, view.depth)
        )
        Image.fromarray(image).save(folder / "img1" / f"{stem}.jpg", quality=95)
        maps = {"labels": png.encode(labels), "instances": png.encode(instances)}
        for name, data in (maps | {"depth": png.encode_depth(depth)}).items():
            (folder / name / f"{stem}.png").write_bytes(data)
        annotations = list(_annotations(labels, instances))
        for thing in (one for one in annotations if not IS_STUFF[one["category_id"]]):
            left, top, across, down = thing["bbox"]
            track, class_id = thing["track_id"], thing["category_id"]
            tracks[track] = f"{track},{class_id},{NAMES[class_id]}"
            # MOT counts frames and pixels from 1.
            row = [number, track, left + 1, top + 1, across, down, 1, MOT_SCORED_CLASS, 1]
            boxes.append(",".join(map(str, row)))
        unit = f"{view.unit:.6g}" if view.usable else ""
        frames.append(
            f"{number},{view.camera.row},{view.camera.time},{view.shot},{view.status},{unit}"
        )
        about = {"file_name": f"{folder.name}/img1/{stem}.jpg", "height": height, "width": width}
        yield about | {"clip": clip.name, "frame_id": number}, annotations
    rate = 1e6 / max(np.median(np.diff([view.camera.time for view in views])), 1)
    sequence = [
        *("[Sequence]", f"name={folder.name}", "imDir=img1", f"frameRate={max(round(rate), 1)}"),
        *(f"seqLength={len(views)}", f"imWidth={width}", f"imHeight={height}", "imExt=.jpg"),
    ]
    texts = {"gt/gt.txt": boxes, "seqinfo.ini": sequence, "frames.csv": frames}
    texts["tracks.csv"] = ["track,class_id,class", *(tracks[track] for track in sorted(tracks))]
    texts["cameras.csv"] = [CAMERA_TITLES, *_camera_rows(views)]
    for name, lines in texts.items():
        (folder / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def _camera_rows(views: Sequence[DepthView]) -> Iterator[str]:
    for number, camera in enumerate((view.camera for view in views), 1):
        if camera.world is not None:
            values = (*camera.intrinsics, *camera.camera_from_world[:3].flat)
            yield ",".join([str(number), str(camera.world), *(f"{v:.12g}" for v in values)])


def _annotations(labels: np.ndarray, instances: np.ndarray) -> Iterator[Record]:
    height, width = labels.shape
    for track, class_id, (cx, cy, h, w) in zip(*describe_objects(instances, labels), strict=True):
        mask = instances == track
        box = [(cx - w / 2) * width, (cy - h / 2) * height, w * width, h * height]
        yield {
            "category_id": int(class_id),
            "track_id": int(track),
            "bbox": [round(float(value)) for value in box],
            "area": int(mask.sum()),
            "iscrowd": 0,
            "segmentation": {"size": [height, width], "counts": run_lengths(mask)},
        }
