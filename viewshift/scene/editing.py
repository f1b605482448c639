"""Edits are given in the pixels of a view, and change the solids, so every view follows."""

from dataclasses import replace

import numpy as np
import shapely

from viewshift.core.errors import InputError
from viewshift.core.geometry import pinhole
from viewshift.core.geometry.mesh import Mesh
from viewshift.core.geometry.pinhole import Pose
from viewshift.core.geometry.solids import prism
from viewshift.core.labels.kinds import IS_FLAT, IS_GROUND, Support
from viewshift.core.labels.vocabulary import IDS, NAMES, class_id
from viewshift.scene.edits import Edit
from viewshift.scene.lifting.supports import surface_under
from viewshift.scene.record import SceneObject
from viewshift.scene.scene import Scene
from viewshift.scene.view import View

IN_FRONT, FLAT_THICKNESS = 0.995, 0.01
"""Shares of the depth."""
MAX_SLIDE, SLACK = 3.0, 0.03
"""A move takes an object at most so many times as far away, and so many metres into a wall."""


def edited(scene: Scene, edit: Edit, pose: Pose) -> Scene:
    view = scene.view(pose)
    if edit.action == "add":
        return replace(scene, objects=(*scene.objects, _added(scene, edit, view)))
    chosen = pick_object(edit, view, scene)
    load = _with_its_load(scene, chosen)
    if edit.action != "delete":
        scene = _adopted(scene, load)
    if edit.to is not None:
        to = class_id(edit.to)
        return replace(
            scene,
            shell=tuple(replace(s, class_id=to) if s.id == chosen else s for s in scene.shell),
            objects=tuple(replace(o, class_id=to) if o.id == chosen else o for o in scene.objects),
        )
    if scene.drawer.is_shell[chosen]:
        name = NAMES[scene.drawer.classes[chosen]]
        raise InputError(f"cannot {edit.action} the {name}, which encloses the scene; relabel it")
    if edit.action == "delete":
        return replace(scene, objects=tuple(o for o in scene.objects if o.id not in load))
    one = next(one for one in scene.objects if one.id == chosen)
    shift = np.zeros(3)
    if edit.by is not None:
        shift = _within_the_room(scene, one, _shift(scene, one, view, np.array(edit.by)))
    others = [o for o in scene.objects if o.id not in load]
    if edit.by is not None and one.support == "object":
        top, carrier = surface_under(one.moved(one.centre, shift), others)
        shift[2] = top - (one.centre[2] - one.size[2] / 2)
        landed = replace(one, support="object" if carrier else "floor", carrier=carrier or None)
        scene = replace(scene, objects=tuple(landed if o is one else o for o in scene.objects))
    change = (_foot(one), shift, edit.scale or 1)
    objects = (o.moved(*change) if o.id in load else o for o in scene.objects)
    return replace(scene, objects=tuple(objects))


def _adopted(scene: Scene, ids: set[int]) -> Scene:
    """An invented object that is edited is the user's from then on, with what it stands on."""
    while more := {one.carrier for one in scene.objects if one.id in ids and one.carrier} - ids:
        ids = ids | more
    mine = {one.id for one in scene.objects if one.id in ids and one.source == "invented"}
    objects = (replace(one, source="added") if one.id in mine else one for one in scene.objects)
    return replace(scene, objects=tuple(objects))


def pick_object(edit: Edit, view: View, scene: Scene) -> int:
    """An id names an object anywhere in the scene; a point or a class, one that the view shows."""
    height, width = view.layout.shape
    if edit.at is not None:
        x, y = edit.at
        if not (0 <= x < width and 0 <= y < height):
            raise InputError(
                f"the point {x:g},{y:g} is outside the view, which is {width}x{height}"
            )
        ids, what = view.instances[int(y), int(x)].ravel(), f"labelled object at {x:g},{y:g}"
    elif edit.name is not None:
        ids, what = view.instances[view.layout == class_id(edit.name)], edit.name
    elif any(part.id == edit.id for part in scene.parts):
        return edit.id or 0
    else:
        raise InputError(f"cannot {edit.action}: there is no object with the id {edit.id}")
    if not ids.any():
        raise InputError(f"cannot {edit.action}: {_view_name(edit)} shows no {what}")
    return int(np.bincount(ids).argmax())


def _view_name(edit: Edit) -> str:
    return "the input" if edit.view is None else f"view {edit.view}"


def _with_its_load(scene: Scene, chosen: int) -> set[int]:
    load = {chosen}
    while more := {one.id for one in scene.objects if one.carrier in load} - load:
        load |= more
    return load


def _foot(one: SceneObject) -> np.ndarray:
    """Where it meets its support."""
    down = {"ceiling": [0, 0, 0.5], "wall": [0, -0.5, -0.5]}.get(one.support, [0, 0, -0.5])
    return pinhole.transform(one.size * down, one.scene_from_box)


