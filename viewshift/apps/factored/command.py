"""`viewshift factor`: one picture's room and objects in 3D."""

import json
from pathlib import Path

import numpy as np

from viewshift.apps.factored.figure import panels
from viewshift.apps.factored.meshes import levelled, scene_meshes, to_glb
from viewshift.apps.factored.model import Factored3D, Query
from viewshift.core.geometry.pinhole import Intrinsics
from viewshift.core.io import png
from viewshift.core.io.images import require_same_aspect
from viewshift.core.io.png import encode_rgb
from viewshift.core.labels.colours import write_label
from viewshift.core.labels.vocabulary import NAMES
from viewshift.scene.lifting.evidence import packaged_network
from viewshift.scene.lifting.lift import camera_of
from viewshift.scene.source import Source

FILES = ("scene.glb", "figure.png", "room_depth.png", "objects.json")


def factor(
    photo: np.ndarray, layout: np.ndarray, lens: Intrinsics, checkpoint: Path | None
) -> dict[str, bytes]:
    """The content of each of `FILES`."""
    require_same_aspect(photo.shape, layout.shape)
    scene, chances = Factored3D.load(checkpoint).predict(Query.with_own_boxes(photo, layout, lens))
    meshes, things, tiles = scene_meshes(scene), scene.things, panels(scene)
    for title, tile in tiles.items():
        write_label(tile, title, (tile.shape[1] / 2, 12))
    figure = np.vstack([np.hstack([*tiles.values()][row::2]) for row in (0, 1)])
    objects = [
        {
            "name": mesh.name,
            "class": NAMES[things.classes[at]],
            "chance": round(float(chances[at]), 3),
        }
        | {
            key: getattr(things, f"{key}s")[at].astype(float).round(4).tolist()
            for key in ("size", "rotation", "translation")
        }
        for at, mesh in enumerate(meshes[1:])
    ]
    camera = camera_of(Source(layout, lens), packaged_network())
    upright = levelled(meshes[0], camera.pose[:3, 2], camera.height)
    frames = {"intrinsics": lens.tolist(), "glb_from_camera": upright.round(6).tolist()}
    about = json.dumps(frames | {"objects": objects}).encode()
    contents = (
        to_glb(meshes, upright),
        encode_rgb(figure),
        png.encode_depth(scene.room_depth),
        about,
    )
    return dict(zip(FILES, contents, strict=True))
