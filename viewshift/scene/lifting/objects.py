"""Every object of the source in its place, from the floor's and the walls' to what lies on them."""

import cv2
import numpy as np

from viewshift.core.geometry.pinhole import lens_matrix
from viewshift.core.geometry.raster import Canvas
from viewshift.core.io.images import stretch_nearest
from viewshift.core.labels.kinds import IS_FLAT
from viewshift.scene.drawing import Triangles
from viewshift.scene.lifting.fitting import Guess, fit_shape, placed, window
from viewshift.scene.lifting.guessing import carried_along, first_guess, just_under
from viewshift.scene.lifting.maps import Maps
from viewshift.scene.lifting.matching import Target, depth_in
from viewshift.scene.lifting.supports import cropped, settled
from viewshift.scene.record import SceneObject, heading_of

MAX_FITTED, MIN_VOTES = 48, 4
DRAWINGS, MOST_DRAWINGS = 14_000, 5000
"""For the whole scene, shared out by size; and for one object."""
REACH, LEAST_REACH = 0.1, 0.015
"""As shares of an object's thickness, and of its distance."""
EXPLAINED = 0.7
"""A piece is more of an earlier object, if that covers this share of it at its depth."""

SCRAP, BEYOND_ITS_SHAPE = 12, 5
"""With fewer votes, a piece's own depth says nothing. And a reach in pixels of the fine map."""


def place_all(maps: Maps) -> list[SceneObject]:
    """Objects too small or too many to fit are left out."""
    votes = maps.votes * (np.arange(len(maps.votes)) >= maps.first_object)
    votes *= np.bincount(maps.fine.ravel(), minlength=len(votes)) > 0
    chosen = [i for i in np.argsort(-votes, kind="stable")[:MAX_FITTED] if votes[i] >= MIN_VOTES]
    shares = np.sqrt(votes) * np.where(IS_FLAT[maps.classes], 0.1, 1)
    shares *= DRAWINGS / max(shares[chosen].sum(), 1)
    guesses = {int(i): first_guess(maps, i) for i in chosen}
    carried = [i for i in guesses if guesses[i].support == "object"]
    carried.sort(key=lambda i: guesses[i].centre[2] - guesses[i].size[2] / 2)
    objects: list[SceneObject] = []
    for i in [*(i for i in guesses if i not in carried), *carried]:
        guess = carried_along(maps, i, guesses[i]) if i in carried else guesses[i]
        target = _target(maps, i, guess)
        if whole := _explained_by(objects, guess.class_id, target, maps.votes[i] < SCRAP):
            maps.merge(np.array([i]), np.array([whole]))
            continue
        objects.append(_fit(maps, i, guess, target, float(np.clip(shares[i], 80, MOST_DRAWINGS))))
        if i in carried:
            shown_on = int(np.bincount(maps.coarse[just_under(maps, i)], minlength=1).argmax())
            around = (objects[:-1], maps.enclosure, maps.evidence.camera, shown_on)
            objects[-1] = settled(objects[-1], *around)
    _gather_scraps(maps, objects)
    return [cropped(one, 0, maps.enclosure.ceiling or np.inf) for one in objects]


def _gather_scraps(maps: Maps, objects: list[SceneObject]) -> None:
    """A glimpse through a gap belongs to the object of its class that lies behind the gap."""
    left = np.bincount(maps.ids.ravel(), minlength=len(maps.classes)) > 0
    left[[*range(maps.first_object), *(one.id for one in objects)]] = False
    for class_id in {*maps.classes[left].tolist()} & {one.class_id for one in objects}:
        canvas, evidence = Canvas.empty(*maps.fine.shape), maps.evidence
        kin = Triangles([one for one in objects if one.class_id == class_id])
        kin.draw(canvas, evidence.stance.lens, evidence.pose)
        near = cv2.dilate(
            canvas.ids.clip(0).astype(np.uint16), np.ones([BEYOND_ITS_SHAPE] * 2, "u1")
        )
        behind = stretch_nearest(np.where(canvas.ids > 0, canvas.ids, near), *maps.ids.shape)
        glimpses = (left & (maps.classes == class_id))[maps.ids] & (behind > 0)
        maps.merge(maps.ids[glimpses], behind[glimpses])


def _fit(maps: Maps, piece: int, guess: Guess, target: Target, drawings: float) -> SceneObject:
    shape, box = fit_shape(guess, target, maps.evidence.camera, drawings)
    depth, own = depth_in(target, shape.mesh, box), maps.coarse == piece
    if not maps.evidence.measured and (both := np.isfinite(depth) & (target.own > 0.5)).any():
        maps.depth[own] *= np.median(depth[both] / target.depth[both])
    reach = max(REACH * box[3:5].min(), LEAST_REACH * float(np.median(maps.depth[own])))
    solid = (box[:3], box[3:6], heading_of(box[6]), placed(shape, box))
    return SceneObject(piece, guess.class_id, *solid, guess.support, reach=reach)


def _target(maps: Maps, piece: int, guess: Guess) -> Target:
    mask, own = maps.fine == piece, maps.coarse == piece
    (rows, columns), size = window(mask)
    share = cv2.resize(mask[rows, columns].astype(np.float32), size, interpolation=cv2.INTER_AREA)
    (height, width), side = mask.shape, len(own)
    x, y = (
        (span.start + (np.arange(count) + 0.5) * (span.stop - span.start) / count) / whole
        for span, count, whole in zip((columns, rows), size, (width, height), strict=True)
    )
    cells = np.ix_((y * side).astype(int), (x * side).astype(int))
    # What it lies on cannot be what hides it, and its own kind may be more of itmaps.
    below = (maps.votes > maps.votes[piece]) & (guess.support == "object")
    slack = np.where(below, 1.3, 1) * (maps.classes != guess.class_id)
    free_to = np.where(maps.is_shell | own, np.inf, maps.depth * slack[maps.coarse])
    expected = np.where(own, maps.depth, np.median(maps.depth[own]))
    zoom = np.array(size) / [columns.stop - columns.start, rows.stop - rows.start]
    lens = maps.evidence.stance.lens * [width, height, width, height]
    lens = (lens - [0, 0, columns.start, rows.start]) * [*zoom, *zoom]
    return Target(
        lens_matrix(lens) @ maps.evidence.pose,
        share,
        expected[cells],
        free_to[cells],
        float(np.median(maps.evidence.doubt[own])),
        maps.enclosure.distances,
    )


def _explained_by(
    objects: list[SceneObject], class_id: int, target: Target, is_scrap: bool
) -> int | None:
    """The two ends of a sofa may vote apart, and still be one sofa once the first is fitted."""
    for one in (one for one in objects if one.class_id == class_id):
        error = np.log(depth_in(target, one.mesh) / target.depth)
        if (
            target.own[np.abs(error) < (np.inf if is_scrap else 0.1 + target.doubt)].sum()
            > EXPLAINED * target.own.sum()
        ):
            return one.id
    return None
