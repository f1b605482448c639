"""One layout lifted to a 3D scene, which grows as cameras look at more of it.

The scene is the source's surface plus the surfaces invented for holes. Every view is drawn from
those same surfaces, so what was invented once stays where it is.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import cv2
import numpy as np
import torch

from viewshift.core.geometry import pinhole
from viewshift.core.geometry.pinhole import Intrinsics, Pose
from viewshift.core.geometry.raster import Canvas
from viewshift.core.geometry.warp import fill_nearest
from viewshift.core.io.images import stretch_nearest
from viewshift.core.labels.regions import split_objects
from viewshift.core.labels.vocabulary import UNKNOWN
from viewshift.model.blocks.pixels import SIDE
from viewshift.model.lifted import filling
from viewshift.model.lifted.completion import Completer
from viewshift.model.lifted.depth import DepthNet, to_depth
from viewshift.model.lifted.invention import Inventor
from viewshift.model.lifted.partial import with_staples
from viewshift.model.lifted.surface import Surface

GIVEN_DEPTH_SIDE = 128
MAX_INVENTED_SIDE = 2048
MAX_OBJECTS, MAX_INVENTED_SURFACES = 5000, 96
POSES_PLANNED_AHEAD = 64
KEY_VIEW_HOLE_SHARE = 0.3
"""Holes are left to grow this large before they are filled: the network was trained on such
holes, and filling a thin strip at every step would drift."""
SOURCE_PREFERENCE = 0.97
BORDER_SHARE = 0.012
CAUTIOUS_MARGIN = 0.6
"""With seed 0, new objects keep this many frame widths away from the source's frame."""


class Networks(Protocol):
    @property
    def depth_net(self) -> DepthNet: ...
    @property
    def completer(self) -> Completer: ...
    @property
    def inventor(self) -> Inventor: ...


@dataclass(frozen=True)
class Origin:
    """The source as it was given, and where its surfaces are now: what carries a photo along."""

    layout: np.ndarray
    instances: np.ndarray
    intrinsics: Intrinsics
    surfaces: list[Surface]


@dataclass(frozen=True)
class View:
    layout: np.ndarray
    instances: np.ndarray
    """The same ids in every view of a scene; 0 on unknown pixels."""
    depth: np.ndarray
    """In units of the source's median depth."""
    invented: np.ndarray
    """True where the source does not show what is drawn."""
    pose: Pose
    origin: Origin | None = None
    lacks: tuple[str, ...] = ()
    """The maps that the model cannot give. They hold zeros, and are not written."""


def _unlabelled_border(layout: np.ndarray) -> np.ndarray:
    """The thin unknown frame around many maps. It belongs to the picture, not to the scene."""
    outer = np.ones(layout.shape, dtype=bool)
    reach = max(round(BORDER_SHARE * max(layout.shape)), 1)
    outer[reach:-reach, reach:-reach] = False
    unknown = layout == UNKNOWN
    window = np.ones((2 * reach + 1, 2 * reach + 1), np.uint8)
    broad = cv2.morphologyEx(unknown.view(np.uint8), cv2.MORPH_OPEN, window).view(bool)
    return outer & unknown & ~broad


def number_objects(layout: np.ndarray) -> np.ndarray:
    """Ids are 16-bit, so in a map of countless specks the smallest share one id for each class."""
    instances = split_objects(layout)
    areas = np.bincount(instances.ravel())
    if len(areas) <= MAX_OBJECTS:
        return instances
    speck = (areas <= np.sort(areas)[-MAX_OBJECTS])[instances] & (layout != UNKNOWN)
    keys = np.where(speck, layout.astype(np.int64) + len(areas), instances)
    return np.searchsorted(np.union1d(keys, 0), keys)


