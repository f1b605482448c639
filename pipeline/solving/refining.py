"""Adjust some frames of a model by themselves, and measure how far they can be trusted."""

from typing import Any

import numpy as np
import pycolmap
from pycolmap import Reconstruction

from viewshift.core.geometry.pinhole import make_pose
from viewshift.pipeline.solving.checks import Piece, Poses, Trial

PLAIN = "SIMPLE_PINHOLE"

# The mapper's own loss lets reflections and sliding corners pull at the lens.
_ADJUSTMENT: Any = {
    "print_summary": False,
    "ceres": {
        "loss_function_type": "CAUCHY",
        "loss_function_scale": 0.3,
        "solver_options": {"num_threads": 1, "max_num_iterations": 50, "function_tolerance": 1e-6},
    },
}


def refine(whole: Reconstruction, images: list[int]) -> Piece:
    model = _part(whole, images, PLAIN)
    adjuster, camera = _adjust(model), model.cameras[images[0]]
    error = _error(model)
    unit, angle = np.median([_depth_and_angle(model, p) for p in model.points3D.values()], axis=0)

    def poses(of: Reconstruction) -> Poses:
        motions = (of.images[image].cam_from_world() for image in images)
        return [make_pose(m.rotation.matrix(), m.translation / unit).tolist() for m in motions]

    def trial(freer: Reconstruction) -> Trial:
        _adjust(freer)
        return 1 - _error(freer) / error, poses(freer)

    return Piece(
        [image - 1 for image in images],
        poses(model),
        focal=camera.focal_length / max(camera.width, camera.height),
        lens_doubt=_focal_deviation(model, adjuster, camera) * error / camera.focal_length,
        error_pixels=error,
        parallax_degrees=float(np.degrees(angle)),
        distorting=trial(_part(model, images, "OPENCV")),
        zooming=trial(_part(model, images, PLAIN, zooming=True)),
    )


def _part(
    whole: Reconstruction, images: list[int], lens: str, zooming: bool = False
) -> Reconstruction:
    """A copy of these frames and their points, with another kind of lens, or one for each."""
    part, old = Reconstruction(), whole.cameras[whole.images[images[0]].camera_id]
    for image in images:
        number = image if zooming else images[0]
        if number == image:
            size = (old.focal_length, old.width, old.height)
            part.add_camera_with_trivial_rig(
                pycolmap.Camera.create_from_model_name(number, lens, *size)
            )
        source = whole.images[image]
        keypoints = np.array([point.xy for point in source.points2D])
        copy = pycolmap.Image(source.name, keypoints, number, image)
        part.add_image_with_trivial_frame(copy, source.cam_from_world())
    kept = set(images)
    for _, point in sorted(whole.points3D.items()):
        if len(track := [one for one in point.track.elements if one.image_id in kept]) > 1:
            part.add_point3D(point.xyz, pycolmap.Track(track))
    return part


def _adjust(model: Reconstruction) -> pycolmap.CeresBundleAdjuster:
    config = pycolmap.BundleAdjustmentConfig()
    for image in model.reg_image_ids():
        config.add_image(image)
    config.fix_gauge(pycolmap.BundleAdjustmentGauge.TWO_CAMS_FROM_WORLD)
    adjuster = pycolmap.create_default_ceres_bundle_adjuster(_ADJUSTMENT, config, model)
    adjuster.solve()
    return adjuster


def _error(model: Reconstruction) -> float:
    """A typical point's, in pixels."""
    model.update_point_3d_errors()
    return max(float(np.median([point.error for point in model.points3D.values()])), 1e-6)


def _depth_and_angle(model: Reconstruction, point: pycolmap.Point3D) -> tuple[float, float]:
    seen_by = [one.image_id for one in point.track.elements]
    first, last = model.images[min(seen_by)], model.images[max(seen_by)]
    centres = first.projection_center(), last.projection_center()
    depth = (first.cam_from_world() * point.xyz)[2]
    return abs(depth), pycolmap.calculate_triangulation_angle(*centres, point.xyz)


def _focal_deviation(
    model: Reconstruction, adjuster: pycolmap.CeresBundleAdjuster, camera: pycolmap.Camera
) -> float:
    """For each pixel of noise. A camera that never turns fits any lens, by stretching the room."""
    options: Any = {"params": "ALL"}
    spread = pycolmap.estimate_ba_covariance(options, model, adjuster)
    variance = spread.get_other_params_cov(camera.params) if spread else None
    return np.inf if variance is None else float(np.sqrt(variance[0, 0]))
