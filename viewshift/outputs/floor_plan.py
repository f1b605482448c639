"""A room from above. Its walls run along the page, and the camera looks more or less up it."""

import cv2
import numpy as np
import shapely

from viewshift.core.errors import InputError
from viewshift.core.geometry.pinhole import transform
from viewshift.core.labels.colours import INK
from viewshift.core.labels.kinds import IS_GROUND, IS_ROUNDED, among
from viewshift.core.labels.vocabulary import IDS, UNKNOWN
from viewshift.outputs.sketch import Colour, Sketch
from viewshift.scene.record import SceneObject
from viewshift.scene.scene import Scene
from viewshift.scene.shading import COLOURS

SIDE, MARGIN = 900, 0.11
WALL, SMALLEST, SMALLEST_NAMED, AROUND_A_PATH = 0.11, 0.12, 0.3, 3.0
"""In metres. The page grows by at most the last for a path that leaves the room."""
WHITE, FLOOR, GLASS, ROUTE = (255, 255, 255), (236, 222, 200), (70, 140, 210), (214, 60, 40)
PALER = 0.6
_DOORS, _WINDOWS = among("door, screen door"), among("windowpane, blind")
_WITH_A_BACK = among("sofa, armchair, chair, swivel chair, seat, bed, toilet")


def _pale(colour: Colour, share: float) -> Colour:
    return tuple(round(value + share * (255 - value)) for value in colour)


