"""The table of simplified shapes that scenes are fitted and furnished with."""

from functools import cache
from pathlib import Path

import numpy as np

from viewshift.core.geometry.mesh import Mesh
from viewshift.core.io.arrays import encode_arrays, read_arrays
from viewshift.pipeline.scenes.stock import Shape, Stock

PACKAGED_SHAPES = Path(__file__).parents[1] / "weights" / "shapes.npz"
KIND, VERSION = "shapes", 1
MAX_FACES, STEPS = 620, 255


def encode_shapes(stock: Stock) -> bytes:
    """Those of the stock that could be simplified."""
    kept = [(c, s) for c, shapes in stock.items() for s in shapes if len(s.mesh.faces) <= MAX_FACES]
    meshes = [shape.mesh for _, shape in kept]
    vertices = np.concatenate([mesh.vertices for mesh in meshes])
    arrays = {
        "vertices": np.rint((vertices + 0.5) * STEPS).astype(np.uint8),
        "faces": np.concatenate([mesh.faces for mesh in meshes]).astype(np.uint16),
        "counts": np.array([(len(mesh.vertices), len(mesh.faces)) for mesh in meshes]),
        "classes": np.array([class_id for class_id, _ in kept]),
        "sizes": np.array([shape.size for _, shape in kept], np.float32),
    }
    return encode_arrays(arrays, KIND, VERSION, names=[shape.name for _, shape in kept])


@cache
def read_shapes(path: Path = PACKAGED_SHAPES) -> Stock:
    arrays, about = read_arrays(path, KIND, VERSION)
    vertex_ends, face_ends = arrays["counts"].cumsum(axis=0)[:-1].T
    vertices = np.split(arrays["vertices"] / STEPS - 0.5, vertex_ends)
    faces = np.split(arrays["faces"].astype(np.int32), face_ends)
    meshes = (mesh.in_unit_box()[0] for mesh in map(Mesh, vertices, faces))
    stock: Stock = {}
    shapes = map(Shape, meshes, arrays["sizes"], about["names"])
    for class_id, shape in zip(arrays["classes"].tolist(), shapes, strict=True):
        stock.setdefault(class_id, []).append(shape)
    return stock
