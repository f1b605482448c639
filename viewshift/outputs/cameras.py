"""A path's cameras in metres, as other tools read them."""

import json

import numpy as np

from viewshift.core.geometry.pinhole import OPENGL_FROM_OPENCV, invert
from viewshift.scene.following import Take


def nerfstudio_cameras(take: Take, folder: str) -> bytes:
    """In the scene's frame, which has z up. `folder` holds the frames."""
    (lens, (height, width)), cameras = take.frame, map(take.scene.sight.camera, take.poses)
    pixels = dict(
        zip(("fl_x", "fl_y", "cx", "cy"), (lens * ([width, height] * 2)).tolist(), strict=True)
    )
    frames = [
        {
            "file_path": f"{folder}/{index:04d}.png",
            "transform_matrix": (invert(camera) @ OPENGL_FROM_OPENCV).round(9).tolist(),
        }
        for index, camera in enumerate(cameras)
    ]
    return json.dumps(
        {"camera_model": "OPENCV", "w": width, "h": height, **pixels, "frames": frames}
    ).encode()


def realestate_rows(take: Take, rate: float) -> bytes:
    """In the source camera's frame. Readers skip the first line, which names the video."""
    lines = ["viewshift"]
    for index, pose in enumerate(take.poses):
        values = np.array(
            [*take.frame.intrinsics, 0, 0, *(pose[:3] * [1, 1, 1, take.scene.unit]).flat]
        )
        lines.append(" ".join([str(round(index / rate * 1e6)), *(f"{v:.9f}" for v in values)]))
    return "".join(f"{line}\n" for line in lines).encode()
