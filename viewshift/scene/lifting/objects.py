"""Every object of the source in its place, from the floor's and the walls' to what lies on them."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from viewshift.core.geometry.pinhole import lens_matrix
from viewshift.core.io.images import stretch_nearest
from viewshift.core.labels.kinds import IS_FLAT, IS_GROUND, IS_MASS, SUPPORTS, Support
from viewshift.core.labels.vocabulary import IDS
from viewshift.scene.lifting.evidence import Evidence
from viewshift.scene.lifting.fitting import Guess, fit_shape, placed, window
from viewshift.scene.lifting.matching import Target, depth_in
from viewshift.scene.lifting.supports import Enclosure, settled
from viewshift.scene.record import SceneObject, heading_of

FIT_SIDE, MAX_FITTED, MIN_VOTES = 288, 48, 4
DRAWINGS, MOST_DRAWINGS = 14_000, 5000
"""For the whole scene, shared out by size; and for one object."""
OFF_THE_WALL, SLIVER = 0.7, 30
"""What is nearer than this share of the way to the wall behind it does not hang there, unless
it is flat and has too few votes to say."""
REACH, LEAST_REACH = 0.1, 0.015
"""As shares of an object's thickness, and of its distance."""
MOST_UNSEEN = 2.3
"""An object is at most so many times as large as what shows of it: a sliver may be a mislabel."""
EXPLAINED = 0.7
"""A piece is more of an earlier object, if that covers this share of it at its depth."""
RUG_HEIGHT = 0.012
_LAYERS = {IDS["blind"]: 0.05, IDS["curtain"]: 0.11}
FLAT_DEPTH = 0.025


