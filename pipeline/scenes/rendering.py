"""Views of a world: exact labels, instances and depth, and a shaded picture."""

from dataclasses import dataclass

import cv2
import numpy as np

from viewshift.core.geometry import raster
from viewshift.core.geometry.pinhole import Intrinsics, Pose, invert, transform, unproject
from viewshift.core.labels.vocabulary import IDS, IS_STUFF
from viewshift.pipeline.scenes.materials import PATTERN_SIDE, pattern_bank
from viewshift.pipeline.scenes.world import World

SKY_METRES = 60.0
SUN = np.array([0.45, 0.55, 0.7], dtype=np.float32)
SKY_LOW, SKY_HIGH = np.array([0.8, 0.89, 0.98]), np.array([0.38, 0.62, 0.96])


@dataclass(frozen=True)
class View:
    intrinsics: Intrinsics
    camera_from_world: Pose
    faces: np.ndarray
    labels: np.ndarray
    instances: np.ndarray
    depth: np.ndarray


def draw_faces(
    world: World, intrinsics: Intrinsics, camera_from_world: Pose, height: int, width: int
) -> raster.Canvas:
    canvas, ids = raster.Canvas.empty(height, width), np.arange(len(world.faces), dtype=np.int32)
    points = transform(world.vertices, camera_from_world)
    raster.draw(canvas, intrinsics, points, world.faces, ids, front_only=world.closed)
    return canvas


def look(
    world: World, intrinsics: Intrinsics, camera_from_world: Pose, height: int, width: int
) -> View:
    canvas = draw_faces(world, intrinsics, camera_from_world, height, width)
    # Where no face is hit the index is -1, which picks the sky at the end of each table.
    objects = np.append(world.face_objects, len(world.objects))[canvas.ids]
    classes = np.array([*(o.class_id for o in world.objects), IDS["sky"]], dtype=np.uint8)
    depth = np.minimum(canvas.depth, SKY_METRES)
    first_of_class = (classes[:, None] == classes).argmax(axis=1)
    numbers = np.where(IS_STUFF[classes], first_of_class, np.arange(len(classes))) + 1
    instances = numbers.astype(np.uint16)[objects]
    return View(intrinsics, camera_from_world, canvas.ids, classes[objects], instances, depth)


class Shader:
    """Holds what shading needs of each face, worked out once for a world."""

    def __init__(self, world: World) -> None:
        a, b, c = world.vertices[world.faces].transpose(1, 0, 2)
        normals = _unit(np.cross(b - a, c - a))
        across = _unit(np.where(abs(normals[:, 2:]) > 0.9, [1, 0, 0], np.cross([0, 0, 1], normals)))
        materials = np.array(
            [[*m.light, *(m.dark - m.light), m.pattern, m.metres, m.glow] for m in world.materials]
        )[world.face_materials]
        texels = PATTERN_SIDE / materials[:, 7:8]
        columns = [normals, across * texels, np.cross(normals, across) * texels, materials]
        self.table = np.hstack(columns).astype(np.float32)
        self.lights = world.lights.astype(np.float32)

    def picture(self, view: View) -> np.ndarray:
        """RGB bytes."""
        world_from_camera = invert(view.camera_from_world)
        points = transform(unproject(view.depth, view.intrinsics), world_from_camera).astype("f4")
        normals, across, up, light, to_dark, pattern, metres, glow = np.split(
            self.table[view.faces], [3, 6, 9, 12, 15, 16, 17], axis=2
        )
        columns, rows = (_dot(points, axis).astype(int) % PATTERN_SIDE for axis in (across, up))
        grain = pattern_bank()[pattern[..., 0].astype(int), rows, columns]
        # Patterns fade to their mean once they are finer than a pixel, or they would shimmer.
        pixel_metres = view.depth / np.float32(view.intrinsics[0] * view.depth.shape[1])
        sharpness = np.minimum(2 * metres[..., 0] / PATTERN_SIDE / pixel_metres, 1)
        albedo = light + to_dark * (0.45 + (grain - 0.45) * sharpness)[..., None]
        brightness = (self._lighting(points, normals) * _openness(view.depth))[..., None]
        colour = albedo * (glow + (1 - glow) * brightness)
        sky = view.faces < 0
        elevation = np.clip(points[sky][:, 2:] / 30, 0, 1)
        colour[sky] = SKY_LOW + (SKY_HIGH - SKY_LOW) * elevation
        return cv2.convertScaleAbs(cv2.GaussianBlur(colour, (3, 3), 0.5), alpha=255)

    def _lighting(self, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
        if not len(self.lights):
            return 0.6 + 0.5 * np.maximum(normals @ SUN, 0)
        total = 0.56 + 0.1 * (normals @ SUN)
        for light in self.lights:
            towards = light - points
            squared = _dot(towards, towards) + 1e-3
            total += np.maximum(_dot(towards, normals), 0) / np.sqrt(squared) / (1.7 + squared / 5)
        return np.minimum(total, 1.08)


def _openness(depth: np.ndarray) -> np.ndarray:
    """Soft shadow in corners and beside furniture: where the surroundings are nearer."""
    disparity = 1 / depth
    surroundings = cv2.GaussianBlur(disparity, (0, 0), depth.shape[1] / 70)
    return 1 - np.clip(3 * (surroundings * depth - 1), 0, 0.2)


def _dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("hwc,hwc->hw", a, b)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
