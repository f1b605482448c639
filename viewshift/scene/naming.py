"""Which object is meant by a class, an id, or both."""

import re

import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.labels.vocabulary import NAMES, class_id
from viewshift.scene.record import SceneObject, Surface
from viewshift.scene.scene import Scene
from viewshift.scene.view import View

_NAME = re.compile(r"(?:(?:the|an?)\s+)?(.*?)[\s_#]*(\d{0,6})")


def find_part(scene: Scene, name: str | int, view: View | None = None) -> SceneObject | Surface:
    """Of a class, the one that the view shows most of; else the largest, real ones first."""
    words, number = _NAME.fullmatch(" ".join(str(name).lower().split())).groups()  # type: ignore[union-attr]
    wanted = class_id(words) if words else None
    parts = [part for part in scene.parts if wanted in (None, part.class_id)]
    if wanted and not parts:
        # A coffee table is a table, and an armchair a chair.
        parts = [one for one in scene.objects if one.name.endswith(NAMES[wanted])]
    if number:
        if not (parts := [part for part in parts if part.id == int(number)]):
            raise InputError(f"there is no {words or 'object'} with the id {number}")
    elif wanted is None:
        raise InputError("an object's name is missing")
    elif not parts:
        there = ", ".join(sorted({one.name for one in scene.objects})) or "no objects"
        raise InputError(f"the scene shows no {NAMES[wanted]}; it has {there}")
    shown = (view or scene.view(np.eye(4))).instances
    pixels = np.bincount(shown.ravel(), minlength=scene.next_id())

    def rank(part: SceneObject | Surface) -> tuple:
        solid = isinstance(part, SceneObject)
        return pixels[part.id], *((part.source != "invented", part.size.prod()) if solid else ())  # type: ignore[union-attr]

    return max(parts, key=rank)


def find_object(scene: Scene, name: str | int, view: View | None = None) -> SceneObject:
    if isinstance(part := find_part(scene, name, view), Surface):
        raise InputError(f"the {NAMES[part.class_id]} encloses the scene; name an object in it")
    return part