class FloorPlan:
    def __init__(self, scene: Scene, poses: np.ndarray | None = None) -> None:
        if scene.ceiling is None:
            raise InputError("a floor plan needs a room, and this scene is outdoors")
        self.scene, self.room = scene, shapely.Polygon(scene.outline)
        self.walls = self.room.buffer(WALL, join_style="mitre")
        self.poses = np.zeros((0, 4, 4)) if poses is None else poses
        low, high = scene.outline.min(axis=0), scene.outline.max(axis=0)
        self.route = scene.sight.place(self.poses)[:, :2].clip(
            low - AROUND_A_PATH, high + AROUND_A_PATH
        )
        low, high = np.percentile([low, high, *self.route], [0, 100], axis=0)
        self.middle = (low + high) / 2
        self.cell = float((high - low).max() / SIDE / (1 - 2 * MARGIN))
        """A pixel's side, in metres."""
        shown = (o for o in scene.objects if o.support != "ceiling")
        # The lowest first, so that what lies on a thing shows, and a table covers its chairs.
        self.objects = sorted(
            shown, key=lambda o: (not IS_GROUND[o.class_id], round(o.bottom, 1), o.size[:2].prod())
        )

    def pixels(self, xy: np.ndarray) -> np.ndarray:
        return SIDE / 2 - (xy[..., :2] - self.middle)[..., ::-1] / self.cell

    def labels(self) -> np.ndarray:
        """ADE20K ids, of all but what is invented."""
        labels, thickness = np.zeros((SIDE, SIDE), np.uint8), max(round(WALL / self.cell), 2)
        areas = [(self.walls, IDS["wall"]), (self.room, IDS["floor"])]
        areas += [
            (o.footprint(), o.class_id)
            for o in self.objects
            if o.source != "invented" and o.class_id
        ]
        for area, class_id in areas:
            corners = [self.pixels(shapely.get_coordinates(area)).astype(np.int32)]
            cv2.fillPoly(labels, corners, class_id)
            cv2.polylines(labels, corners, True, class_id, thickness // 4 + 1)
        return labels

    def sketch(self, letter_height: int = 15) -> Sketch:
        page, wedge = Sketch(SIDE, WHITE, letter_height), self.scene.sight.wedge()
        self._fill(page, self.walls, _pale(INK, PALER))
        self._fill(page, self.walls & wedge, INK)
        self._fill(page, self.room, _pale(FLOOR, PALER))
        self._fill(page, self.room & wedge, FLOOR)
        for one in self.objects:
            fade = PALER * (one.source == "invented")
            if one.support == "wall" and (_DOORS | _WINDOWS)[one.class_id]:
                self._opening(page, one, fade)
            elif one.size[:2].max() > SMALLEST:
                self._furniture(page, one, fade)
        self._cameras(page)
        self._names(page)
        self._scale_bar(page)
        return page

    def _fill(
        self, page: Sketch, area: shapely.Geometry, colour: Colour, line: Colour | None = None
    ) -> None:
        for part in shapely.get_parts(area):
            if part.area:
                page.shape(self.pixels(shapely.get_coordinates(part.exterior)), colour, line)

    def _trace(self, page: Sketch, lines: shapely.Geometry, colour: Colour) -> None:
        for part in shapely.get_parts(lines):
            if part.length:
                page.shape(self.pixels(shapely.get_coordinates(part)), line=colour)

    def _furniture(self, page: Sketch, one: SceneObject, fade: float) -> None:
        width, depth, _ = one.size / 2
        if IS_ROUNDED[one.class_id]:
            outline = _in_box(one, _arc(360) * [width, depth])
        else:
            outline = _in_box(
                one, np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * [width, max(depth, 0.025)]
            )
        line, area = _pale(INK, 0.2 + fade), shapely.Polygon(outline) & self.room
        self._fill(
            page, area, _pale(tuple(COLOURS[one.class_id].tolist()), 0.45 + 0.55 * fade), line
        )
        if _WITH_A_BACK[one.class_id]:
            back = _in_box(one, np.array([[-width, -0.6 * depth], [width, -0.6 * depth]]))
            self._trace(page, shapely.LineString(back) & area, line)

    def _opening(self, page: Sketch, one: SceneObject, fade: float) -> None:
        half, back = one.size[0] / 2, -one.size[1] / 2
        corners = np.array(
            [[-half, 0.01], [half, 0.01], [half, -WALL - 0.01], [-half, -WALL - 0.01]]
        )
        gap = shapely.Polygon(_in_box(one, corners + np.array([0, back])))
        gap &= self.room.buffer(WALL + 0.01, join_style="mitre")
        if _WINDOWS[one.class_id]:
            self._fill(page, gap, _pale(GLASS, 0.7 + 0.3 * fade), _pale(GLASS, fade))
            return
        self._fill(page, gap, WHITE)
        swing = np.vstack([_arc(90) * min(2 * half, 1), [0, 0]]) + np.array([-half, back])
        inside = shapely.LineString(_in_box(one, swing)) & self.room.buffer(WALL / 2)
        self._trace(page, inside, _pale(INK, 0.2 + fade))

    def _cameras(self, page: Sketch) -> None:
        if len(self.route) > 1:
            page.shape(self.pixels(self.route), line=ROUTE, width=3)
        marks = np.unique(
            np.linspace(0, len(self.poses) - 1, min(len(self.poses), 7)).round().astype(int)
        )
        cameras = [(self.route[at], self.poses[at], ROUTE, 15) for at in marks]
        for place, pose, colour, length in [*cameras, (np.zeros(2), np.eye(4), INK, 24)]:
            right = -self.scene.sight.camera(pose)[0, 1::-1]
            ahead, middle = right[::-1] * [1, -1], self.pixels(place)
            arrow = np.array([ahead, 0.4 * right - 0.3 * ahead, [0, 0], -0.4 * right - 0.3 * ahead])
            page.shape(middle + length * arrow, colour, WHITE, 1)

    def _names(self, page: Sketch) -> None:
        """The largest first. One that finds no free place near its object goes unnamed."""
        named = (
            o
            for o in self.objects
            if o.size[:2].max() > SMALLEST_NAMED * (1 + (o.support == "object"))
        )
        letter = page.letter_height
        taken = [shapely.Point(self.pixels(np.zeros(2))).buffer(18)]
        for one in sorted(named, key=lambda o: (o.source == "invented", -o.size[:2].prod())):
            text, half = (
                one.name.removesuffix("pane"),
                np.array([0.27 * len(one.name) * letter, letter / 2 + 1]),
            )
            if one.class_id == UNKNOWN or (
                not (_DOORS | _WINDOWS)[one.class_id] and self._is_covered(one)
            ):
                continue
            way = -one.scene_from_box[1::-1, 1]
            start = self.pixels(one.centre) + way * (half + 8) * (one.size[1] < 0.2)
            if one.support == "wall" and (_DOORS | _WINDOWS)[one.class_id]:
                # Outside the wall, where no furniture is.
                start = self.pixels(one.centre) - way * (
                    half + 4 + (WALL + one.size[1] / 2) / self.cell
                )
            if IS_GROUND[one.class_id]:
                # Furniture covers parts of a rug.
                on_it = (o.footprint() for o in self.objects if o is not one and o.bottom < 0.3)
                if (bare := one.footprint() - shapely.union_all([*on_it])).is_empty:
                    continue
                start = self.pixels(np.array(shapely.maximum_inscribed_circle(bare).coords[0]))
            for offset in np.outer([0, 1, -1], [0, 1.2 * letter]):
                box = shapely.box(*(start + offset - half), *(start + offset + half))
                if not shapely.intersects(box, taken).any():
                    taken.append(box)
                    page.words.append(
                        (start + offset, text, _pale(INK, 0.45 * (one.source == "invented")))
                    )
                    break

    def _is_covered(self, one: SceneObject) -> bool:
        """Its name would seem to be that of the piece that it hangs over, or stands under."""
        middle = shapely.Point(
            one.centre[:2] + 0.2 * one.scene_from_box[:2, 1] * (one.size[1] < 0.2)
        )
        others = self.objects if one.size[1] < 0.2 else self.objects[self.objects.index(one) :]
        larger = (o for o in others if o.size[:2].prod() > one.size[:2].prod())
        return any(not IS_GROUND[o.class_id] and o.footprint().contains(middle) for o in larger)

    def _scale_bar(self, page: Sketch) -> None:
        metres = max(
            step for step in (0.1, 0.5, 1, 2, 5, 10, 50) if step <= max(SIDE * self.cell / 4, 0.1)
        )
        left, right, y = 40, 40 + metres / self.cell, SIDE - 26
        page.shape(
            np.array([[left, y - 6], [left, y], [right, y], [right, y - 6]]), line=INK, width=2
        )
        page.words.append(
            (np.array([(left + right) / 2, y - page.letter_height]), f"{metres:g} m", INK)
        )
        page.words.append(
            (
                np.array([SIDE - 10 * page.letter_height, y - 6]),
                "Pale parts are unseen, and guessed",
                _pale(INK, 0.45),
            )
        )


def _arc(degrees: float) -> np.ndarray:
    angles = np.radians(np.linspace(0, degrees, 25))
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _in_box(one: SceneObject, xy: np.ndarray) -> np.ndarray:
    return transform(np.pad(xy, [(0, 0), (0, 1)]), one.scene_from_box)[:, :2]
