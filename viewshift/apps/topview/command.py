"""`viewshift topview`: a street's ground or a room's floor plan, from one front view."""

import json
from pathlib import Path

import numpy as np

from viewshift.apps.topview import drawing
from viewshift.apps.topview.grids import Extent, FrontView
from viewshift.core.errors import InputError
from viewshift.core.io import png
from viewshift.core.io.png import encode_rgb
from viewshift.core.labels.colours import write_label
from viewshift.core.labels.vocabulary import IDS, UNKNOWN
from viewshift.outputs.floor_plan import FloorPlan
from viewshift.scene.following import scene_of
from viewshift.scene.source import Source

SIDE, MIN_STREET = 640, 0.003
FILES = ("topview.png", "labels.png", "topview.json", "topview.svg")
_STREET, _ROOM = (
    [IDS[name] for name in names] for names in (("road", "sidewalk"), ("floor", "rug", "ceiling"))
)


def top_view(
    source: Source,
    checkpoint: Path | None,
    camera_height: float,
    seed: int = 0,
    furnish: bool = True,
) -> dict[str, bytes]:
    """The content of each of `FILES`. A street has no SVG."""
    street, room = (np.isin(source.layout, ids).mean() for ids in (_STREET, _ROOM))
    if street > max(room, MIN_STREET):
        picture, labels, about = _street(source, checkpoint, camera_height)
        return dict(
            zip(
                FILES,
                (encode_rgb(picture), png.encode(labels), json.dumps(about).encode()),
                strict=False,
            )
        )
    if (scene := scene_of(source, checkpoint, seed, furnish)).ceiling is None:
        raise InputError("the input shows no road, sidewalk or room to draw from above")
    sketch, camera = (
        (plan := FloorPlan(scene)).sketch(),
        plan.pixels(np.zeros(2)).astype(int).tolist(),
    )
    about = {
        "kind": "room",
        "cell": plan.cell / scene.unit,
        "unit": "median depth",
        "camera": camera,
    }
    described = json.dumps(about | {"cell_in_metres": plan.cell}).encode()
    return dict(
        zip(FILES, (sketch.png(), png.encode(plan.labels()), described, sketch.svg()), strict=True)
    )


def _street(
    source: Source, checkpoint: Path | None, height: float
) -> tuple[np.ndarray, np.ndarray, dict]:
    # Here, so that a saved room is drawn without torch.
    from viewshift.apps.topview.networks import LayoutTopView

    view = FrontView(source.layout, source.intrinsics, Extent(camera_height=height))
    grid = LayoutTopView.load(checkpoint).predict(view, SIDE)
    picture, extent = drawing.colour_grid(grid, view.flat_ground(SIDE)[1]), view.extent
    cell = (extent.far - extent.near) / SIDE
    for metres in range(10, int(extent.far), 10):
        write_label(picture, f"{metres} m", (24, (extent.far - metres) / cell))
    labels = np.array([UNKNOWN, IDS["road"], IDS["sidewalk"]], np.uint8)[grid]
    camera = [SIDE // 2, round(extent.far / cell)]
    return picture, labels, {"kind": "street", "cell": cell, "unit": "metre", "camera": camera}
