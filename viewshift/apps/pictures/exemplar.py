"""New views of a photo: its own pixels wherever geometry knows them, and fixed fills elsewhere."""

from collections.abc import Callable

import cv2
import numpy as np

from viewshift.apps.pictures.swatches import RIM_SHARE, Swatch, sample_smooth
from viewshift.core.errors import InputError
from viewshift.core.geometry import pinhole
from viewshift.core.geometry.warp import fill_nearest
from viewshift.core.io.images import require_same_aspect, stretch_nearest, stretch_smooth
from viewshift.core.labels.vocabulary import IS_STUFF, UNKNOWN
from viewshift.scene.checks import MAX_SIDE
from viewshift.scene.view import Origin, View

USUAL_SHADE, SHADING = 210.0, 0.6
SAMPLE_SIDE, SAMPLE = 128, np.s_[40:88, 40:88]
"""Where a class that the photo lacks is painted into a small layout, to see how it looks."""


def _vacated_rims(origin: Origin) -> np.ndarray:
    """Around a deleted or moved object, pixels hold a trace of it that would show as a ghost."""
    gone = (~origin.in_place[origin.instances] & (origin.instances > 0)).view(np.uint8)
    reach = 2 * round(RIM_SHARE * max(origin.layout.shape)) + 1
    return cv2.dilate(gone, np.ones((reach, reach), np.uint8)) > gone


class ExemplarPainter:
    """For views of one size of one scene; a picture depends on its pose alone.

    After its first view, threads may share it. `generate` makes a picture of a layout."""

    def __init__(self, photo: np.ndarray, generate: Callable[[np.ndarray], np.ndarray]) -> None:
        self.photo, self.generate = photo, generate
        self.sharp = photo[:0]
        self.swatches: dict[tuple[int, int], Swatch] = {}

    def __call__(self, view: View) -> np.ndarray:
        if (origin := view.origin) is None:
            raise InputError("carrying a photo's pixels needs views of a scene")
        self._fit_photo(view, origin)
        # In float32, which halves the work, a pixel's own centre is still exact to 1/100 of it.
        to_source = pinhole.invert(view.pose).astype(np.float32)
        everywhere = pinhole.transform(self.rays * view.depth[..., None], to_source)
        image, carried = self._carry(view, origin, everywhere.copy())
        rows, columns = np.nonzero(~carried)
        points, ids = everywhere[rows, columns], view.instances[rows, columns]
        for object_id in np.flatnonzero(np.bincount(ids)):
            own = np.flatnonzero(ids == object_id)
            key = (int(object_id), int(view.layout[rows[own[0]], columns[own[0]]]))
            if key not in self.swatches:
                self.swatches[key] = self._swatch(*key, origin)
            colours = self.swatches[key].at(points[own])
            if not IS_STUFF[key[1]]:
                # A flat fill would hide a solid's form.
                light = (view.shade[rows[own], columns[own], None] / USUAL_SHADE) ** SHADING
                colours = (colours * light).clip(max=255)
            image[rows[own], columns[own]] = colours
        return image

    def _fit_photo(self, view: View, origin: Origin) -> None:
        """Fills are cut at the layout's size, and pixels are carried at the views' own scale."""
        if self.sharp.size:
            return
        shape = origin.layout.shape
        require_same_aspect(
            self.photo.shape, shape, ". To take only its style, use the method spade"
        )
        sides = view.intrinsics[1::-1] / origin.intrinsics[1::-1] * view.layout.shape
        sharp = stretch_smooth(self.photo, *np.rint(sides).clip(1, 2 * MAX_SIDE).astype(int))
        self.photo, self.vacated = stretch_smooth(self.photo, *shape), _vacated_rims(origin)
        centres = pinhole.pixel_centres(*view.layout.shape)
        self.rays, self.sharp = pinhole.rays(centres, view.intrinsics).astype(np.float32), sharp

    def _carry(
        self, view: View, origin: Origin, points: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The photo drawn on the source's surfaces, moved ones included, and where that holds."""
        for moved in np.flatnonzero(~np.isclose(origin.undo, np.eye(4)).all(axis=(1, 2))):
            own = view.instances == moved
            points[own] = pinhole.transform(points[own], origin.undo[moved])
        uv = pinhole.project(points, origin.intrinsics.astype(np.float32))[..., :2].clip(0, 1)
        at = pinhole.nearest_pixels(origin.layout.shape, uv)
        shown = origin.layout.take(at)
        same = (origin.instances.take(at) == view.instances) & (shown == view.layout)
        if not np.allclose(view.pose, np.eye(4), atol=1e-5):
            same &= ~self.vacated.take(at)
        return sample_smooth(self.sharp, uv), ~view.invented & (same | (shown == UNKNOWN))

    def _swatch(self, object_id: int, class_id: int, origin: Origin) -> Swatch:
        """From the object itself, else from the largest of its class, else from the generator."""
        kin = origin.layout == class_id
        own = kin & ((origin.instances == object_id) | IS_STUFF[class_id])
        if own.any():
            return Swatch.cut(self.photo, own, origin.intrinsics, np.eye(4))
        if kin.any():
            largest = origin.instances == np.bincount(origin.instances[kin]).argmax()
            x, y, width, height = cv2.boundingRect(largest.view(np.uint8))
            window = np.s_[y : y + height, x : x + width]
            model = fill_nearest(self.photo[window], largest[window])
        else:
            layout = stretch_nearest(origin.layout, SAMPLE_SIDE, SAMPLE_SIDE)
            layout[SAMPLE] = class_id
            model = self.generate(layout)[SAMPLE]
        return Swatch.over(np.ascontiguousarray(model), origin.corners.get(object_id))
