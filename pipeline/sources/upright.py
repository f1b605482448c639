"""Posed photos, checked against their cameras' shape and turned as their EXIF asks.

COLMAP describes a photo's stored pixels, and other tools the turned ones. The shape tells which.
"""

from dataclasses import replace

from viewshift.pipeline.sources.clip import Frame
from viewshift.pipeline.sources.lenses import turned_lens, turned_pose

_TURNS = {3: 2, 4: 2, 5: 3, 6: 3, 7: 1, 8: 1}
"""By EXIF orientation. Its mirroring is left out, as no camera could follow that."""


def upright(frame: Frame) -> Frame:
    if frame.picture.packet or frame.picture.by_exif:
        return frame
    width, height, orientation = frame.picture.header()
    turns = _TURNS.get(orientation, 0)
    if turns % 2 and frame.is_sideways(width / height):
        frame = replace(frame, picture=replace(frame.picture, by_exif=True))
        width, height, turns = height, width, 0
    frame.require_shape(width, height)
    if not turns:
        return frame
    return replace(
        frame,
        intrinsics=turned_lens(frame.intrinsics, turns),
        camera_from_world=turned_pose(frame.camera_from_world, turns),
        aspect=height / width if turns % 2 else width / height,
        turns=turns,
    )
