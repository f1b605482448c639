"""Meshes of furniture by class, from a folder with a subfolder for each."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.geometry import raster
from viewshift.core.geometry.mesh import Mesh
from viewshift.core.geometry.pinhole import camera_at, transform
from viewshift.core.labels.vocabulary import class_id

SUFFIXES = (".glb", ".obj", ".ply", ".stl")
MAX_MEGABYTES, MAX_METRES = 200, 30
FACE_BUDGETS, MIN_LIKENESS = (300, 600, 1500, 5000), 0.87
MAX_STRETCH = 2.2
"""A mesh stands in for a piece only if no side is stretched more than this against another."""
# glTF has y up and the front towards +z.
_FROM_GLTF = np.array([[-1, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 1.0]])


@dataclass(frozen=True)
class Shape:
    mesh: Mesh
    """In a unit box about the origin, with z up and the front towards +y."""
    size: np.ndarray
    """In metres."""
    name: str = ""


Stock = dict[int, list[Shape]]


def stretches(shapes: list[Shape], size: np.ndarray) -> np.ndarray:
    """How unevenly each is stretched to fill a box: the log of the ratio between its sides."""
    # The margin keeps the thickness of flat things from counting.
    ratios = np.log((size + 0.05) / (np.reshape([shape.size for shape in shapes], (-1, 3)) + 0.05))
    return np.ptp(ratios, axis=1)


def pick_shape(shapes: list[Shape], size: np.ndarray, rng: np.random.Generator) -> Shape | None:
    fitting = np.flatnonzero(stretches(shapes, size) < np.log(MAX_STRETCH))
    return shapes[rng.choice(fitting)] if len(fitting) else None


def mesh_files(folder: Path) -> list[Path]:
    files = sorted(path for path in folder.glob("[!.]*/[!.]*") if path.suffix.lower() in SUFFIXES)
    if not files:
        raise InputError(
            f"{folder} has no meshes: it needs a subfolder for each class, such as sofa, "
            f"with {', '.join(SUFFIXES)} files"
        )
    return files


@cache
def read_stock(folder: Path | None) -> Stock:
    stock: Stock = {}
    for path in mesh_files(folder) if folder else ():
        try:
            stock.setdefault(class_id(path.parent.name), []).append(_read_shape(path))
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
    return stock


def _read_shape(path: Path) -> Shape:
    # Here, since a generator without a stock should not wait for it.
    import trimesh

    if path.stat().st_size > MAX_MEGABYTES * 10**6:
        raise InputError(f"it is over the limit of {MAX_MEGABYTES} MB")
    try:
        whole = trimesh.load_scene(path, skip_materials=True).to_mesh()
    except Exception as error:  # trimesh has no error class of its own
        raise InputError(f"it is not a readable mesh ({error})") from error
    if not len(whole.faces) or not np.isfinite(whole.vertices).all():
        raise InputError("it has no triangles")
    if whole.extents.max() > MAX_METRES:
        raise InputError(f"it is {whole.extents.max():.0f} units long; meshes must be in metres")
    welded = trimesh.Trimesh(whole.vertices, whole.faces)
    mesh = Mesh(np.array(welded.vertices), np.array(welded.faces, np.int32))
    mesh, size = mesh.moved(_FROM_GLTF).in_unit_box()
    return Shape(_simplified(mesh), size, f"{path.parent.name}/{path.name}")


def _simplified(mesh: Mesh) -> Mesh:
    """With the fewest faces that still look the same. Some meshes lose whole parts at once."""
    from fast_simplification import simplify

    true = _portraits(mesh)
    for budget in (budget for budget in FACE_BUDGETS if budget < len(mesh.faces)):
        vertices, faces = simplify(mesh.vertices, mesh.faces, target_count=budget)
        simple = Mesh(vertices.clip(-0.5, 0.5), faces.astype(np.int32))
        seen = _portraits(simple)
        shown = (seen + true) > 0
        if (np.abs(seen - true) < 0.06)[shown].sum() > MIN_LIKENESS * shown.sum():
            return simple
    return mesh


def _portraits(mesh: Mesh) -> np.ndarray:
    """Depth from three sides, and 0 beside it."""
    canvases = [raster.Canvas.empty(64, 64) for _ in range(3)]
    for canvas, heading in zip(canvases, (0.5, 2.6, 4.3), strict=True):
        pose = camera_at(np.array([-3 * np.cos(heading), -3 * np.sin(heading), 1]), heading, 0.32)
        points, lens = transform(mesh.vertices, pose), np.array([2, 2, 0.5, 0.5])
        raster.draw(canvas, lens, points, mesh.faces, np.zeros(len(mesh.faces)))
    return np.nan_to_num([canvas.depth for canvas in canvases], posinf=0)
