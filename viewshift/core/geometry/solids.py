"""Plain closed meshes."""

from functools import cache
from typing import Literal

import numpy as np
import shapely
from scipy.spatial import ConvexHull

from viewshift.core.geometry.mesh import Mesh, joined

Plain = Literal["box", "bevelled", "cylinder", "ball", "dome"]


def convex(points: np.ndarray) -> Mesh:
    hull = ConvexHull(points)
    a, b, c = points[hull.simplices].transpose(1, 0, 2)
    outward = (np.cross(b - a, c - a) * hull.equations[:, :3]).sum(1) > 0
    return Mesh(points, np.where(outward[:, None], hull.simplices, hull.simplices[:, ::-1]))


@cache
def plain(kind: Plain) -> Mesh:
    """Each reaches from -1 to 1."""
    cube = 2 * np.array(list(np.ndindex(2, 2, 2)), dtype=float) - 1
    if kind == "box":
        return convex(cube)
    if kind == "bevelled":
        return convex(np.concatenate([cube * (0.8 + 0.2 * axis) for axis in np.eye(3)]))
    if kind == "cylinder":
        angles = np.arange(12) * np.pi / 6
        return convex(np.array([(np.cos(a), np.sin(a), z) for a in angles for z in (-1, 1)]))
    if kind == "dome":
        rings = [(np.cos(t), 2 * np.sin(t) - 1) for t in (0, 0.45, 0.9, 1.25)]
        angles = np.arange(12) * np.pi / 6
        rims = [(r * np.cos(a), r * np.sin(a), z) for r, z in rings for a in angles]
        return convex(np.array([*rims, (0, 0, 1)]))
    heights, angles = np.linspace(-1, 1, 32), np.arange(32) * np.pi * (3 - np.sqrt(5))
    radii = np.sqrt(1 - heights**2)
    return convex(np.stack([radii * np.cos(angles), radii * np.sin(angles), heights], axis=1))


def sheet(area: shapely.Geometry, z: float, faces_up: bool = True) -> Mesh:
    """A level surface over polygons, which may have holes."""
    triangles = shapely.orient_polygons(
        shapely.constrained_delaunay_triangles(area), exterior_cw=not faces_up
    )
    corners = shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3].reshape(-1, 2)
    vertices = np.column_stack([corners, np.full(len(corners), z)])
    return Mesh(vertices, np.arange(len(corners), dtype=np.int32).reshape(-1, 3))


def band(ring: np.ndarray, bottom: float, top: float) -> Mesh:
    """Upright faces along a line of points. They face to its right."""
    vertices = np.concatenate([np.column_stack([ring, [z] * len(ring)]) for z in (bottom, top)])
    quad = np.array([[0, 1, len(ring) + 1], [0, len(ring) + 1, len(ring)]])
    return Mesh(vertices, (np.arange(len(ring) - 1)[:, None, None] + quad).reshape(-1, 3))


def prism(area: shapely.Geometry, bottom: float, top: float) -> Mesh:
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(area)))
    sides = [band(shapely.get_coordinates(ring), bottom, top) for ring in rings]
    return joined([sheet(area, bottom, faces_up=False), sheet(area, top), *sides])
