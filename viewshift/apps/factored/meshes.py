"""A factored scene as meshes: for a GLB file, for pictures, and for a new view's layout."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from skimage.measure import marching_cubes

from viewshift.apps.factored.records import VOXELS, FactoredScene
from viewshift.core.geometry import pinhole, raster
from viewshift.core.geometry.pinhole import Intrinsics, Pose
from viewshift.core.geometry.warp import fill_nearest
from viewshift.core.io.images import stretch_nearest
from viewshift.core.labels.colours import linear_light
from viewshift.core.labels.kinds import IS_GROUND
from viewshift.core.labels.vocabulary import IDS, IS_STUFF, NAMES, PALETTE, UNKNOWN

MAX_STEP = 1.2
"""Neighbouring depths in a larger ratio lie on different surfaces."""
ROOM_SLACK = 1.15
"""The room is drawn as if farther, or an error would sink a painting into its wall."""
MIN_FLOOR_FACES = 30


@dataclass(frozen=True)
class Mesh:
    name: str
    vertices: np.ndarray
    faces: np.ndarray
    """Anticlockwise, seen from outside."""
    classes: np.ndarray
    """Of each face."""


def depth_mesh(name: str, depth: np.ndarray, layout: np.ndarray, lens: Intrinsics) -> Mesh:
    height, width = depth.shape
    # Its vertices lie at the pixels' corners, so that it fills the frame.
    corners = np.stack(np.meshgrid(np.linspace(0, 1, width + 1), np.linspace(0, 1, height + 1)), -1)
    z = np.pad(depth, (0, 1), "edge")
    index = np.arange(z.size).reshape(z.shape)
    a, b, c, d = (
        one.ravel() for one in (index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:])
    )
    faces = np.vstack([np.column_stack([a, b, c]), np.column_stack([a, c, d])])
    whole = z.ravel()[faces].max(axis=1) < MAX_STEP * z.ravel()[faces].min(axis=1)
    classes = np.tile(stretch_nearest(layout, height, width).ravel(), 2)
    vertices = (pinhole.rays(corners, lens) * z[..., None]).reshape(-1, 3)
    return Mesh(name, vertices, faces[whole], classes[whole])


def scene_meshes(scene: FactoredScene) -> list[Mesh]:
    """The room, then each object, named by its class and a number."""
    stuff = IS_STUFF[scene.layout] & (scene.layout != UNKNOWN)
    behind = fill_nearest(np.where(stuff, scene.layout, IDS["wall"]), stuff)
    meshes, things = [depth_mesh("room", scene.room_depth, behind, scene.intrinsics)], scene.things
    counts = Counter[int]()
    for at, class_id in enumerate(things.classes):
        counts[class_id] += 1
        points, faces, *_ = marching_cubes(
            np.pad(things.voxels[at], 1), 0.5, gradient_direction="ascent"
        )
        local = ((points - 0.5) / VOXELS - 0.5) * things.sizes[at]
        vertices = local @ things.rotations[at].T + things.translations[at]
        name = f"{NAMES[class_id]}_{counts[class_id]}".replace(" ", "_")
        meshes.append(Mesh(name, vertices, faces, np.full(len(faces), class_id)))
    return meshes


def draw(
    meshes: Sequence[Mesh], lens: Intrinsics, pose: Pose, size: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The layout, 0 where nothing is; the depth; and a shaded picture."""
    canvas, classes, light = raster.Canvas.empty(*size), list[np.ndarray](), []
    for mesh in meshes:
        points, first = pinhole.transform(mesh.vertices, pose), sum(map(len, classes))
        pushed = points * (ROOM_SLACK if mesh.name == "room" else 1)
        raster.draw(canvas, lens, pushed, mesh.faces, first + np.arange(len(mesh.faces)))
        a, b, c = points[mesh.faces].transpose(1, 0, 2)
        normals = np.cross(b - a, c - a)
        light.append(
            np.abs(normals @ [0.36, 0.6, 0.71]) / (np.linalg.norm(normals, axis=1) + 1e-12)
        )
        classes.append(mesh.classes)
    layout = np.concatenate([*classes, [UNKNOWN]]).astype(np.uint8)[canvas.ids]
    shade = 0.45 + 0.55 * np.concatenate([*light, [1]])[canvas.ids, None]
    picture = np.where(canvas.ids[..., None] < 0, 255, (0.7 * PALETTE[layout] + 76) * shade)
    in_room = canvas.ids < len(meshes[0].faces) * (meshes[0].name == "room")
    return layout, canvas.depth / np.where(in_room, ROOM_SLACK, 1), cv2.convertScaleAbs(picture)


def levelled(room: Mesh, up: np.ndarray, height: float) -> Pose:
    """From the camera's frame to glTF's, with the floor at 0. `up` and the camera's `height` serve
    where too little floor shows."""
    if (
        len(floor := room.vertices[room.faces[IS_GROUND[room.classes]]].mean(axis=1))
        >= MIN_FLOOR_FACES
    ):
        normal = np.linalg.svd(floor - floor.mean(axis=0), full_matrices=False)[2][2]
        up = normal * np.sign(normal @ up) if abs(normal @ up) > 0.9 else up
        height = -float(np.median(floor @ up))
    right = np.array([1, 0, 0]) - up[0] * up
    right /= np.linalg.norm(right)
    return pinhole.make_pose(np.array([right, up, np.cross(right, up)]), np.array([0, height, 0]))


def to_glb(meshes: Sequence[Mesh], gltf_from_camera: Pose) -> bytes:
    import trimesh

    scene = trimesh.Scene()
    for mesh in meshes:
        colours = np.zeros((len(mesh.vertices), 3), np.uint8)
        colours[mesh.faces] = np.rint(255 * linear_light(PALETTE))[mesh.classes, None]
        shape = trimesh.Trimesh(
            pinhole.transform(mesh.vertices, gltf_from_camera),
            mesh.faces,
            vertex_colors=colours,
            process=False,
        )
        scene.add_geometry(shape, node_name=mesh.name, geom_name=mesh.name)
    return scene.export(file_type="glb")


def layout_from(
    scene: FactoredScene, lens: Intrinsics, pose: Pose, size: tuple[int, int]
) -> np.ndarray:
    """A new view's layout. The pose's translation is in the scene's own median depths."""
    meshes, in_metres = scene_meshes(scene), pose.copy()
    in_metres[:3, 3] *= np.median(
        draw(meshes, scene.intrinsics, np.eye(4), (32, 32))[1].clip(max=100)
    )
    layout = draw(meshes, lens, in_metres, size)[0]
    return fill_nearest(layout, layout != UNKNOWN)
