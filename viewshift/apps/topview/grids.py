"""A grid of the ground ahead, and one front view with its grid as a table's row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from viewshift.core.geometry import pinhole
from viewshift.core.geometry.pinhole import Intrinsics
from viewshift.core.io import png
from viewshift.core.io.bundles import write_table
from viewshift.core.io.images import stretch_smooth
from viewshift.core.labels.vocabulary import IDS

OTHER, ROAD, SIDEWALK, NOT_FREE, UNSCORED = 0, 1, 2, 3, 255
KINDS = {"road": ROAD, "sidewalk": SIDEWALK}
KITTI_HEIGHT = 1.65
IMAGE_SIZE = (128, 256)

_FLOATS = pa.list_(pa.float64())
SCHEMA = pa.schema(
    {"name": pa.string(), "image": pa.binary(), "layout": pa.binary(), "grid": pa.binary()}
    | {"intrinsics": _FLOATS, "extent": _FLOATS, "labelled": pa.list_(pa.int32())}
)


@dataclass(frozen=True)
class Extent:
    """In metres. The grid is square, centred across the camera, and its row 0 is the farthest."""

    near: float = 5.0
    far: float = 37.0
    camera_height: float = KITTI_HEIGHT

    def ground(self, side: int) -> np.ndarray:
        """Each cell's centre in the frame of a level camera."""
        u, v = np.moveaxis(pinhole.pixel_centres(side, side), 2, 0)
        span = self.far - self.near
        return np.stack([(u - 0.5) * span, 0 * u + self.camera_height, self.far - v * span], axis=2)


MONOLAYOUT_EXTENT = Extent(0, 40)


@dataclass(frozen=True)
class FrontView:
    layout: np.ndarray
    intrinsics: Intrinsics
    extent: Extent = Extent()
    image: np.ndarray | None = None
    grid: np.ndarray | None = None
    labelled: Sequence[int] = (ROAD, SIDEWALK)
    """The kinds that the grid marks. MonoLayout's mark one."""
    name: str = ""

    def flat_ground(self, side: int, pitch: float = 0) -> tuple[np.ndarray, np.ndarray]:
        """The class seen towards each cell if the ground is flat, and which cells are in view."""
        points = self.extent.ground(side)
        points[..., 1] += pitch * points[..., 2]
        uvz = pinhole.project(points, self.intrinsics)
        return pinhole.sample_nearest(self.layout, uvz), pinhole.in_frame(uvz)

    def mirrored(self) -> "FrontView":
        maps: dict[str, Any] = {name: getattr(self, name) for name in ("layout", "image", "grid")}
        maps = {name: one[:, ::-1] for name, one in maps.items() if one is not None}
        return replace(self, **maps, intrinsics=pinhole.mirrored_lens(self.intrinsics))

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> "FrontView":
        return cls(
            png.decode(row["layout"]),
            np.array(row["intrinsics"]),
            Extent(*row["extent"]),
            png.decode_picture(row["image"]),
            png.decode(row["grid"]),
            row["labelled"],
            row["name"],
        )

    def to_row(self) -> dict[str, Any]:
        assert self.image is not None and self.grid is not None
        return {
            "name": self.name,
            "image": png.encode_picture(stretch_smooth(self.image, *IMAGE_SIZE)),
            "layout": png.encode(self.layout),
            "grid": png.encode(self.grid),
            "intrinsics": self.intrinsics,
            "extent": [*vars(self.extent).values()],
            "labelled": [*self.labelled],
        }


def kinds_of(layout: np.ndarray) -> np.ndarray:
    return (ROAD * (layout == IDS["road"]) + SIDEWALK * (layout == IDS["sidewalk"])).astype(
        np.uint8
    )


def write_views(path: Path, views: Sequence[FrontView]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_table(pa.Table.from_pylist([view.to_row() for view in views], SCHEMA), path)
