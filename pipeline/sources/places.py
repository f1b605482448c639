"""Which place a clip without a video's address shows, from its own path alone.

No other clip has a say, so adding one can move none to another split.
"""

import re
from pathlib import PurePosixPath

_ID_IN_BRACKETS = re.compile(r".*\[([\w-]+)\]")
"""How yt-dlp names a file by default."""
_DERIVED = re.compile(r"(?:^|(?<=/)|[-_])(?:dense|undistorted|distorted)(?:/\d+)?$", re.IGNORECASE)
_PART_OF_A_PLACE = re.compile(
    r"images?(_[\d.]+)?|frames|rgb|colou?r|input|output|video|sparse|colmap|nerfstudio"
    r"|gaussian_splat|dslr|iphone",
    re.IGNORECASE,
)


def known_as(video_stem: str) -> str:
    return known[1] if (known := _ID_IN_BRACKETS.fullmatch(video_stem)) else video_stem


def original_scan(folder: str) -> str:
    """`room`, for `room/dense/0` and `room_undistorted`: COLMAP writes those from it."""
    return _DERIVED.sub("", folder).rstrip("/")


def place_name(path: str, source_name: str) -> str:
    """The last name in the path that is not that of a tool, a device or a kind of file."""
    parts = PurePosixPath(original_scan(path)).parts
    if parts and _PART_OF_A_PLACE.fullmatch(parts[-1]):
        return place_name("/".join(parts[:-1]), source_name)
    return known_as(parts[-1] if parts else source_name)
