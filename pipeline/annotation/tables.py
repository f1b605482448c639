"""What each annotation stage stores for a clip: a parquet table with one row a frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from viewshift.core.geometry.pinhole import Pose, in_frame, relative_pose, reproject, sample_nearest
from viewshift.core.io import png
from viewshift.core.labels.regions import describe_objects
from viewshift.pipeline.sources.clip import Camera

UNFUSED = -1
_FRAME = {"clip": pa.string(), "row": pa.int32(), "time": pa.int64()}
_LABELS = pa.schema(_FRAME | {"labels": pa.binary(), "carried": pa.bool_()})
_DEPTH = pa.schema(
    _FRAME
    | {"depth": pa.binary(), "unit": pa.float64(), "status": pa.string(), "shot": pa.int32()}
    | dict.fromkeys(["intrinsics", "pose"], pa.list_(pa.float64()))
    | {"world": pa.int32()}
)
_OBJECTS = pa.schema(
    _FRAME
    | {"labels": pa.binary(), "instances": pa.binary(), "group": pa.int8()}
    | {"ids": pa.list_(pa.int32()), "classes": pa.list_(pa.int32())}
    | {"boxes": pa.list_(pa.float32())}
)


@dataclass(frozen=True)
class DepthView:
    camera: Camera
    depth: np.ndarray
    """In units of its own median; 0 is missing."""
    unit: float
    """That median, in the unit of the clip's cameras."""
    status: str
    """`given`, `aligned`, `carried`, `still`, `relative` or `failed`; see `docs/pipeline.md`."""
    shot: int = 0
    """The number of cuts before this frame."""

    @property
    def usable(self) -> bool:
        return self.status not in ("relative", "failed")

    def shares_world(self, other: "DepthView") -> bool:
        """If not, a pose between the two means nothing."""
        return self.camera.world == other.camera.world

    def pose_to(self, other: "DepthView") -> Pose:
        return relative_pose(
            self.camera.camera_from_world, other.camera.camera_from_world, self.unit
        )

    def seen_in(
        self, other: "DepthView", tolerance: float, step: int = 1
    ) -> tuple[np.ndarray, np.ndarray]:
        """Where every `step`th pixel lands in the other view, and whether it shows there."""
        depth = self.depth[step // 2 :: step, step // 2 :: step]
        uvz = reproject(depth, self.camera.intrinsics, other.camera.intrinsics, self.pose_to(other))
        in_the_way = sample_nearest(other.depth, uvz) * (other.unit / self.unit)
        hidden = (in_the_way > 0) & (uvz[..., 2] > in_the_way * (1 + tolerance))
        return uvz, in_frame(uvz) & (depth > 0) & ~hidden


@dataclass(frozen=True)
class Objects:
    labels: np.ndarray
    instances: np.ndarray
    group: int = UNFUSED
    """Frames of one group voted on each other's labels, so two of them never form a pair."""


def _table(
    schema: pa.Schema, clip: str, cameras: Sequence[Camera], rows: list[dict[str, Any]]
) -> pa.Table:
    frames = [
        {"clip": clip, "row": camera.row, "time": camera.time} | row
        for camera, row in zip(cameras, rows, strict=True)
    ]
    return pa.Table.from_pylist(frames, schema)


def labels_table(
    clip: str, cameras: Sequence[Camera], labels: Sequence[np.ndarray], carried: bool = False
) -> pa.Table:
    rows = [{"labels": png.encode(one), "carried": carried} for one in labels]
    return _table(_LABELS, clip, cameras, rows)


def are_carried(table: pa.Table) -> bool:
    """Such labels share their key frames within each of fusion's groups. 0.1.0 carried none."""
    return "carried" in table.column_names and table["carried"][0].as_py()


def read_labels(table: pa.Table) -> list[np.ndarray]:
    return [png.decode(data) for data in table["labels"].to_pylist()]


def depth_table(clip: str, views: Sequence[DepthView]) -> pa.Table:
    """It holds the cameras too, so later stages need not open the footage."""
    rows = [
        {"depth": png.encode_depth(v.depth), "unit": v.unit, "status": v.status, "shot": v.shot}
        | {"intrinsics": v.camera.intrinsics, "pose": v.camera.camera_from_world.ravel()}
        | {"world": v.camera.world}
        for v in views
    ]
    return _table(_DEPTH, clip, [view.camera for view in views], rows)


def read_depth(table: pa.Table) -> list[DepthView]:
    def view(row: dict[str, Any]) -> DepthView:
        lens, pose = np.array(row["intrinsics"]), np.reshape(row["pose"], (4, 4))
        world = row.get("world", None if row["status"] == "relative" else 0)  # 0.1.0 wrote none.
        camera = Camera(row["row"], row["time"], lens, pose, world=world)
        depth = png.decode_depth(row["depth"])
        return DepthView(camera, depth, row["unit"], row["status"], row["shot"])

    return [view(row) for row in table.to_pylist()]


def objects_table(clip: str, cameras: Sequence[Camera], frames: Sequence[Objects]) -> pa.Table:
    rows = []
    for frame in frames:
        ids, classes, boxes = describe_objects(frame.instances, frame.labels)
        rows.append(
            {"labels": png.encode(frame.labels), "group": frame.group}
            | {"instances": png.encode(frame.instances.astype(np.uint16))}
            | {"ids": ids, "classes": classes, "boxes": boxes.ravel()}
        )
    return _table(_OBJECTS, clip, cameras, rows)


def read_objects(table: pa.Table) -> list[Objects]:
    return [
        Objects(png.decode(row["labels"]), png.decode(row["instances"]), row["group"])
        for row in table.select(["labels", "instances", "group"]).to_pylist()
    ]
