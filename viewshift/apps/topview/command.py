"""`viewshift topview`: a street's ground or a room's floor plan, from one front view."""

import json
from pathlib import Path

import cv2
import numpy as np

from viewshift.apps.topview import drawing
from viewshift.apps.topview.floor_plan import floor_plan
from viewshift.apps.topview.grids import Extent, FrontView
from viewshift.apps.topview.networks import LayoutTopView
from viewshift.core.errors import InputError
from viewshift.core.io import png
from viewshift.core.io.png import encode_rgb
from viewshift.core.labels.colours import INK, PAPER, write_label
from viewshift.core.labels.vocabulary import IDS, NAMES, PALETTE, UNKNOWN
from viewshift.scene.following import scene_of
from viewshift.scene.source import Source

SIDE, MIN_STREET = 640, 0.003
FILES = ("topview.png", "labels.png", "topview.json")
_STREET, _ROOM = (
    [IDS[name] for name in names] for names in (("road", "sidewalk"), ("floor", "rug", "ceiling"))
)


def top_view(source: Source, checkpoint: Path | None, camera_height: float) -> dict[str, bytes]:
    """The content of each of `FILES`."""
    street, room = (np.isin(source.layout, ids).mean() for ids in (_STREET, _ROOM))
    if street > max(room, MIN_STREET):
        picture, labels, about = _street(source, checkpoint, camera_height)
    elif room or (source.layout == IDS["wall"]).mean() > 0.2:
        picture, labels, about = _room(source, checkpoint)
    else:
        raise InputError("the input shows no road, sidewalk or room to draw from above")
    contents = (encode_rgb(picture), png.encode(labels), json.dumps(about).encode())
    return dict(zip(FILES, contents, strict=True))


def _street(
    source: Source, checkpoint: Path | None, height: float
) -> tuple[np.ndarray, np.ndarray, dict]:
    view = FrontView(source.layout, source.intrinsics, Extent(camera_height=height))
    grid = LayoutTopView.load(checkpoint).predict(view, SIDE)
    picture, extent = drawing.colour_grid(grid, view.flat_ground(SIDE)[1]), view.extent
    cell = (extent.far - extent.near) / SIDE
    for metres in range(10, int(extent.far), 10):
        write_label(picture, f"{metres} m", (24, (extent.far - metres) / cell))
    labels = np.array([UNKNOWN, IDS["road"], IDS["sidewalk"]], np.uint8)[grid]
    camera = [SIDE // 2, round(extent.far / cell)]
    return picture, labels, {"kind": "street", "cell": cell, "unit": "metre", "camera": camera}


def _room(source: Source, checkpoint: Path | None) -> tuple[np.ndarray, np.ndarray, dict]:
    plan = floor_plan(scene_of(source, checkpoint, furnish=False), SIDE)
    picture = PALETTE[plan.layout]
    picture[plan.layout == UNKNOWN], picture[plan.layout == IDS["floor"]] = (
        PAPER,
        (214, 196, 176),
    )
    for class_id, centre in plan.names:
        write_label(picture, NAMES[class_id], centre)
    cv2.circle(picture, plan.camera, 6, INK, -1, cv2.LINE_AA)
    about = {"kind": "room", "cell": plan.cell, "unit": "median depth", "camera": plan.camera}
    return picture, plan.layout, about
