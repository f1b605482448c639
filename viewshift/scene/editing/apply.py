"""One edit of a scene. What lies on an object goes with it, and keeps its own size."""

from dataclasses import replace

import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.geometry import pinhole
from viewshift.core.geometry.pinhole import Pose
from viewshift.core.labels.kinds import IS_GROUND
from viewshift.core.labels.vocabulary import NAMES, class_id
from viewshift.scene.editing.catalogue import new_object
from viewshift.scene.editing.placing import Wish, inside_the_room, placed
from viewshift.scene.editing.slabs import added_slab
from viewshift.scene.editing.sliding import slid
from viewshift.scene.edits import SIDES, Edit
from viewshift.scene.framing import Size
from viewshift.scene.lifting.supports import surface_under
from viewshift.scene.naming import find_object, find_part
from viewshift.scene.record import SceneObject
from viewshift.scene.scene import Scene
from viewshift.scene.view import View

DEEPEST_HUNG = 0.75


def edited(scene: Scene, edit: Edit, pose: Pose, size: Size | None = None) -> Scene:
    view = scene.view(pose, size)
    if edit.action == "add":
        return _adopted(scene, _added(scene, edit, view))
    chosen = pick_object(edit, view, scene)
    one = next((one for one in scene.objects if one.id == chosen), None)
    if edit.action == "relabel":
        to = class_id(edit.to or 0)
        shell = tuple(replace(s, class_id=to) if s.id == chosen else s for s in scene.shell)
        return _adopted(scene, replace(one, class_id=to)) if one else replace(scene, shell=shell)
    if one is None:
        name = NAMES[scene.drawer.classes[chosen]]
        raise InputError(f"cannot {edit.action} the {name}, which encloses the scene; relabel it")
    load = _load_of(scene, one)
    rest = replace(scene, objects=tuple(o for o in scene.objects if o not in (one, *load)))
    if edit.action == "delete":
        return rest
    new = _changed(scene, rest, one, edit, view)
    return _adopted(rest, new, *_carried(load, one, new))


def pick_object(edit: Edit, view: View, scene: Scene) -> int:
    if edit.at is None:
        return find_part(scene, edit.id or edit.name or "", view).id
    if not (chosen := int(view.instances[_pixel(edit.at, view)])):
        where = "the input" if edit.view is None else f"view {edit.view}"
        x, y = edit.at
        raise InputError(f"cannot {edit.action}: {where} shows no labelled object at {x:g},{y:g}")
    return chosen


def _pixel(at: tuple[float, float], view: View) -> tuple[int, int]:
    (x, y), (height, width) = at, view.layout.shape
    if not (0 <= x < width and 0 <= y < height):
        raise InputError(f"the point {x:g},{y:g} is outside the view, which is {width}x{height}")
    return int(y), int(x)


def _adopted(scene: Scene, *changed: SceneObject) -> Scene:
    """With these in it. An edited invention is the user's from then on, with what it stands on."""
    objects, ids = {one.id: one for one in (*scene.objects, *changed)}, {o.id for o in changed}
    while more := {objects[i].carrier or i for i in ids} - ids:
        ids |= more
    objects |= {
        i: replace(objects[i], source="added") for i in ids if objects[i].source == "invented"
    }
    return replace(scene, objects=tuple(objects[i] for i in sorted(objects)))


def _load_of(scene: Scene, one: SceneObject) -> list[SceneObject]:
    """Each after what it lies on."""
    load = [one]
    for carrier in load:
        load += [o for o in scene.objects if o.carrier == carrier.id and o not in load]
    return load[1:]


def _added(scene: Scene, edit: Edit, view: View) -> SceneObject:
    if edit.box is not None or edit.mask is not None:
        return added_slab(scene, edit, view)
    wish = _wish(scene, edit, view)
    one = new_object(scene.next_id(), class_id(edit.to or 0), edit, wish.relation == "on")
    one = placed(scene, one, wish, may_turn=True)
    if not edit.degrees:
        return one
    return placed(scene, _turned(one, edit.degrees), wish, may_turn=False)


