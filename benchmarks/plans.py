"""Floor plans against the houses' true ones: the floor, one piece of furniture, and the camera.

DATA holds far_views. Tune with `--split val`.
"""

from collections import defaultdict
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
import shapely
import typer
from rooms import decoded
from tables import write_table

import viewshift
from viewshift.core.geometry.pinhole import invert, transform
from viewshift.core.runtime.progress import progress

TARGETS = {
    "Floor IoU within the field of view, mean": "0.7",
    "The piece's place, m": "0.3",
    "Its heading, degrees": "20",
}


def overlap(a: shapely.Geometry, b: shapely.Geometry) -> float:
    return (a & b).area / (a | b).area


def errors(scene: viewshift.Scene, row: Any) -> dict[str, float]:
    """The truth is brought to the scene's scale, and errors back to true metres."""
    scale, to_scene = scene.camera_height / row.camera_height, invert(scene.sight.camera_from_scene)
    corners = transform(scale * np.reshape(row.floor_outline, (-1, 3)), to_scene)
    floors = [shapely.Polygon(xy).buffer(0) for xy in (corners[:, :2], scene.outline)]
    found = {
        "Floor IoU within the field of view, mean": overlap(
            *(f & scene.sight.wedge() for f in floors)
        ),
        "Floor IoU of the whole room, mean": overlap(*floors),
        "The camera's height, m": abs(scene.camera_height - row.camera_height),
    }
    centre, front = (
        transform(scale * row.piece_centre, to_scene),
        to_scene[:3, :3] @ row.piece_front,
    )
    if not (kin := [one for one in scene.objects if one.class_id == row.piece_class]):
        return found | dict.fromkeys(
            ("The piece's place, m", "Its sides, m", "Its heading, degrees"), np.inf
        )
    one = min(kin, key=lambda one: np.linalg.norm(one.centre - centre))
    turn = one.heading - np.degrees(np.arctan2(front[1], front[0]))
    return found | {
        "The piece's place, m": float(np.linalg.norm(one.centre - centre) / scale),
        "Its sides, m": float(np.abs(one.size / scale - row.piece_size[[0, 2, 1]]).mean()),
        "Its heading, degrees": abs((turn + 180) % 360 - 180),
    }


def main(data: Path, split: Literal["val", "test"] = "test") -> None:
    houses = pd.read_parquet(data / f"far_views/houses_{split}.parquet")
    rows, found = [*houses[houses.group == "orbit"].itertuples()], defaultdict(list)
    for row in progress(rows, "houses"):
        for column, lens in (("Lens given", row.intrinsics), ("Lens estimated", None)):
            scene = viewshift.lift(decoded(row.source_layout), intrinsics=lens, furnish=False)
            found[column].append(errors(scene, row))
    tables = {column: pd.DataFrame(values) for column, values in found.items()}
    table = [
        {"Measure": name}
        | {
            c: float(t[name].agg("mean" if name.endswith("mean") else "median"))
            for c, t in tables.items()
        }
        | {"Target": TARGETS.get(name, "")}
        for name in tables["Lens given"]
    ]
    turned = (tables["Lens given"]["Its heading, degrees"] > 45).mean()
    write_table(
        "plans",
        table,
        f"{len(rows)} houses. Errors are medians. {turned:.0%} of headings are over 45° off.",
    )


if __name__ == "__main__":
    typer.run(main)
