"""The supplement's figure: scene voxels, depth and the factored scene, each from two views."""

import numpy as np
from scipy.spatial.transform import Rotation

from viewshift.apps.factored.meshes import Mesh, depth_mesh, draw, scene_meshes
from viewshift.apps.factored.records import FactoredScene
from viewshift.core.geometry.pinhole import make_pose
from viewshift.core.labels.vocabulary import IDS

WIDTH, VOXEL_METRES, DEPTH_SIZE = 400, 0.08, (96, 160)
_CUBE = np.array(list(np.ndindex(2, 2, 2)))
_QUADS = np.array(
    [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
)
_CUBE_FACES = np.vstack([_QUADS[:, :3], _QUADS[:, [0, 2, 3]]])


def scene_voxels(objects: list[Mesh]) -> Mesh:
    """The objects on one grid, with nothing to tell them apart."""
    points = np.vstack([np.zeros((0, 3)), *(mesh.vertices for mesh in objects)])
    cells = np.unique(np.floor(points / VOXEL_METRES), axis=0)
    faces = (8 * np.arange(len(cells))[:, None, None] + _CUBE_FACES).reshape(-1, 3)
    vertices = (cells[:, None] + _CUBE).reshape(-1, 3) * VOXEL_METRES
    return Mesh("voxels", vertices, faces, np.full(len(faces), IDS["car"]))


def panels(scene: FactoredScene) -> dict[str, np.ndarray]:
    """All three come from the one prediction, and show what each form can hold of it."""
    lens, meshes = scene.intrinsics, scene_meshes(scene)
    size = (round(WIDTH * np.clip(lens[0] / lens[1], 0.3, 2)), WIDTH)
    depth = draw(meshes, lens, np.eye(4), DEPTH_SIZE)[1].clip(max=100)
    forms = {
        "voxels": [scene_voxels(meshes[1:])],
        "depth": [depth_mesh("depth", depth, np.full(DEPTH_SIZE, IDS["windowpane"]), lens)],
        "factored": [_without_ceiling(meshes[0]), *meshes[1:]],
    }
    turn, middle = Rotation.from_euler("YX", [25, 25], degrees=True).as_matrix(), np.median(depth)
    above = make_pose(turn, np.array([0, 0, 1.5 * middle]) - turn[:, 2] * middle)
    views = {"camera view": np.eye(4), "new view": above}
    return {f"{f}, {v}": draw(forms[f], lens, views[v], size)[2] for f in forms for v in views}


def _without_ceiling(room: Mesh) -> Mesh:
    kept = room.classes != IDS["ceiling"]
    return Mesh(room.name, room.vertices, room.faces[kept], room.classes[kept])
