"""Our rasteriser beside Embree, on the same scenes' triangles and one core. It needs embreex."""

from functools import partial
from timeit import repeat

import numpy as np
import typer
from tables import write_table

import viewshift
from viewshift.core.geometry import pinhole, raster
from viewshift.core.geometry.mesh import Mesh
from viewshift.inputs.examples import EXAMPLE_WORLDS, example
from viewshift.scene.drawing import Triangles


def draw(
    mesh: Mesh, ids: np.ndarray, lens: np.ndarray, camera: np.ndarray, size: tuple[int, int]
) -> None:
    raster.draw(raster.Canvas.empty(*size), lens, mesh.moved(camera).vertices, mesh.faces, ids)


def main() -> None:
    from embreex.mesh_construction import TriangleMesh
    from embreex.rtcore_scene import EmbreeScene

    rows = []
    for name in EXAMPLE_WORLDS:
        source = example(name)
        scene = viewshift.lift(source.layout, intrinsics=source.intrinsics)
        triangles, lens = Triangles([*scene.shell, *scene.objects]), scene.intrinsics
        camera = scene.sight.camera(viewshift.move(orbit=15))
        # In the scene's own frame, where walls lie along the axes and Embree's tree is tightest.
        mesh, place = triangles.mesh, pinhole.invert(camera)[:3, 3]
        TriangleMesh(embree := EmbreeScene(), mesh.vertices.astype("f4"), mesh.faces)
        row: dict[str, object] = {"Scene": name, "Triangles": len(mesh.faces)}
        for size in ((128, 128), (512, 512), (720, 1280)):
            rays = pinhole.rays(pinhole.pixel_centres(*size), lens).reshape(-1, 3) @ camera[:3, :3]
            starts = np.tile(place.astype("f4"), (len(rays), 1))
            ours = partial(draw, mesh, triangles.ids, lens, camera, size)
            theirs = partial(embree.run, starts, rays.astype("f4"), output=1)
            slow, fast = (min(repeat(one, number=1, repeat=5)) for one in (theirs, ours))
            row[f"{size[1]}×{size[0]}"] = f"{slow / fast:.1f}×"
        rows.append(row)
    write_table("raster_speed", rows, "Our rate over Embree's, whose tree and rays are ready.")


if __name__ == "__main__":
    typer.run(main)
