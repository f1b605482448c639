"""One input file, of any kind, as a layout with a lens, or as a saved scene."""

from pathlib import Path

import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.geometry.pinhole import centred_lens
from viewshift.core.io.arrays import holds_arrays
from viewshift.inputs.label_maps import Reading, is_photo, read_label_map
from viewshift.inputs.pictures import Picture, read_picture
from viewshift.pipeline.perception.config import HUB_DEFAULTS
from viewshift.scene.checks import MAX_SIDE
from viewshift.scene.following import estimate_lens
from viewshift.scene.saving import load_scene
from viewshift.scene.source import Source

MIN_FOV, MAX_FOV = 5, 150


def fov_to_fx(degrees: float) -> float:
    if not MIN_FOV <= degrees <= MAX_FOV:
        raise InputError(f"the field of view must be from 5 to 150 degrees, not {degrees:g}")
    return 0.5 / float(np.tan(np.radians(degrees) / 2))


def read_source(
    path: str | Path,
    reading: Reading | None = None,
    fov: float | None = None,
    segmenter: str | Path = HUB_DEFAULTS["labels"],
    depth_net: str | Path | None = HUB_DEFAULTS["depth"],
) -> Source:
    path, reading, notes = Path(path), reading or Reading(), list[str]()
    fx = None if fov is None else fov_to_fx(fov)
    if holds_arrays(path):
        if fov is not None:
            raise InputError(f"{path.name} is a scene, which has its own field of view")
        return Source.of_scene(load_scene(path))
    picture = read_picture(path)
    image, exif_fov = picture.image, _exif_fov(picture)
    photo = is_photo(image, reading)
    if max(image.size) > MAX_SIDE:
        if not photo:
            raise InputError(
                f"{path.name} is {image.width}x{image.height}; a map's limit is {MAX_SIDE} a side"
            )
        image.thumbnail((MAX_SIDE, MAX_SIDE))
        notes.append(f"the photo was reduced to {image.width}x{image.height}")
    if fx is None and exif_fov:
        fx = fov_to_fx(exif_fov)
        notes.append(f"EXIF gives a field of view of {exif_fov:.0f}°")
    pixels = np.array(image.convert("RGB")) if photo else None
    try:
        if pixels is None:
            layout, disparity = read_label_map(image, picture.lossy, reading, notes), None
        else:
            # Seconds to import, and a label map has no need of it.
            from viewshift.inputs.perceiving import perceive

            layout, disparity = perceive(pixels, segmenter, depth_net)
    except InputError as error:
        raise InputError(f"{path.name} {'was read as a photo, but: ' * photo}{error}") from error
    lens = centred_lens(image.height, image.width, fx) if fx else estimate_lens(layout)
    notes += ["it was read as a photo"] * photo
    return Source(layout, lens, disparity, notes, pixels, lens_is_estimated=not fx)


def read_photo(path: str | Path) -> np.ndarray:
    """RGB, upright, and within the largest size."""
    image = read_picture(Path(path)).image.convert("RGB")
    image.thumbnail((MAX_SIDE, MAX_SIDE))
    return np.array(image)


def photo_fov(path: Path) -> float | None:
    return _exif_fov(read_picture(path))


def _exif_fov(picture: Picture) -> float | None:
    width, diagonal = picture.image.width, np.hypot(*picture.image.size)
    fov = 2 * np.degrees(np.arctan2(width / 2, (picture.focal or 0) * diagonal))
    return float(fov) if MIN_FOV <= fov <= MAX_FOV else None
