"""What each annotation stage stores for a clip: a parquet table with one row a frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from jaxtyping import Float
from numba import njit

from viewshift.core.geometry.pinhole import Pose, lens_matrix, relative_pose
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

    @cached_property
    def pixels_from_world(self) -> Float[np.ndarray, "3 4"]:
        """To z (x, y, 1), where x and y are to be rounded down."""
        return lens_matrix(self.camera.intrinsics * len(self.depth)) @ self.camera.camera_from_world

    @cached_property
    def world_from_pixels(self) -> Float[np.ndarray, "4 4"]:
        """From (column z, row z, z, 1), with z as in `depth`."""
        to_centres = np.array([[1, 0, 0.5, 0], [0, 1, 0.5, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
        whole = np.vstack([self.pixels_from_world / self.unit, [0, 0, 0, 1]])
        return np.linalg.solve(whole, to_centres)

    def seen_in(self, other: "DepthView", tolerance: float, step: int = 1) -> np.ndarray:
        """For the middle of each square of `step` pixels, the flat index of the other's pixel that
        shows it, or -1."""
        motion = other.pixels_from_world @ self.world_from_pixels / other.unit
        own, theirs = (np.ascontiguousarray(view.depth, np.float32) for view in (self, other))
        return _seen_at(own, theirs, motion.astype(np.float32), np.float32(1 + tolerance), step)


@njit(nogil=True, cache=True, error_model="numpy")
def _seen_at(
    depth: np.ndarray, their_depth: np.ndarray, motion: np.ndarray, slack: np.float32, step: int
) -> np.ndarray:
    side, theirs = np.float32(len(their_depth)), their_depth.ravel()
    places = np.arange(step // 2, len(depth), step)
    seen = np.empty((len(places), len(places)), np.int32)
    columns = (places - step // 2 + (step - 1) / 2).astype(np.float32)
    own, there = np.empty_like(columns), np.empty_like(columns)
    (xa, xb, xc, xd), (ya, yb, yc, yd), (za, zb, zc, zd) = motion[0], motion[1], motion[2]
    for row, line in enumerate(seen):
        down, depths = columns[row], depth[places[row]]
        for at in range(len(line)):
            own[at] = depths[np.uintp(places[at])]
        # No branch and no lookup in this loop, so that it is compiled to vector instructions.
        for at in range(len(line)):
            there[at] = z = (za * columns[at] + zb * down + zc) * own[at] + zd
            x = ((xa * columns[at] + xb * down + xc) * own[at] + xd) / z
            y = ((ya * columns[at] + yb * down + yc) * own[at] + yd) / z
            inside = (z > 0) & (own[at] > 0) & (x >= 0) & (x < side) & (y >= 0) & (y < side)
            line[at] = np.int32(np.floor(y) * side + np.floor(x) if inside else np.float32(-1))
        for at in range(len(line)):
            if line[at] >= 0 and 0 < theirs[np.uint32(line[at])] * slack < there[at]:
                line[at] = -1
    return seen


def fusion_group(index: int) -> int:
    """0 1 1 0 0 1 1 0 ...: unlike odd and even, this leaves pairs at three gaps in four."""
    return (index + 1) // 2 % 2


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


def view_of(row: dict[str, Any]) -> DepthView:
    lens, pose = np.array(row["intrinsics"]), np.array(row["pose"]).reshape(4, 4)
    world = row.get("world", None if row["status"] == "relative" else 0)  # 0.1.0 wrote none.
    camera = Camera(row["row"], row["time"], lens, pose, world=world)
    depth = png.decode_depth(row["depth"])
    return DepthView(camera, depth, row["unit"], row["status"], row["shot"])


def read_depth(table: pa.Table) -> list[DepthView]:
    return [*map(view_of, table.to_pylist())]


def objects_table(
    clip: str,
    cameras: Sequence[Camera],
    frames: Sequence[Objects],
    labels: Sequence[bytes] | None = None,
) -> pa.Table:
    """`labels` are the frames' own, if an earlier stage has encoded them already."""
    rows = []
    for frame, encoded in zip(
        frames, labels or [png.encode(f.labels) for f in frames], strict=True
    ):
        ids, classes, boxes = describe_objects(frame.instances, frame.labels)
        rows.append(
            {"labels": encoded, "group": frame.group}
            | {"instances": png.encode(frame.instances.astype(np.uint16))}
            | {"ids": ids, "classes": classes, "boxes": boxes.ravel()}
        )
    return _table(_OBJECTS, clip, cameras, rows)


def objects_of(row: dict[str, Any]) -> Objects:
    return Objects(png.decode(row["labels"]), png.decode(row["instances"]), row["group"])


def object_rows(table: pa.Table) -> list[dict[str, Any]]:
    return table.select(["labels", "instances", "group"]).to_pylist()


def read_objects(table: pa.Table) -> list[Objects]:
    return [*map(objects_of, object_rows(table))]
