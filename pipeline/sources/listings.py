"""Find the images that a camera file names, and the truth beside them."""

import math
import re
from functools import cache
from pathlib import Path

from viewshift.core.io.images import DEPTH_SUFFIXES, FRAME_SUFFIXES, files_by_stem

TRUTH_KINDS = ("labels", "depth", "instances")


def maps_by_stem(folder: Path, kind: str) -> dict[str, Path]:
    return files_by_stem(folder, DEPTH_SUFFIXES if kind == "depth" else FRAME_SUFFIXES)


def or_resized(folder: Path) -> Path:
    """Data sets often ship only `images_4/`, a quarter the size. The largest copy stands in."""
    if next(folder.glob("[!.]*"), None):
        return folder
    pattern = re.compile(re.escape(folder.name) + r"_(\d+(?:\.\d+)?)")
    copies = {float(m[1]): p for p in folder.parent.glob("*_*") if (m := pattern.fullmatch(p.name))}
    # `images_2` and `images_0.5` are both half the size.
    return copies[min(copies, key=lambda f: abs(math.log(f + 1e-9)))] if copies else folder


class Listings:
    """It lists each folder only once."""

    def __init__(self) -> None:
        self._listed, self._folder = cache(maps_by_stem), cache(or_resized)

    def find(self, named: Path, kind: str = "images") -> Path | None:
        """Blender's exports leave out the suffix, and Windows does not mind its case."""
        named = self._folder(named.parent) / named.name
        listed = self._listed(named.parent, kind)
        return named if named.is_file() else listed.get(named.name) or listed.get(named.stem)

    def truth(self, image: Path) -> dict[str, Path]:
        """What lies beside the image's folder."""
        found = {k: self._listed(image.parent.parent / k, k).get(image.stem) for k in TRUTH_KINDS}
        return {kind: path for kind, path in found.items() if path}