def _wish(scene: Scene, edit: Edit, view: View) -> Wish:
    viewer = scene.sight.place(view.pose)
    if edit.spot is not None:
        return Wish(np.array([*edit.spot, np.nan]), f"at {edit.spot[0]:g},{edit.spot[1]:g}")
    if edit.relation is not None:
        relation, anchor = edit.relation[0], find_object(scene, edit.relation[1], view)
    elif edit.at is None:
        camera = scene.sight.camera(view.pose)
        ahead = viewer[:2] + 0.7 * np.median(view.depth) * scene.unit * camera[2, :2]
        return Wish(np.append(ahead, np.nan), "in view", reach=scene.unit)
    else:
        row, column = _pixel(edit.at, view)
        anchors = [o for o in scene.objects if o.id == view.instances[row, column]]
        if not anchors or IS_GROUND[anchors[0].class_id]:
            uv = (np.array([column, row]) + 0.5) / view.depth.shape[::-1]
            point = pinhole.rays(uv, view.intrinsics) * view.depth[row, column] * scene.unit
            point = pinhole.transform(point, pinhole.invert(scene.sight.camera(view.pose)))
            return Wish(point, f"at the pixel {column},{row}")
        relation, anchor = "on", anchors[0]
    level = anchor.centre[2] if anchor.support == "wall" and anchor.bottom > 0.3 else np.nan
    words = f"{relation.replace('_', ' ')} the {anchor.name}"
    return Wish(np.append(anchor.centre[:2], level), words, relation, anchor, viewer)


def _changed(scene: Scene, rest: Scene, one: SceneObject, edit: Edit, view: View) -> SceneObject:
    """`rest` is the scene without it and its load."""
    if edit.action == "move":
        if edit.spot is None and edit.relation is None:
            return slid(rest, one, edit, view)
        if (wish := _wish(scene, edit, view)).anchor not in (None, *rest.objects):
            raise InputError(f"cannot move the {one.name} {wish.words}, which would go with it")
        return placed(rest, one, wish, may_turn=False)
    if edit.action == "resize":
        sides = [getattr(edit, side) or own for side, own in zip(SIDES, one.size, strict=True)]
        new = one.moved(_foot(one), np.zeros(3), edit.scale or sides / one.size.clip(1e-6))
    else:
        new = _in_place_of(one, edit, scene.next_id()) if edit.action == "replace" else one
        new = _turned(new, edit.degrees or 0)
    return new.moved(new.centre, inside_the_room(rest, new, one))


def _turned(one: SceneObject, degrees: float) -> SceneObject:
    if degrees and one.support == "wall":
        raise InputError(f"cannot turn the {one.name}, which hangs on a wall")
    return one.moved(one.centre, np.zeros(3), degrees=degrees)


def _in_place_of(one: SceneObject, edit: Edit, number: int) -> SceneObject:
    """It has an id of its own, since the source's pixels of the old one are not its pixels."""
    new = new_object(number, class_id(edit.to or 0), edit, one.support == "object")
    stands = new.support == "floor" and one.support == "wall" and one.bottom < 0.1
    if new.support != "floor" and new.support != one.support:
        raise InputError(f"a {new.name} hangs from the {new.support}, and the {one.name} does not")
    if one.support in ("wall", "ceiling") and not stands and new.size[1] > DEEPEST_HUNG:
        raise InputError(f"a {new.name} cannot hang where the {one.name} does; delete and add")
    new = replace(new, support="floor" if stands else one.support, carrier=one.carrier)
    new = new.moved(new.centre, np.zeros(3), degrees=one.heading - new.heading)
    shift = _foot(one) - _foot(new)
    if new.support == "wall":
        shift[2] = 0 if new.bottom < 0.1 else one.centre[2] - new.centre[2]
    return new.moved(new.centre, shift)


def _foot(one: SceneObject) -> np.ndarray:
    """Where it meets its support."""
    down = {"ceiling": [0, 0, 0.5], "wall": [0, -0.5, -0.5]}.get(one.support, [0, 0, -0.5])
    return pinhole.transform(one.size * down, one.scene_from_box)


def _carried(load: list[SceneObject], was: SceneObject, now: SceneObject) -> list[SceneObject]:
    """Each keeps its place on its carrier's box, and lands on a carrier of a new shape."""
    changes = {was.id: (was, now)}
    for one in load:
        old, new = changes[one.carrier or was.id]
        foot = np.append(one.centre[:2], one.bottom)
        spot = pinhole.transform(foot, pinhole.invert(old.scene_from_box))
        within = spot.clip(-old.size / 2, old.size / 2)
        spot += within * (new.size / old.size.clip(1e-6) - 1)
        shift = pinhole.transform(spot, new.scene_from_box) - foot
        moved = one.moved(foot, shift, degrees=new.heading - old.heading)
        if new.id != old.id:
            above = moved.moved(foot, np.array([0, 0, new.top - moved.bottom]))
            drop = above.bottom - (surface_under(above, [new])[0] or min(moved.bottom, new.top))
            moved = above.moved(foot, np.array([0, 0, -drop]))
        changes[one.id] = (one, replace(moved, carrier=new.id))
    return [changes[one.id][1] for one in load]
