"""From a folder of frames to COLMAP's models, cut wherever their track breaks."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pycolmap

from viewshift.pipeline.solving import checks
from viewshift.pipeline.solving.refining import PLAIN, refine

FIRST_FOCAL = 0.5
"""Over the longer side: rooms are filmed wide, and COLMAP's own 1.2 often ends far off."""
TRACKS_A_FRAME, MIN_SHARED_POINTS, MIN_MATCHES = 150, 12, 30
MAX_OFF_LINE_PIXELS = 1.5

# Walls have little contrast, and a video's frames are all the same way up.
_SIFT = {"peak_threshold": 0.004, "max_num_features": 1500, "upright": True}


def map_folder(folder: Path) -> tuple[list[checks.Piece], list[str]]:
    """COLMAP numbers the frames from 1, in name order. Scratch files go beside the folder."""
    pycolmap.set_random_seed(0)
    path = folder.parent / "features.db"
    _match(folder, path)
    models, pieces = _map(folder, path), []
    with pycolmap.Database.open(path) as database:
        reasons = [_why_unplaced(database, i + 1) for i in range(database.num_images())]
        for model in models:
            for run in _unbroken_runs(model, database):
                if len(run) >= checks.MIN_FRAMES:
                    pieces.append(refine(model, run))
                for image in run:
                    if model.images[image].num_points3D >= MIN_SHARED_POINTS:
                        reasons[image - 1] = checks.BROKEN_TRACK
    return pieces, reasons


def _match(folder: Path, path: Path) -> None:
    """Each frame with those 1, 2, 4 ... 32 later."""
    reader: Any = {"camera_model": PLAIN, "default_focal_length_factor": FIRST_FOCAL}
    extraction: Any = {"num_threads": 1, "sift": _SIFT}
    cpu = pycolmap.Device.cpu
    pycolmap.extract_features(path, folder, [], pycolmap.CameraMode.SINGLE, reader, extraction, cpu)
    settings: list[Any] = [
        {"num_threads": 1},
        {"overlap": 6},
        {"ransac": {"random_seed": 0, "max_error": 2.0}},
        cpu,
    ]
    pycolmap.match_sequential(path, *settings)
    with pycolmap.Database.open(path) as database:
        # The mapper then starts from the guess, and still refines it.
        camera = database.read_camera(1)
        camera.has_prior_focal_length = True
        database.update_camera(camera)


def _map(folder: Path, path: Path) -> list[pycolmap.Reconstruction]:
    mapper = {
        "keep_max_num_tracks": TRACKS_A_FRAME * len([*folder.iterdir()]),
        "bundle_adjustment": {"ceres": {"solver_options": {"max_num_iterations": 50}}},
    }
    options: Any = {"num_threads": 1, "random_seed": 0, "mapper": mapper}
    return [*pycolmap.global_mapping(path, folder, folder.parent, options).values()]


def _matches(database: pycolmap.Database, first: int, second: int) -> np.ndarray:
    """Those of the two frames' main motion."""
    if not database.exists_two_view_geometry(first, second):
        return np.zeros((0, 2), int)
    return database.read_two_view_geometry(first, second).inlier_matches


def _why_unplaced(database: pycolmap.Database, image: int) -> str:
    most = max(len(_matches(database, image, other)) for other in (image - 1, image + 1))
    return checks.NO_PARALLAX if most >= MIN_MATCHES else checks.FEW_MATCHES


def _unbroken_runs(
    model: pycolmap.Reconstruction, database: pycolmap.Database
) -> Iterator[list[int]]:
    """Only points that three frames share carry the scale from one step to the next."""
    seen = {
        image: {point.point3D_id for point in model.images[image].get_observation_points2D()}
        for image in model.reg_image_ids()
    }
    run = list[int]()
    for image in sorted(image for image in seen if len(seen[image]) >= MIN_SHARED_POINTS):
        shared = seen[image].intersection(*(seen[earlier] for earlier in run[-2:]))
        fits = (_fits_matches(model, database, earlier, image) for earlier in run[-4:])
        if len(shared) < MIN_SHARED_POINTS or not all(fits):
            yield run
            run = []
        run.append(image)
    yield run


def _fits_matches(
    model: pycolmap.Reconstruction, database: pycolmap.Database, first: int, second: int
) -> bool:
    """The mapper drops the matches that its cameras do not fit, so its own error hides them."""
    if len(matches := _matches(database, first, second)) < MIN_MATCHES:
        return True
    camera, motion = model.cameras[1], model.images[second].cam_from_world()
    motion = motion * model.images[first].cam_from_world().inverse()
    start, end = (
        camera.cam_from_img(database.read_keypoints(image)[rows, :2].astype(float))
        for image, rows in zip((first, second), matches.T, strict=True)
    )
    essential = pycolmap.essential_matrix_from_pose(motion)
    squares = pycolmap.compute_squared_sampson_error(start, end, essential)
    return bool(np.median(squares) ** 0.5 * camera.focal_length < MAX_OFF_LINE_PIXELS)
