"""Every way to a picture of the new view, against the true frame one second later.

Run it in a workspace after `dvc repro track`. Examples go to `reports/images/index.html`.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import typer
from real_pairs import apart
from skimage.metrics import peak_signal_noise_ratio, structural_similarity
from tables import write_table

import viewshift
from viewshift.apps.pictures.spade import Spade
from viewshift.apps.pictures.swatches import sample_smooth
from viewshift.core.geometry.pinhole import Intrinsics, Pose, reproject
from viewshift.core.geometry.warp import fill_nearest
from viewshift.core.io.images import stretch_nearest, stretch_smooth
from viewshift.core.labels import scores
from viewshift.core.runtime.progress import progress
from viewshift.model.evaluation.report import Section, render
from viewshift.pipeline.annotation.tables import DepthView
from viewshift.pipeline.pairs.building import share_voters
from viewshift.pipeline.perception.loading import load_network
from viewshift.workspace.common import DATA, REPORTS
from viewshift.workspace.footage import Footage
from viewshift.workspace.owning import writing_into

SIZE, PLANES, EXAMPLES = (144, 256), 32, 8


def move_planes(image: np.ndarray, depth: np.ndarray, lens: Intrinsics, pose: Pose) -> np.ndarray:
    """SVSNet's route: cut the picture into planes by its depth, move them, and stack them."""
    disparity, (height, width) = 1 / depth, SIZE
    levels = np.linspace(disparity.min(), disparity.max() + 1e-6, PLANES)
    plane_of = np.abs(disparity[..., None] - levels).argmin(axis=2)
    fx, fy, cx, cy = lens * [width, height, width, height]
    to_pixels, moved = np.array([[fx, 0, cx - 0.5], [0, fy, cy - 0.5], [0, 0, 1]]), None
    for plane in np.unique(plane_of):
        # A plane goes on behind the nearer ones, so that none of them opens a gap.
        own = plane_of == plane
        solid = fill_nearest(own, plane_of <= plane)
        layer = np.dstack([fill_nearest(image, own), solid]).astype(np.float32)
        motion = pose[:3, :3] + np.outer(pose[:3, 3], [0, 0, levels[plane]])
        homography = to_pixels @ motion @ np.linalg.inv(to_pixels)
        layer = cv2.warpPerspective(layer, homography, SIZE[::-1], borderMode=cv2.BORDER_REPLICATE)
        colours, alpha = layer[..., :3], layer[..., 3:]
        moved = colours if moved is None else alpha * colours + (1 - alpha) * moved
    return moved.astype(np.uint8)


def drift(views: viewshift.Views, pictures: list[np.ndarray]) -> Iterator[float]:
    """How far each object's mean colour moves from one view to the next."""
    for at in range(1, len(pictures)):
        before, after = views.instances[at - 1], views.instances[at]
        for one in np.intersect1d(before, after):
            if min((before == one).mean(), (after == one).mean()) > 0.01:
                change = pictures[at][after == one].mean(0) - pictures[at - 1][before == one].mean(
                    0
                )
                yield float(np.abs(change).mean())


def disagreement(pictures: list[np.ndarray], before: DepthView, last: DepthView) -> float:
    """The mean colour difference between the last two views, where both see one surface."""
    lenses = (last.camera.intrinsics, before.camera.intrinsics)
    landed = reproject(last.depth, *lenses, last.pose_to(before))
    uvz, visible = (stretch_nearest(m, *SIZE) for m in (landed, last.seen_in(before, 0.1) >= 0))
    difference = sample_smooth(pictures[-2], uvz.clip(-1, 2)) - pictures[-1].astype(float)
    return float(np.abs(difference[visible]).mean()) if visible.any() else np.nan


def main(checkpoint: Path | None = None, all_clips: bool = False, per_clip: int = 4) -> None:
    """`--all-clips` is for footage that the weights have never seen."""
    footage, spade = Footage.from_index(), Spade.load(checkpoint)
    segmenter = load_network(DATA / "segmenter", "labels").for_inference(mixed=True)
    rows, tallies = defaultdict(list), defaultdict(scores.empty_tally)
    drifts, examples = defaultdict(list), Section("Examples")
    entries = [e for e in footage.with_tables("track") if all_clips or e.split == "test"]
    for entry in progress(entries, "clips"):
        clip, tracked, seen = footage.read(entry), footage.tracked(entry), footage.views(entry)
        pairs = [
            (s, t)
            for s, t in apart(seen, 1.0)
            if not share_voters(tracked[s], tracked[t]) and seen[s].usable
        ]
        for number, (s, t) in enumerate(pairs[:: max(len(pairs) // per_clip, 1)][:per_clip]):
            photo, truth = (stretch_smooth(image, *SIZE) for image in clip.images([s, t]))
            layout, lens = stretch_nearest(tracked[s].labels, *SIZE), seen[s].camera.intrinsics
            poses = np.array([seen[s].pose_to(seen[at]) for at in (s, t - 1, t)])
            views, with_depth = (
                viewshift.predict(layout, poses, intrinsics=lens, depth=depth, furnish=False)
                for depth in (None, stretch_nearest(seen[s].depth, *SIZE))
            )
            synthesised = spade.picture(layout, spade.style_of(photo))
            pictures = {
                "copy": [photo] * 2,
                "spade_on_source": [synthesised] * 2,
                "svsnet_route": [
                    move_planes(synthesised, views.depth[0], lens, p) for p in poses[1:]
                ],
                "spade": viewshift.render(views, photo, method="spade", checkpoint=checkpoint),
                "exemplar": viewshift.render(views, photo, checkpoint=checkpoint),
                "exemplar_with_depth": viewshift.render(with_depth, photo, checkpoint=checkpoint),
            }
            last = [made[-1] for made in pictures.values()]
            again = segmenter.labels(last, footage.size, footage.size)
            for (name, made), labels in zip(pictures.items(), again, strict=True):
                psnr = peak_signal_noise_ratio(truth, made[-1])
                ssim = structural_similarity(truth, made[-1], channel_axis=2)
                rows[name].append((psnr, ssim, disagreement(made, seen[t - 1], seen[t])))
                tallies[name] += scores.tally(labels, tracked[t].labels)
            for name, step in (("shared", 0), ("separate", 1)):
                styles = (
                    spade.style_of(None, 3 * len(rows["copy"]) + step * at) for at in range(3)
                )
                drifts[name] += drift(views, [*map(spade.picture, views.layouts, styles)])
            if number == 0 and len(examples.examples) < EXAMPLES:
                examples.show(
                    entry.clip, dict(zip(pictures, last, strict=True)) | {"truth": truth}, "jpeg"
                )
    means = {name: np.nanmean(values, axis=0).tolist() for name, values in rows.items()}
    table = [
        {
            "Method": f"`{name}`",
            "PSNR": f"{psnr:.1f}",
            "SSIM": ssim,
            "Disagreement": f"{difference:.1f}",
            "mIoU": scores.mean_iou(tallies[name]),
        }
        for name, (psnr, ssim, difference) in means.items()
    ]
    note = (
        f"{len(rows['copy'])} pairs. Colour drift is {np.mean(drifts['shared']):.1f} with one "
        f"style code, and {np.mean(drifts['separate']):.1f} with one for each view."
    )
    write_table("images", table, note)
    with writing_into(REPORTS / "images") as out:
        render(
            "tables.html",
            out / "index.html",
            title="viewshift: pictures of new views",
            sections=[examples],
        )


if __name__ == "__main__":
    typer.run(main)