@dataclass
class Placer:
    """The maps that fitting reads. `depth` and `ids` follow the objects as they are placed."""

    ids: np.ndarray
    classes: np.ndarray
    """Of each id."""
    first_object: int
    evidence: Evidence
    enclosure: Enclosure
    shell_depth: np.ndarray
    """On the evidence's grid."""

    def __post_init__(self) -> None:
        shrink, side = min(FIT_SIDE / max(self.ids.shape), 1), len(self.evidence.depth)
        self.fine = stretch_nearest(self.ids, *(max(round(s * shrink), 1) for s in self.ids.shape))
        self.coarse = stretch_nearest(self.ids, side, side)
        self.rays = self.evidence.stance.directions()
        self.is_shell = self.coarse < self.first_object
        nearest = np.minimum(self.evidence.depth, self.shell_depth)
        self.depth = np.where(self.is_shell, self.shell_depth, nearest)
        self.merged: set[int] = set()
        self.votes = np.bincount(self.coarse.ravel(), minlength=len(self.classes))

    def place_all(self) -> list[SceneObject]:
        """Objects too small or too many to fit are left out."""
        votes = self.votes * (np.arange(len(self.votes)) >= self.first_object)
        votes *= np.bincount(self.fine.ravel(), minlength=len(votes)) > 0
        chosen = [
            i for i in np.argsort(-votes, kind="stable")[:MAX_FITTED] if votes[i] >= MIN_VOTES
        ]
        shares = np.sqrt(votes) * np.where(IS_FLAT[self.classes], 0.1, 1)
        shares *= DRAWINGS / max(shares[chosen].sum(), 1)
        guesses = {int(i): self._guess(i) for i in chosen}
        carried = [i for i in guesses if guesses[i].support == "object"]
        carried.sort(key=lambda i: guesses[i].centre[2] - guesses[i].size[2] / 2)
        objects: list[SceneObject] = []
        for i in [*(i for i in guesses if i not in carried), *carried]:
            guess = self._carried_along(i, guesses[i]) if i in carried else guesses[i]
            target = self._target(i, guess)
            if whole := _explained_by(objects, guess.class_id, target):
                for ids in (self.ids, self.fine, self.coarse):
                    ids[ids == i] = whole
                self.merged.add(i)
                continue
            objects.append(
                self._fit(i, guess, target, float(np.clip(shares[i], 80, MOST_DRAWINGS)))
            )
            if i in carried:
                shown_on = int(np.bincount(self.coarse[self._under(i)], minlength=1).argmax())
                around = (objects[:-1], self.enclosure, self.evidence.camera, shown_on)
                objects[-1] = settled(objects[-1], *around)
        return objects

    def _guess(self, piece: int) -> Guess:
        own, evidence, class_id = self.coarse == piece, self.evidence, int(self.classes[piece])
        points = evidence.camera + self.rays[own] * evidence.depth[own, None]
        size = np.exp(np.log(evidence.size[own]).mean(axis=0))
        shown = np.sqrt(own.mean() / evidence.stance.lens[:2].prod()) * evidence.depth[own].mean()
        shrink = min(MOST_UNSEEN * shown / np.sqrt(np.sort(size)[1:].prod()), 1)
        extent = np.minimum(np.ptp(points, axis=0), size)
        trimmed = np.maximum(shrink * size, extent)
        left = (trimmed - extent + 1e-3) / (size - extent + 1e-3)
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        centre = middle + left * (np.median(points + evidence.offset[own], axis=0) - middle)
        size = trimmed
        odds = evidence.turn[own].mean(axis=0)
        turns = [(2 * np.pi * i / len(odds), odds[i]) for i in np.argsort(-odds) if odds[i] > 0.04]
        support: Support = SUPPORTS[int(evidence.support[own].mean(axis=0).argmax())]
        doubt = evidence.size_doubt[own].mean(axis=0)
        guess = Guess(class_id, support, centre, size, doubt, turns)
        if IS_GROUND[class_id]:
            return self._laid(own, guess) or replace(guess, support="object")
        if self.enclosure.ceiling is None:
            support = "floor" if support == "floor" or IS_MASS[class_id] else "object"
        elif support == "wall" or IS_FLAT[class_id]:
            if hung := self._hung(own, guess):
                return hung
            support = "floor" if guess.centre[2] - size[2] / 2 < 0.3 else "object"
        return self._standing(replace(self._before_its_foot(piece, guess), support=support))

    def _before_its_foot(self, piece: int, guess: Guess) -> Guess:
        """Nothing shows through the floor, so it is no farther than its lowest pixel allows."""
        own, (rows, columns) = self.coarse == piece, np.nonzero(self.fine == piece)
        uv = (np.column_stack([columns + 0.5, rows + 1]) / self.fine.shape[::-1])[
            rows == rows.max()
        ]
        ray, camera = self.evidence.stance.directions(uv.mean(axis=0)), self.evidence.camera
        if self.evidence.measured or ray[2] > -0.02:
            return guess
        nearest = np.percentile(np.hypot(*self.rays[own, :2].T) * self.evidence.depth[own], 10)
        scale = np.clip(camera[2] * np.hypot(*ray[:2]) / -ray[2] / nearest, 0.5, 1)
        self.depth[own] = np.minimum(self.depth[own], scale * self.evidence.depth[own])
        return guess.scaled(camera, scale)

    def _standing(self, guess: Guess) -> Guess:
        """Stretched to the floor or the ceiling, if that is what it stands on or hangs from."""
        (x, y, z), (width, depth, height) = guess.centre, guess.size
        ceiling = self.enclosure.ceiling or np.inf
        if guess.support == "floor":
            height = min(max(z + height / 2, height / 2), ceiling)
            z = height / 2
        elif guess.support == "ceiling":
            height = min(max(ceiling - z + height / 2, height / 2), 2 * height)
            z = ceiling - height / 2
            scale = (z - self.evidence.height) / max(guess.centre[2] - self.evidence.height, 0.1)
            x, y = np.clip(scale, 0.7, 1.4) * guess.centre[:2]
        return replace(guess, centre=np.array([x, y, z]), size=np.array([width, depth, height]))

    def _laid(self, own: np.ndarray, guess: Guess) -> Guess | None:
        """A rug covers the floor where it shows."""
        if len(rays := self.rays[own & (self.rays[..., 2] < -0.02)]) < own.sum() / 2:
            return None
        self.depth[own] = self.shell_depth[own]
        places = rays[:, :2] * self.evidence.height / -rays[:, 2:]
        low, high = np.percentile(places, [1, 99], axis=0)
        centre, size = [*(low + high) / 2, RUG_HEIGHT / 2], [*high - low + 0.05, RUG_HEIGHT]
        doubt = np.array([0.3, 0.3, 0.01])
        return Guess(guess.class_id, "floor", np.array(centre), np.array(size), doubt, [(0, 1)])

    def _hung(self, own: np.ndarray, guess: Guess) -> Guess | None:
        """With its back on the wall that is behind most of it."""
        evidence, rays = self.evidence, self.rays[own]
        start, inward = self.enclosure.wall_behind(rays)
        distance, approach = -(start @ inward), -(rays[:, :2] @ inward)
        flat, across = IS_FLAT[guess.class_id], abs(inward[0]) > 0.71
        order = [1, 0, 2] if across else [0, 1, 2]
        size, doubt = guess.size[order], guess.size_doubt[order]
        back = -(guess.centre[:2] @ inward) + size[1] / 2
        sliver = flat and own.sum() < SLIVER
        if (
            (back < OFF_THE_WALL * distance and not sliver)
            or back <= 0
            or np.median(approach) < 0.05
        ):
            return None
        scale = distance / back
        centre, size = evidence.camera + scale * (guess.centre - evidence.camera), size * scale
        along = np.array([[inward[1], -inward[0], 0], [0, 0, 1]])
        if flat:
            size[1], doubt[1] = _LAYERS.get(guess.class_id, FLAT_DEPTH), 0.01
            ahead = approach > 0.03
            on_wall = evidence.camera + rays[ahead] * ((distance - size[1]) / approach[ahead, None])
            low, high = np.percentile(on_wall @ along.T, [2, 98], axis=0)
            # It is at least as large as what shows of it.
            size[::2] = np.maximum(size[::2], high - low)
            middle = np.clip(centre @ along.T, high - size[::2] / 2, low + size[::2] / 2)
        else:
            middle = centre @ along.T
        centre = middle @ along + np.append(inward * (size[1] / 2 - distance), 0)
        self.depth[own] = np.minimum(evidence.depth[own] * scale, self.shell_depth[own])
        turn = float(np.arctan2(inward[1], inward[0]) - np.pi / 2)
        return Guess(guess.class_id, "wall", centre, size, doubt, [(turn, 1)])

    def _under(self, piece: int) -> np.ndarray:
        """The pixels of other objects just below it."""
        own = self.coarse == piece
        return np.pad(own[:-1], [(1, 0), (0, 0)]) & ~own & ~self.is_shell

    def _carried_along(self, piece: int, guess: Guess) -> Guess:
        """Nearer or farther by as much as what lies under it has turned out to be."""
        own, under, evidence = self.coarse == piece, self._under(piece), self.evidence
        if evidence.measured or not under.any():
            return guess
        scale = float(np.median(self.depth[under] / evidence.depth[under]))
        self.depth[own] = np.minimum(evidence.depth[own] * scale, self.shell_depth[own])
        return guess.scaled(evidence.camera, scale)

    def _fit(self, piece: int, guess: Guess, target: Target, drawings: float) -> SceneObject:
        shape, box = fit_shape(guess, target, self.evidence.camera, drawings)
        depth, own = depth_in(target, shape.mesh, box), self.coarse == piece
        if not self.evidence.measured and (both := np.isfinite(depth) & (target.own > 0.5)).any():
            self.depth[own] *= np.median(depth[both] / target.depth[both])
        reach = max(REACH * box[3:5].min(), LEAST_REACH * float(np.median(self.depth[own])))
        solid = (box[:3], box[3:6], heading_of(box[6]), placed(shape, box))
        return SceneObject(piece, guess.class_id, *solid, guess.support, reach=reach)

    def _target(self, piece: int, guess: Guess) -> Target:
        mask, own = self.fine == piece, self.coarse == piece
        (rows, columns), size = window(mask)
        share = cv2.resize(
            mask[rows, columns].astype(np.float32), size, interpolation=cv2.INTER_AREA
        )
        (height, width), side = mask.shape, len(own)
        x, y = (
            (span.start + (np.arange(count) + 0.5) * (span.stop - span.start) / count) / whole
            for span, count, whole in zip((columns, rows), size, (width, height), strict=True)
        )
        cells = np.ix_((y * side).astype(int), (x * side).astype(int))
        # What it lies on cannot be what hides it, and its own kind may be more of itself.
        below = (self.votes > self.votes[piece]) & (guess.support == "object")
        slack = np.where(below, 1.3, 1) * (self.classes != guess.class_id)
        free_to = np.where(self.is_shell | own, np.inf, self.depth * slack[self.coarse])
        expected = np.where(own, self.depth, np.median(self.depth[own]))
        zoom = np.array(size) / [columns.stop - columns.start, rows.stop - rows.start]
        lens = self.evidence.stance.lens * [width, height, width, height]
        lens = (lens - [0, 0, columns.start, rows.start]) * [*zoom, *zoom]
        return Target(
            lens_matrix(lens) @ self.evidence.pose,
            share,
            expected[cells],
            free_to[cells],
            float(np.median(self.evidence.doubt[own])),
            self.enclosure.distances,
        )


def _explained_by(objects: list[SceneObject], class_id: int, target: Target) -> int | None:
    """The two ends of a sofa may vote apart, and still be one sofa once the first is fitted."""
    for one in (one for one in objects if one.class_id == class_id):
        error = np.log(depth_in(target, one.mesh) / target.depth)
        if target.own[np.abs(error) < 0.1 + target.doubt].sum() > EXPLAINED * target.own.sum():
            return one.id
    return None
