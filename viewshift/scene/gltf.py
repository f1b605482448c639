"""A scene as binary glTF: metres, y up, a node for each object, and a camera that follows a path.

trimesh writes no animation, and importing it takes longer than all of this.
"""

import json
import struct
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from viewshift.core.geometry.mesh import Mesh, upright_pose
from viewshift.core.geometry.pinhole import OPENGL_FROM_OPENCV, Pose, field_of_view, invert
from viewshift.core.labels.colours import linear_light
from viewshift.core.labels.vocabulary import IDS, NAMES
from viewshift.scene.framing import Frame
from viewshift.scene.scene import Scene
from viewshift.scene.shading import COLOURS

# Blender turns this back, so there an object is at the scene's own x, y and z.
GLTF_FROM_SCENE = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1.0]])
GROUND_REACH = 1100.0
_ASSET = {"generator": "viewshift", "version": "2.0"}
_FLOAT, _INDEX, _VERTICES, _INDICES = 5126, 5125, 34962, 34963


class _File:
    def __init__(self) -> None:
        self.lists, self.data = defaultdict[str, list](list), bytearray()
        self.materials: dict[tuple[int, bool], int] = {}

    def add(self, kind: str, **fields: Any) -> int:
        self.lists[kind].append(fields)
        return len(self.lists[kind]) - 1

    def array(self, values: np.ndarray, **target: int) -> int:
        """A row for each element."""
        is_index = values.dtype.kind == "i"
        stored = values.astype("<u4" if is_index else "<f4").reshape(len(values), -1)
        span = {"byteOffset": len(self.data), "byteLength": stored.nbytes}
        self.data += stored.tobytes()
        return self.add(
            "accessors",
            bufferView=self.add("bufferViews", buffer=0, **span, **target),
            componentType=_INDEX if is_index else _FLOAT,
            count=len(stored),
            type={1: "SCALAR", 3: "VEC3", 4: "VEC4"}[stored.shape[1]],
            min=stored.min(axis=0).tolist(),
            max=stored.max(axis=0).tolist(),
        )

    def solid(
        self, name: str, class_id: int, mesh: Mesh, both_sides: bool, origin: Pose, **extras: Any
    ) -> None:
        """`origin` is where its node stands in the scene."""
        if (key := (class_id, both_sides)) not in self.materials:
            colour = [*linear_light(COLOURS[class_id]).tolist(), 1.0]
            paint = {"baseColorFactor": colour, "metallicFactor": 0, "roughnessFactor": 0.9}
            self.materials[key] = self.add(
                "materials",
                name=NAMES[class_id],
                pbrMetallicRoughness=paint,
                doubleSided=both_sides,
            )
        own = mesh.moved(GLTF_FROM_SCENE @ invert(origin))
        faces = own.faces[(own.faces != np.roll(own.faces, 1, axis=1)).all(axis=1)]
        primitive = {
            "attributes": {"POSITION": self.array(own.vertices, target=_VERTICES)},
            "indices": self.array(faces.ravel(), target=_INDICES),
            "material": self.materials[key],
        }
        place = GLTF_FROM_SCENE @ origin @ GLTF_FROM_SCENE.T
        self.add(
            "nodes",
            name=name,
            mesh=self.add("meshes", name=name, primitives=[primitive]),
            translation=place[:3, 3].tolist(),
            rotation=Rotation.from_matrix(place[:3, :3]).as_quat().tolist(),
            extras={"class": NAMES[class_id], **extras},
        )

    def encode(self) -> bytes:
        whole = {"scene": 0, "scenes": [{"nodes": [*range(len(self.lists["nodes"]))]}]}
        tree = {"asset": _ASSET, **whole, **self.lists, "buffers": [{"byteLength": len(self.data)}]}
        text = json.dumps(tree).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.data), b"BIN") + self.data
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def encode_glb(
    scene: Scene, poses: np.ndarray | None = None, frame: Frame | None = None, rate: float = 1
) -> bytes:
    """Without `poses`, the camera is the source's. `rate` is poses a second."""
    file = _File()
    for surface in scene.shell:
        if len(surface.mesh.faces) and surface.role != "beyond" and surface.class_id != IDS["sky"]:
            bulges, name = surface.role == "bulge", NAMES[surface.class_id]
            mesh = Mesh(surface.mesh.vertices.clip(-GROUND_REACH, GROUND_REACH), surface.mesh.faces)
            file.solid(
                name + "_bulge" * bulges, surface.class_id, mesh, bulges, np.eye(4), id=surface.id
            )
    for one in scene.objects:
        foot = upright_pose([*one.centre[:2], one.bottom], np.radians(one.heading + 90))
        about = {"id": one.id, "source": one.source, "support": one.support}
        file.solid(f"{one.name}_{one.id}", one.class_id, one.mesh, True, foot, **about)
    _add_camera(
        file, scene, np.eye(4)[None] if poses is None else poses, frame or scene.frame(), rate
    )
    return file.encode()


def _add_camera(file: _File, scene: Scene, poses: np.ndarray, frame: Frame, rate: float) -> None:
    cameras = np.array([*map(scene.sight.camera, poses)])
    placed = GLTF_FROM_SCENE @ invert(cameras) @ OPENGL_FROM_OPENCV
    turns = Rotation.from_matrix(placed[:, :3, :3]).as_quat()
    # A quaternion and its negative are one turn, but some players blend the long way between them.
    turns[1:] *= np.where((turns[1:] * turns[:-1]).sum(axis=1) < 0, -1, 1).cumprod()[:, None]
    fx, fy = frame.intrinsics[:2].tolist()
    lens = {
        "yfov": float(field_of_view(fy)),
        "aspectRatio": fy / fx,
        "znear": 0.05,
        "zfar": 2 * GROUND_REACH,
    }
    moves = {"translation": placed[:, :3, 3], "rotation": turns}
    camera = file.add("cameras", name="camera", type="perspective", perspective=lens)
    node = file.add(
        "nodes", name="camera", camera=camera, **{k: v[0].tolist() for k, v in moves.items()}
    )
    if len(poses) > 1:
        times = file.array(np.arange(len(poses)) / rate)
        file.add(
            "animations",
            name="path",
            samplers=[{"input": times, "output": file.array(values)} for values in moves.values()],
            channels=[
                {"sampler": n, "target": {"node": node, "path": key}} for n, key in enumerate(moves)
            ],
        )


def is_our_glb(path: Path) -> bool:
    """A tool that saves it again names itself as the generator."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return json.dumps({"asset": _ASSET})[:-1].encode() in file.read(128)