class Scene:
    def __init__(
        self,
        networks: Networks,
        layout: np.ndarray,
        intrinsics: Intrinsics,
        depth: np.ndarray | None = None,
        seed: int = 0,
    ) -> None:
        self.networks, self.intrinsics, self.seed = networks, intrinsics, seed
        self.size: tuple[int, int] = (layout.shape[0], layout.shape[1])
        self.rng = np.random.default_rng(seed)
        self.border = _unlabelled_border(layout)
        layout = fill_nearest(layout, ~self.border)
        instances = number_objects(layout)
        classes = np.zeros(instances.max() + 1, dtype=np.int64)
        classes[instances] = layout
        self.classes = with_staples(classes)
        """The class of each object id."""
        self.source_depth = self._source_depth(layout, instances, depth)
        self.known = [Surface.lift(instances, self.source_depth, intrinsics, np.eye(4))]
        """The source's surface, and what the user has placed."""
        self.invented: list[Surface] = []
        self._origin = Origin(layout, self.known[0].outlines, intrinsics, [])

    @torch.inference_mode()
    def _source_depth(
        self, layout: np.ndarray, instances: np.ndarray, given: np.ndarray | None
    ) -> np.ndarray:
        if given is not None and (given > 0).any():
            depth = fill_nearest(given / np.median(given[given > 0]), given > 0)
            return stretch_nearest(depth, GIVEN_DEPTH_SIDE, GIVEN_DEPTH_SIDE)
        device = next(self.networks.depth_net.parameters()).device
        maps = (
            torch.tensor(stretch_nearest(one, SIDE, SIDE)[None], device=device).long()
            for one in (layout, instances)
        )
        lens = torch.tensor(self.intrinsics[None], dtype=torch.float32, device=device)
        return to_depth(self.networks.depth_net(*maps, lens))[0].cpu().numpy()

    def views(
        self,
        poses: Sequence[Pose],
        lenses: Sequence[Intrinsics] | None = None,
    ) -> Iterator[View]:
        """One view at a time, so that memory does not grow with the path."""
        for cameras in self._plan(poses, lenses):
            for pose, lens in cameras:
                yield self._view(pose, lens, self.size)

    def grow(self, poses: Sequence[Pose], lenses: Sequence[Intrinsics] | None = None) -> None:
        """Invent what `views` would, without drawing them."""
        for _ in self._plan(poses, lenses):
            pass

    def _plan(
        self, poses: Sequence[Pose], lenses: Sequence[Intrinsics] | None
    ) -> Iterator[list[tuple[Pose, Intrinsics]]]:
        """The path in stretches, each given once the scene has no holes along it."""
        for start in range(0, len(poses), POSES_PLANNED_AHEAD):
            stretch = range(start, min(start + POSES_PLANNED_AHEAD, len(poses)))
            cameras = [
                (poses[i], self.intrinsics if lenses is None else lenses[i]) for i in stretch
            ]
            self._forget_the_farthest(poses[start])
            self._fill_along(cameras)
            yield cameras

    def _view(self, pose: Pose, lens: Intrinsics, size: tuple[int, int]) -> View:
        canvas, invented = self.draw(pose, lens, size)
        drawn = canvas.ids >= 0
        ids, depth = canvas.ids, canvas.depth
        if not drawn.all():
            # What is left are cracks between surfaces, thinner than the networks' grid.
            nearest = fill_nearest(np.arange(ids.size).reshape(size), drawn)
            ids, depth, invented = (one.ravel()[nearest] for one in (ids, depth, invented))
        if np.allclose(pose, np.eye(4), atol=1e-5) and np.allclose(lens, self.intrinsics):
            ids = np.where(self.border, 0, ids)
        own = [surface for surface in self.known if surface.outlines is self._origin.instances]
        maps = (self.classes.astype(np.uint8)[ids], ids.astype(np.uint16), depth, invented)
        return View(*maps, pose, replace(self._origin, surfaces=own))

    def draw(
        self, pose: Pose, lens: Intrinsics, size: tuple[int, int]
    ) -> tuple[Canvas, np.ndarray]:
        """The scene as it stands, with -1 in holes, and which of its pixels are invented."""
        known = Canvas.empty(*size)
        for surface in self.known:
            surface.draw(known, lens, pose)
        canvas = Canvas(known.ids.copy(), known.depth * np.float32(SOURCE_PREFERENCE))
        for surface in self.invented:
            surface.draw(canvas, lens, pose)
        invented = canvas.depth < known.depth * np.float32(SOURCE_PREFERENCE)
        # Only an invention beyond the source's frame may hide something known. So a camera that
        # returns finds the source's layout, whatever was invented on the way.
        rows, columns = np.nonzero(invented & (known.ids >= 0))
        uv = (np.column_stack([columns, rows]) + 0.5) / size[::-1]
        uvz = self._in_source(pinhole.rays(uv, lens) * canvas.depth[rows, columns, None], pose)
        framed = pinhole.in_frame(uvz)
        invented[rows[framed], columns[framed]] = False
        return Canvas(
            np.where(invented, canvas.ids, known.ids), np.where(invented, canvas.depth, known.depth)
        ), invented

    def _in_source(self, points: np.ndarray, pose: Pose) -> np.ndarray:
        return pinhole.project(pinhole.transform(points, pinhole.invert(pose)), self.intrinsics)

    def _fill_along(self, cameras: list[tuple[Pose, Intrinsics]]) -> None:
        """Fill every camera's holes, the large ones first: they cover most of the small ones."""
        waiting = []
        for camera in cameras:
            share = self._hole_share(*camera) if len(cameras) > 1 else 1.0
            if share > KEY_VIEW_HOLE_SHARE:
                self._fill(*camera)
            elif share > 0:
                waiting.append((share, camera))
        for _, camera in sorted(waiting, key=lambda item: -item[0]):
            if self._hole_share(*camera) > 0:
                self._fill(*camera)

    def _hole_share(self, pose: Pose, lens: Intrinsics) -> float:
        hole = self.draw(pose, lens, (SIDE, SIDE))[0].ids < 0
        return float(cv2.erode(hole.view(np.uint8), np.ones((2, 2), np.uint8)).mean())

    def _fill(self, pose: Pose, lens: Intrinsics) -> None:
        shrink = min(MAX_INVENTED_SIDE / max(self.size), 1)
        size = (max(round(self.size[0] * shrink), SIDE), max(round(self.size[1] * shrink), SIDE))
        coarse, fine = self.draw(pose, lens, (SIDE, SIDE))[0], self.draw(pose, lens, size)[0]
        hole = fine.ids < 0
        if not hole.any():
            return
        filled, features = filling.complete(
            self.networks.completer, coarse, self.classes, lens, size
        )
        filled.instances[~hole] = fine.ids[~hole]
        # Reaching a cell under what is there already leaves no crack when the camera moves on.
        cells = cv2.resize(hole.astype(np.float32), (SIDE, SIDE), interpolation=cv2.INTER_AREA) > 0
        cells = cv2.dilate(cells.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
        self.invented.append(Surface.lift(filled.instances, filled.depth, lens, pose, cells))
        uvz = self._in_source(pinhole.unproject(filled.depth, lens), pose)
        outside = np.abs(uvz[..., :2] - 0.5).max(axis=2) > 0.5 + (
            0 if self.seed else CAUTIOUS_MARGIN
        )
        free = outside & (coarse.ids < 0)
        things, self.classes = filling.invent(
            self.networks.inventor, features, filled, free, self.classes, self.rng
        )
        if things.instances.any():
            surface = Surface.lift(things.instances, things.depth, lens, pose)
            self.invented.append(surface.select(surface.ids > 0))

    def _forget_the_farthest(self, pose: Pose) -> None:
        """Only a very long path gets here; it is what bounds memory."""
        camera = pinhole.invert(pose)[:3, 3]
        distances = [
            np.linalg.norm(s.corners[:, 0] - camera, axis=1).min(initial=np.inf)
            for s in self.invented
        ]
        self.invented = [
            self.invented[i] for i in sorted(np.argsort(distances)[:MAX_INVENTED_SURFACES])
        ]
