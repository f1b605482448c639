"""Whole rooms from one layout: far views, near views, depth, soundness, speed and contact sheets.

DATA holds far_views, replica, nyu_depth_v2 and ade20k/annotations. Tune with `--split val`.
"""

import io
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
import typer
from PIL import Image
from room_checks import TURN, floor_unevenness, furnished_share, is_supported
from room_sheets import contact_sheet
from sequences import SIZE, scene_methods, true_pairs
from tables import write_measures, write_table

import viewshift
from viewshift.core.geometry.pinhole import field_of_view
from viewshift.core.geometry.warp import warp_layout
from viewshift.core.io.images import read_depth, read_labels, stretch_nearest
from viewshift.core.io.png import encode_rgb
from viewshift.core.labels import scores
from viewshift.core.labels.vocabulary import IDS
from viewshift.core.runtime.progress import progress
from viewshift.inputs.examples import EXAMPLE_WORLDS, example
from viewshift.model.evaluation.methods import PLAIN
from viewshift.scene.following import estimate_lens
from viewshift.workspace.common import REPORTS
from viewshift.workspace.owning import writing_into

TARGETS = {
    ("houses walk", "mIoU"): "0.58",
    ("houses orbit", "mIoU"): "0.34",
    ("houses orbit", "IoU of the piece"): "0.64",
    ("houses turn", "mIoU"): "0.27",
    ("houses behind", "Accuracy"): "0.71",
    ("houses behind", "Floor IoU"): "0.45",
    ("replica walk", "mIoU"): "0.25",
    ("replica turn", "mIoU"): "0.27",
    ("replica behind", "Accuracy"): "0.48",
    ("replica behind", "Depth error"): "0.48 or less",
    ("replica i to i+3", "mIoU"): "0.61",
    ("nyu", "AbsRel after one scale"): "0.15 or less",
}
METHODS = ("Plane", "All wall", "Scene", "Scene with depth")
NYU_LENS = np.array([0.853, 1.139, 0.5, 0.5])

Results = Iterator[tuple[str, str, str, float]]
"""The group, the measure, the method and the figure."""


def decoded(data: bytes) -> np.ndarray:
    return np.array(Image.open(io.BytesIO(data)))


def far_views(name: str, table: pd.DataFrame) -> Results:
    tallies, pieces = defaultdict(scores.empty_tally), defaultdict(lambda: np.zeros(2))
    errors = defaultdict(list)
    for _, rows in progress([*table.groupby("source_layout", sort=False)], name):
        first = rows.iloc[0]
        layout, depth = decoded(first.source_layout), decoded(first.source_depth) / 1000
        lens, unit = np.array(first.intrinsics), np.median(depth[depth > 0])
        scenes = [
            viewshift.lift(layout, intrinsics=lens, depth=d, furnish=False) for d in (None, depth)
        ]
        for row in rows.itertuples():
            pose = np.vstack([np.reshape(row.pose, (3, 4)) / [1, 1, 1, unit], [0, 0, 0, 1]])
            truth, far = decoded(row.target_layout), decoded(row.target_depth) / 1000 / unit
            views = [scene.view(pose) for scene in scenes]
            plane = warp_layout(layout, np.ones_like(depth), lens, lens, pose)
            # Where the two views share nothing, a warp can do no better than to copy.
            plane = plane if plane.any() else layout
            layouts = [plane, np.full_like(layout, IDS["wall"]), *(view.layout for view in views)]
            for method, predicted in zip(METHODS, layouts, strict=True):
                tallies[row.group, method] += (tally := scores.tally(predicted, truth))
                if row.group == "orbit":
                    right, true, claimed = tally[:, int(row.piece_class)]
                    pieces[method] += right, true + claimed - right
            for method, view in zip(METHODS[2:], views, strict=True):
                errors[row.group, method] += [
                    np.abs(np.log(view.depth[far > 0] / far[far > 0])).mean()
                ]
    for (group, method), total in tallies.items():
        yield f"{name} {group}", "mIoU", method, scores.mean_iou(total)
        yield f"{name} {group}", "Accuracy", method, scores.accuracy(total)
        yield f"{name} {group}", "Floor IoU", method, scores.class_iou(total)["floor"]
    for method, (both, either) in pieces.items():
        yield f"{name} orbit", "IoU of the piece", method, both / either
    for (group, method), found in errors.items():
        yield f"{name} {group}", "Depth error", method, float(np.mean(found))


def near_views(folder: Path) -> Results:
    methods = {"Plane": PLAIN["plane"]} | dict(
        zip(METHODS[2:], scene_methods().values(), strict=True)
    )
    totals = defaultdict(scores.empty_tally)
    for pair in progress(true_pairs(folder, gap=3), "near views"):
        for name, method in methods.items():
            totals[name] += scores.tally(method.predict([pair])[0], pair.target_layout)
    for name, total in totals.items():
        yield "replica i to i+3", "mIoU", name, scores.mean_iou(total)


