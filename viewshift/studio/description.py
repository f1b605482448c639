"""A scene as the browser needs it, to draw it as `scene/drawing.py` does."""

import base64
from typing import Any

import numpy as np

from viewshift.core.geometry.pinhole import invert
from viewshift.core.io.images import stretch_nearest
from viewshift.core.labels.vocabulary import NAMES, PALETTE
from viewshift.inputs.examples import EXAMPLE_WORLDS
from viewshift.outputs.floor_plan import SIDE, FloorPlan
from viewshift.outputs.generators import GENERATORS
from viewshift.scene import shading
from viewshift.scene.directing.moves import Rig
from viewshift.scene.record import SceneObject, Surface
from viewshift.scene.scene import Scene
from viewshift.studio.opening import VOCABULARIES, describe

STENCIL_SIDE = 768
PLAN_LETTERS = 26
"""The page shows the plan at about a third of its size."""


def packed(array: np.ndarray, kind: str) -> str:
    return base64.b64encode(np.ascontiguousarray(array, kind).tobytes()).decode()


def constants() -> dict[str, Any]:
    """What is the same for every scene."""
    return {
        "names": NAMES,
        "palette": PALETTE.tolist(),
        "colours": shading.COLOURS.tolist(),
        "light": [*shading.LIGHT, shading.LIT, shading.UNLIT],
        "examples": [*EXAMPLE_WORLDS],
        "readings": [*map(describe, VOCABULARIES)],
        "generators": {one.name: {"frames": one.frames, "rate": one.rate} for one in GENERATORS},
    }


def describe_scene(scene: Scene) -> dict[str, Any]:
    """Matrices are lists of rows. The rig's frame is in metres."""
    rig, scene_from_source = Rig(scene), invert(scene.sight.camera_from_scene)
    lamp = scene_from_source @ [*shading.LAMP * scene.unit, 1]
    return {
        "shell": {surface.id: surface.class_id for surface in scene.shell},
        "parts": [_part(scene, part) for part in scene.parts if len(part.mesh.faces)],
        "outline": scene.outline.tolist(),
        "ceiling": scene.ceiling,
        "unit": scene.unit,
        "sceneFromRig": (scene_from_source @ invert(rig.rig_from_source)).tolist(),
        "tilt": rig.tilt.tolist(),
        "lamp": [*lamp[:3], shading.LAMP_REACH * scene.unit],
        "plan": None if scene.ceiling is None else _plan(FloorPlan(scene)),
    }


def describe_sight(scene: Scene) -> dict[str, Any]:
    """What the source saw, which no edit changes."""
    sight, drawer = scene.sight, scene.drawer
    shrink = min(STENCIL_SIDE / max(sight.ids.shape), 1)
    height, width = (max(round(side * shrink), 1) for side in sight.ids.shape)
    ids, free_to, layout = (
        stretch_nearest(m, height, width) for m in (sight.ids, drawer.free_to, sight.layout)
    )
    maps = {
        "ids": packed(ids, "<u2"),
        "freeTo": packed(free_to, "<f4"),
        "layout": packed(layout, "u1"),
    }
    return {"width": width, "height": height, **maps}


def _part(scene: Scene, part: SceneObject | Surface) -> dict[str, Any]:
    common = {
        "id": part.id,
        "classId": part.class_id,
        "vertices": packed(part.mesh.vertices, "<f4"),
        "faces": packed(part.mesh.faces, "<u4"),
        "uvzFromScene": scene.drawer.uvz_from_scene[part.id].tolist(),
    }
    if isinstance(part, Surface):
        return common | {"role": part.role}
    box = {"centre": part.centre.tolist(), "size": part.size.tolist(), "heading": part.heading}
    return common | box | {key: getattr(part, key) for key in ("support", "carrier", "source")}


def _plan(plan: FloorPlan) -> dict[str, Any]:
    return {
        "svg": plan.sketch(PLAN_LETTERS).svg().decode(),
        "side": SIDE,
        "middle": plan.middle.tolist(),
        "cell": plan.cell,
    }
