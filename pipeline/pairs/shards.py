"""The shard format: its schema, and one row as a `Pair` of arrays."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from viewshift.core.errors import InputError
from viewshift.core.geometry.pinhole import Intrinsics, Pose
from viewshift.core.io import png
from viewshift.core.io.bundles import shard_paths, write_table

FORMAT_VERSION = 1
SPLITS = ("train", "val", "test")

_FLOATS, _INTEGERS = pa.list_(pa.float32()), pa.list_(pa.int32())
SCHEMA = pa.schema(
    {
        "clip": pa.string(),
        "video": pa.string(),
        "source_time": pa.int64(),
        "target_time": pa.int64(),
        "source_row": pa.int32(),
        "target_row": pa.int32(),
        "intrinsics": _FLOATS,
        "target_intrinsics": _FLOATS,
        "pose": _FLOATS,
        "overlap": pa.float32(),
        "source_layout": pa.binary(),
        "target_layout": pa.binary(),
        "source_instances": pa.binary(),
        "target_instances": pa.binary(),
        "source_depth": pa.binary(),
        "target_depth": pa.binary(),
        "target_depth_unit": pa.float32(),
        "true_target_layout": pa.binary(),
        "track_ids": _INTEGERS,
        "classes": _INTEGERS,
        "source_boxes": _FLOATS,
        "target_boxes": _FLOATS,
        "order_front": _INTEGERS,
        "order_back": _INTEGERS,
    }
)


@dataclass(frozen=True)
class Pair:
    """One shard row, decoded. `docs/data.md` describes each column."""

    clip: str
    video: str
    source_time: int
    target_time: int
    source_row: int
    target_row: int
    intrinsics: Intrinsics
    target_intrinsics: Intrinsics
    pose: Pose
    overlap: float
    source_layout: np.ndarray
    target_layout: np.ndarray
    source_instances: np.ndarray
    target_instances: np.ndarray
    source_depth: np.ndarray
    target_depth: np.ndarray
    """In the same unit as the source's depth and the pose: the source's median depth."""
    true_target_layout: np.ndarray | None
    order: np.ndarray
    """Rows of (front, back) track ids, for objects that touch in the source view."""

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> "Pair":
        truth = row["true_target_layout"]
        return cls(
            clip=row["clip"],
            video=row["video"],
            source_time=row["source_time"],
            target_time=row["target_time"],
            source_row=row["source_row"],
            target_row=row["target_row"],
            intrinsics=np.array(row["intrinsics"]),
            target_intrinsics=np.array(row["target_intrinsics"]),
            pose=np.vstack([np.reshape(row["pose"], (3, 4)), [0, 0, 0, 1]]),
            overlap=row["overlap"],
            source_layout=png.decode(row["source_layout"]),
            target_layout=png.decode(row["target_layout"]),
            source_instances=png.decode(row["source_instances"]),
            target_instances=png.decode(row["target_instances"]),
            source_depth=png.decode_depth(row["source_depth"]),
            target_depth=png.decode_depth(row["target_depth"]) * row["target_depth_unit"],
            true_target_layout=None if truth is None else png.decode(truth),
            order=np.array([row["order_front"], row["order_back"]], dtype=np.int64).T,
        )


def shard_table(rows: Sequence[Mapping[str, Any]], models: Mapping[str, str]) -> pa.Table:
    """`models` names the revision of each network that made the annotations."""
    metadata = {"viewshift.format": str(FORMAT_VERSION), "viewshift.models": json.dumps(models)}
    return pa.Table.from_pylist(rows, SCHEMA.with_metadata(metadata))


def write_shard(path: Path, rows: Sequence[Mapping[str, Any]], models: Mapping[str, str]) -> None:
    write_table(shard_table(rows, models), path)


def open_shard(path: Path) -> pq.ParquetFile:
    try:
        shard = pq.ParquetFile(path)
    except (OSError, pa.ArrowInvalid) as error:
        raise InputError(f"{path} is not a readable shard: {error}") from error
    version = (shard.schema_arrow.metadata or {}).get(b"viewshift.format", b"none").decode()
    if version != str(FORMAT_VERSION):
        raise InputError(
            f"{path} has shard format {version}; this release reads format {FORMAT_VERSION}"
        )
    return shard


def count_pairs(split_folder: Path) -> int:
    return sum(open_shard(path).metadata.num_rows for path in shard_paths(split_folder))


def read_rows(split_folder: Path) -> Iterator[dict[str, Any]]:
    """In stored order, with one clip in memory at a time."""
    for shard in map(open_shard, shard_paths(split_folder)):
        for group in range(shard.num_row_groups):
            yield from shard.read_row_group(group, use_threads=False).to_pylist()


def read_pairs(split_folder: Path) -> Iterator[Pair]:
    return map(Pair.from_row, read_rows(split_folder))
