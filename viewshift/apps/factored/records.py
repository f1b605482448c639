"""A factored scene, and a picture with its true one as a table's row."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from viewshift.core.errors import InputError
from viewshift.core.geometry.pinhole import Intrinsics, mirrored_lens
from viewshift.core.io import png
from viewshift.core.labels.vocabulary import CLASS_COUNT

VOXELS = 32
MIN_AREA = 0.004
"""Objects that show less than this share of the picture are left out."""

_FLOATS = pa.list_(pa.float32())
SCHEMA = pa.schema(
    dict.fromkeys(["image", "layout", "room_depth", "voxels"], pa.binary())
    | {"classes": pa.list_(pa.int32())}
    | dict.fromkeys(["intrinsics", "boxes", "sizes", "rotations", "translations"], _FLOATS)
)


@dataclass(frozen=True)
class Things:
    """Objects, in metres. An object's axes are x to its side, y from back to front, and z up."""

    classes: np.ndarray
    boxes: np.ndarray
    """n x 4: `cx cy h w` of what shows, over the picture's size."""
    sizes: np.ndarray
    rotations: np.ndarray
    """n x 3 x 3: camera from object."""
    translations: np.ndarray
    """The centre of each one's box, in the camera's frame."""
    voxels: np.ndarray
    """n x 32 x 32 x 32 booleans that fill the box, indexed x, y, z."""

    def __len__(self) -> int:
        return len(self.classes)

    def select(self, chosen: np.ndarray) -> "Things":
        return Things(*(values[chosen] for values in vars(self).values()))


@dataclass(frozen=True)
class FactoredScene:
    intrinsics: Intrinsics
    layout: np.ndarray
    room_depth: np.ndarray
    """Metres to the room without its objects; 0 is missing."""
    things: Things

    def mirrored(self) -> "FactoredScene":
        flip, things = np.diag([-1.0, 1, 1]), self.things
        things = replace(
            things,
            boxes=things.boxes * [-1, 1, 1, 1] + [1, 0, 0, 0],
            rotations=flip @ things.rotations @ flip,
            translations=things.translations @ flip,
            voxels=things.voxels[:, ::-1],
        )
        maps = (self.layout[:, ::-1], self.room_depth[:, ::-1])
        return FactoredScene(mirrored_lens(self.intrinsics), *maps, things)


def to_row(image: np.ndarray, scene: FactoredScene) -> dict[str, Any]:
    return {name: values.ravel() for name, values in vars(scene.things).items()} | {
        "image": png.encode_picture(image),
        "layout": png.encode(scene.layout),
        "room_depth": png.encode_depth(scene.room_depth),
        "intrinsics": scene.intrinsics,
        "voxels": np.packbits(scene.things.voxels).tobytes(),
    }


def from_row(row: Mapping[str, Any]) -> tuple[np.ndarray, FactoredScene]:
    try:
        count = len(classes := np.array(row["classes"], dtype=np.int64))
        shapes = {"boxes": (4,), "sizes": (3,), "rotations": (3, 3), "translations": (3,)}
        numbers = {name: np.reshape(row[name], (count, *shape)) for name, shape in shapes.items()}
        voxels = np.unpackbits(np.frombuffer(row["voxels"], np.uint8)).view(bool)
        things = Things(classes, **numbers, voxels=voxels.reshape(count, *[VOXELS] * 3))
        lens, layout = np.reshape(row["intrinsics"], 4), png.decode(row["layout"])
        if layout.ndim != 2 or max(layout.max(), classes.max(initial=0)) >= CLASS_COUNT:
            raise ValueError("its layout and classes must be ADE20K ids")
        scene = FactoredScene(lens, layout, png.decode_depth(row["room_depth"]), things)
        return png.decode_picture(row["image"]), scene
    except (KeyError, ValueError, TypeError) as error:
        raise InputError(
            f"a row of factored.data is not in the documented form: {error}"
        ) from error