def _shift(scene: Scene, one: SceneObject, view: View, pixels: np.ndarray) -> np.ndarray:
    """Along its wall, or level, so that its middle moves by these pixels."""
    camera, size = scene.sight.camera(view.pose), np.array(view.layout.shape[::-1])
    middle, own = pinhole.transform(one.centre, camera), view.instances == one.id
    if own.any():
        middle = (pinhole.unproject(view.depth, scene.intrinsics)[own] * scene.unit).mean(axis=0)
    if middle[2] <= 0:
        raise InputError(
            f"cannot move: the {one.name} is behind the camera; name a view that shows it"
        )
    ray = pinhole.rays(
        pinhole.project(middle, scene.intrinsics)[:2] + pixels / size, scene.intrinsics
    )
    normal = camera[:3, :3] @ one.scene_from_box[:3, 1 if one.support == "wall" else 2]
    with np.errstate(divide="ignore", invalid="ignore"):
        depth = (middle @ normal) / (ray @ normal)
    depth = np.clip(depth if depth > 0 else np.inf, middle[2] / MAX_SLIDE, middle[2] * MAX_SLIDE)
    shift = ray * depth - middle
    return (shift - normal * (shift @ normal)) @ camera[:3, :3]


def _within_the_room(scene: Scene, one: SceneObject, shift: np.ndarray) -> np.ndarray:
    """As much of the shift as takes it no farther through a wall, nor off the one it hangs on."""
    if scene.ceiling is None:
        return shift
    shares, room = np.linspace(0, 1, 101), shapely.Polygon(scene.outline)
    corners = one.corners() + shares[:, None, None] * shift
    strays = [
        shapely.distance(room, shapely.points(corners[..., :2])).max(axis=1),
        (np.abs(corners[..., 2] - scene.ceiling / 2) - scene.ceiling / 2).max(axis=1).clip(0),
    ]
    if one.support == "wall":
        strays.append(
            shapely.distance(room.exterior, shapely.points(corners[..., :2].mean(axis=1)))
        )
    fits = np.logical_and.accumulate(np.all([way < way[0] + SLACK for way in strays], axis=0))
    return shift * shares[fits][-1]


def _added(scene: Scene, edit: Edit, view: View) -> SceneObject:
    """The mask as a slab, upright if its foot is on the ground, else laid on what is behind it."""
    mask, lens, to = _mask_of(edit, view.layout.shape), scene.intrinsics, class_id(edit.to or 0)
    rows, columns = np.nonzero(mask)
    uv1 = np.column_stack(
        [(columns + 0.5) / mask.shape[1], (rows + 0.5) / mask.shape[0], 0 * rows + 1]
    )
    disparity, foot = 1 / (view.depth[mask] * scene.unit), rows == rows.max()
    beneath = int(np.bincount(view.instances[mask][foot]).argmax())
    class_beneath, camera = scene.drawer.classes[beneath], scene.sight.camera(view.pose)
    if stands := IS_GROUND[class_beneath] and not IS_GROUND[to]:
        ahead = np.cross(camera[:3, 0:3] @ [0, 0, 1], [1, 0, 0])
        plane = ahead @ np.linalg.inv(pinhole.lens_matrix(lens)[:, :3])
        plane *= np.median(disparity[foot]) / (np.median(uv1[foot] @ plane) or 1)
    else:
        plane = np.linalg.lstsq(uv1, disparity)[0]
    # It is to show wherever it was drawn, so it comes forward until nothing hides it.
    plane[2] += max((disparity - uv1 @ plane).max(), 0)
    width = np.ptp(uv1[:, 0]) / lens[0]
    thickness = FLAT_THICKNESS if IS_FLAT[to] or not stands else min(width, 0.4)
    slab = prism(_outline(mask), 0, 1)
    uv, back = slab.vertices[:, :2] / mask.shape[::-1], slab.vertices[:, 2]
    depth = (IN_FRONT + thickness * back) / np.maximum(
        uv @ plane[:2] + plane[2], disparity.min() / 2
    )
    mesh = Mesh(pinhole.rays(uv, lens) * depth[:, None], slab.faces).moved(pinhole.invert(camera))
    low, high = mesh.bounds()
    carrier = beneath if beneath and not scene.drawer.is_shell[beneath] else None
    on_shell: Support = "ceiling" if class_beneath == IDS["ceiling"] else "wall"
    support: Support = "object" if carrier else "floor" if IS_GROUND[class_beneath] else on_shell
    solid = ((low + high) / 2, high - low, 90.0, mesh)
    return SceneObject(scene.next_id(), to, *solid, support, carrier, "added")


def _mask_of(edit: Edit, size: tuple[int, ...]) -> np.ndarray:
    if edit.box is not None:
        left, top, right, bottom = edit.box
        y, x = np.ogrid[: size[0], : size[1]]
        mask = (x >= left) & (x < right) & (y >= top) & (y < bottom)
    else:
        mask = np.asarray(edit.mask, dtype=bool)
    if mask.shape != size:
        raise InputError(f"cannot add: the mask is {mask.shape}, but the view is {size}")
    if not mask.any():
        raise InputError(
            f"cannot add: the box or mask covers no part of the {size[1]}x{size[0]} view"
        )
    return mask


def _outline(mask: np.ndarray) -> shapely.Geometry:
    """Along the edges of its pixels."""
    rows, steps = np.nonzero(np.diff(mask, axis=1, prepend=False, append=False))
    runs = shapely.box(steps[::2], rows[::2], steps[1::2], rows[::2] + 1)
    return shapely.union_all(runs).simplify(0)