def real_depth(folder: Path) -> tuple[Results, dict[str, str]]:
    """And how well the lens is estimated, which only real layouts can say."""
    errors, focals = defaultdict(list), []
    for path in progress(sorted((folder / "labels").glob("*.png"))[::4], "depth"):
        cut = [read_labels(path)[6:-6, 8:-8], read_depth(folder / "depth" / path.name)[6:-6, 8:-8]]
        layout, truth = (stretch_nearest(one, SIZE, SIZE) for one in cut)
        scene = viewshift.lift(layout, intrinsics=NYU_LENS, furnish=False)
        for name, depth in (("Plane", 1 + 0 * truth), ("Scene", scene.view(np.eye(4)).depth)):
            scale = np.median(truth[truth > 0] / depth[truth > 0])
            errors[name].append(scores.abs_rel(scale * depth, truth))
        focals.append(estimate_lens(cut[0])[0])
    found = (("nyu", "AbsRel after one scale", n, float(np.mean(e))) for n, e in errors.items())
    return found, lens_errors("nyu", np.array(focals), NYU_LENS[0])


def lens_errors(name: str, focals: np.ndarray, true: np.ndarray | float) -> dict[str, str]:
    ours, fixed = (
        np.degrees(np.median(np.abs(field_of_view(f) - field_of_view(true)))) for f in (focals, 0.5)
    )
    return {
        f"Median error of the field of view, {name}": f"{ours:.1f}° (a fixed 90°: {fixed:.1f}°)"
    }


def soundness(table: pd.DataFrame) -> dict[str, object]:
    uneven, shares, same, held, cameras = [], [], [], [], []
    for row in progress([*table[table.group == "behind"][::4].itertuples()], "turns"):
        layout, lens = decoded(row.source_layout), np.array(row.intrinsics)
        views = (scene := viewshift.lift(layout, intrinsics=lens)).views(TURN)
        alone = viewshift.predict(layout, TURN[6], intrinsics=lens)
        same.append((alone.layouts[0] == views.layouts[6]).mean())
        uneven.append(floor_unevenness(views))
        shares.append(furnished_share(views))
        held += [is_supported(scene, one) for one in scene.objects]
        tilt = np.degrees(np.arccos(min(scene.up @ row.up, 1)))
        cameras.append([tilt, abs(scene.camera_height - row.camera_height)])
    tilt, height = np.median(cameras, axis=0)
    return {
        "RMS distance of the floor from one plane, in median depths": f"{np.mean(uneven):.4f}",
        "Pixels of a view alone that agree with it in a path": f"{np.mean(same):.1%}",
        "Share of the views behind that is not wall, floor or ceiling": float(np.mean(shares)),
        "Objects that touch their support": f"{sum(held)} of {len(held)}",
        "Median error of up, and of the camera's height": f"{tilt:.2f}°, {height:.2f} m",
    }


def speed() -> dict[str, object]:
    """Lifting is timed once torch is imported and the kernels are compiled."""
    timer = "import time; t = time.perf_counter(); import torch; print(time.perf_counter() - t)"
    imports = [float(subprocess.check_output([sys.executable, "-c", timer])) for _ in range(3)]
    seconds = []
    for name in EXAMPLE_WORLDS:
        layout, start = stretch_nearest(example(name).layout, 720, 1280), time.perf_counter()
        viewshift.lift(layout)
        seconds.append(time.perf_counter() - start)
    low, high = np.array([min(seconds), max(seconds)]) / np.median(imports)
    job = "import viewshift; from viewshift.inputs.examples import example; "
    job += "viewshift.lift(example('kitchen').layout.repeat(2, 0).repeat(2, 1)[:720, :1280]); "
    job += "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    peak = int(subprocess.check_output([sys.executable, "-c", job]))
    return {
        "Lifting a 1280×720 map, against `import torch`": f"{low:.2f}× to {high:.2f}×",
        "Peak memory of a process that does": f"{peak / 1024:.0f} MB",
    }


def main(data: Path, split: Literal["val", "test"] = "test") -> None:
    """The contact sheets go to reports/measured/rooms."""
    part = "test" if split == "test" else "train"
    tables = {
        n: pd.read_parquet(data / f"far_views/{n}_{split}.parquet") for n in ("houses", "replica")
    }
    depths, measures = real_depth(data / "nyu_depth_v2" / part)
    results = [*depths, *near_views(data / "replica" / part)]
    results += [result for name, table in tables.items() for result in far_views(name, table)]
    found = {result[:3]: result[3] for result in results}
    rows = [
        {"Set": group, "Measure": measure}
        | {method: found.get((group, measure, method), "") for method in METHODS}
        | {"Target": target}
        for (group, measure), target in TARGETS.items()
    ]
    write_table("rooms", rows, "Nothing is furnished.")
    sources = tables["houses"].drop_duplicates("source_layout")
    focals = np.array([estimate_lens(decoded(one))[0] for one in sources.source_layout])
    measures |= lens_errors("houses", focals, np.stack(sources.intrinsics)[:, 0])
    write_measures("rooms_checks", soundness(tables["houses"]) | measures | speed())
    with writing_into(REPORTS / "measured") as out:
        (out / "rooms").mkdir()
        for path in sorted((data / "ade20k/annotations").glob("*.png")):
            sheet = contact_sheet(viewshift.lift(read_labels(path)))
            (out / "rooms" / path.name).write_bytes(encode_rgb(sheet))


if __name__ == "__main__":
    typer.run(main)
