"""A scene as one file: `docs/scenes.md` describes it."""

from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, PositiveFloat

from viewshift.core.errors import InputError
from viewshift.core.geometry.mesh import Mesh
from viewshift.core.io.arrays import encode_arrays, holds_arrays, read_arrays
from viewshift.core.labels.kinds import Support
from viewshift.core.labels.vocabulary import CLASS_COUNT
from viewshift.core.settings import Settings, validate
from viewshift.scene.checks import checked_layout, checked_poses
from viewshift.scene.gltf import encode_glb, is_our_glb
from viewshift.scene.record import MAX_ID, RoomKind, SceneObject, Sight, Surface
from viewshift.scene.scene import Scene

KIND, VERSION = "scene", 1
_OTHER_FORMS = {
    f".{suffix}"
    for suffix in [
        "obj",
        "gltf",
        "ply",
        "stl",
        "fbx",
        "usd",
        "usdz",
        "blend",
        "png",
        "jpg",
        "svg",
        "json",
        "mp4",
    ]
}
Triple = tuple[float, float, float]
Row = tuple[float, float, float, float]
Matrix = tuple[Row, Row, Row, Row]


class _Part(Settings):
    id: int = Field(ge=1, le=MAX_ID)
    class_id: int = Field(ge=0, lt=CLASS_COUNT)
    mesh: tuple[Annotated[int, Field(ge=0)], Annotated[int, Field(ge=0)]]
    """How many of the file's vertices and faces are its own."""


class _Surface(_Part):
    role: Literal["face", "bulge", "beyond"]


class _Object(_Part):
    centre: Triple
    size: Triple
    heading: float
    support: Support
    carrier: int | None
    source: Literal["seen", "invented", "added"]
    reach: float
    undo: Matrix


class _Description(Settings):
    kind: Literal["scene"]
    format: int
    place: RoomKind
    seed: int | None = Field(ge=0)
    outline: list[tuple[float, float]]
    ceiling: float | None
    intrinsics: tuple[PositiveFloat, PositiveFloat, float, float]
    camera_from_scene: Matrix
    unit: float = Field(gt=0)
    shell: list[_Surface] = Field(min_length=1)
    objects: list[_Object]


def encode_scene(scene: Scene) -> bytes:
    sight, meshes = scene.sight, [part.mesh for part in scene.parts]
    arrays: dict[str, np.ndarray] = {
        name: getattr(sight, name) for name in ("layout", "ids", "depth")
    } | {
        "vertices": np.concatenate([mesh.vertices for mesh in meshes], dtype=np.float64),
        "faces": np.concatenate([mesh.faces for mesh in meshes], dtype=np.int32),
    }
    about = {name: getattr(scene, name) for name in ("seed", "outline", "ceiling", "intrinsics")}
    about |= {"place": scene.kind, "camera_from_scene": sight.camera_from_scene, "unit": sight.unit}
    about |= {name: [*map(_described, getattr(scene, name))] for name in ("shell", "objects")}
    return encode_arrays(arrays, KIND, VERSION, **about)


def _described(part: Surface | SceneObject) -> dict[str, Any]:
    return vars(part) | {"mesh": (len(part.mesh.vertices), len(part.mesh.faces))}


def refuse_other_file(path: Path) -> None:
    if path.suffix.lower() in _OTHER_FORMS:
        raise InputError(f"{path.name}: a room is saved as .scene, or as .glb for 3D tools")
    is_ours, kind = (
        (is_our_glb, "a GLB of viewshift's") if _is_glb(path) else (holds_arrays, "a scene")
    )
    if path.exists() and not is_ours(path):
        raise InputError(f"{path} is in the way, and is not {kind}; nothing was written")


def _is_glb(path: Path) -> bool:
    return path.suffix.lower() == ".glb"


def save_scene(scene: Scene, path: Path) -> None:
    refuse_other_file(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".viewshift-unfinished-{path.name}")
    try:
        unfinished.write_bytes(encode_glb(scene) if _is_glb(path) else encode_scene(scene))
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def load_scene(path: str | Path) -> Scene:
    """A scene that `Scene.save` or `viewshift lift` wrote. This needs no torch."""
    arrays, described = read_arrays(Path(path), KIND, VERSION)
    try:
        return _assemble(arrays, validate(_Description, described))
    except (KeyError, ValueError) as error:
        raise InputError(f"{path} is a damaged scene: {error}") from error


def _object(described: _Object, mesh: Mesh) -> SceneObject:
    fields: dict[str, Any] = {k: np.array(v) if type(v) is tuple else v for k, v in described}
    fields["mesh"] = mesh
    return SceneObject(**fields)


def _assemble(arrays: dict[str, np.ndarray], about: _Description) -> Scene:
    """The rasteriser checks no index, so they are all checked here."""
    layout = checked_layout(arrays["layout"])
    ids, depth = arrays["ids"].astype(np.uint16), arrays["depth"].astype(np.float32)
    if not ids.shape == depth.shape == layout.shape or not (depth > 0).all():
        raise ValueError("its maps do not fit each other")
    parts = [*about.shell, *about.objects]
    ends = np.cumsum([part.mesh for part in parts], axis=0)
    vertices, faces = arrays["vertices"].astype(np.float64), arrays["faces"].astype(np.int32)
    if (vertices.shape, faces.shape) != ((ends[-1, 0], 3), (ends[-1, 1], 3)):
        raise ValueError("its meshes are not those that it lists")
    meshes = [*map(Mesh, np.split(vertices, ends[:-1, 0]), np.split(faces, ends[:-1, 1]))]
    stray = any(((mesh.faces < 0) | (mesh.faces >= len(mesh.vertices))).any() for mesh in meshes)
    if stray or not np.isfinite(vertices).all():
        raise ValueError("a face has a corner that is no vertex")
    shell = [
        Surface(s.id, s.class_id, m, s.role) for s, m in zip(about.shell, meshes, strict=False)
    ]
    objects = [
        _object(one, mesh) for one, mesh in zip(about.objects, meshes[len(shell) :], strict=True)
    ]
    lens, camera = np.array(about.intrinsics), np.array(about.camera_from_scene)
    checked_poses(camera)
    sight, outline = Sight(layout, ids, depth, lens, camera, about.unit), np.array(about.outline)
    whole = (outline.reshape(-1, 2), about.ceiling, tuple(shell), sight, about.seed)
    return Scene(about.place, tuple(objects), *whole)
