"""KITTI's front views with the grids of Lu et al. (2019), or in MonoLayout's folders."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from viewshift.apps.topview import grids
from viewshift.apps.topview.grids import Extent, FrontView
from viewshift.apps.topview.places import find_places
from viewshift.core.errors import InputError
from viewshift.core.io.images import (
    files_by_stem,
    open_image,
    read_frame,
    read_ids,
    stretch_nearest,
)
from viewshift.core.labels import cityscapes

# KITTI's colour camera was calibrated on five days, and each gives its images another size.
_LENSES = {
    (1242, 375): (721.5377, 609.5593, 172.854),
    (1238, 374): (718.3351, 600.3891, 181.5122),
    (1224, 370): (707.0493, 604.0814, 180.5066),
    (1241, 376): (718.856, 607.1928, 185.2157),
    (1226, 370): (707.0912, 601.8873, 183.1104),
}
_LU_KINDS = np.array(
    [grids.OTHER, grids.ROAD, grids.SIDEWALK, grids.OTHER, grids.NOT_FREE], np.uint8
)
_MONOLAYOUT_GRIDS = re.compile(r"(road|sidewalk)_\w+")

Segment = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Sample:
    name: str
    group: str
    """Its drive or, where the source names none, its place. A group is held out together."""
    image: Path
    semantic: Path | None
    grids: dict[str, Path]
    """By kind, or Lu et al.'s one grid and its mask."""

    def read(self, segment: Segment) -> FrontView:
        image = read_frame(self.image)
        layout = _cityscapes_layout(self.semantic) if self.semantic else segment(image)
        height, width = layout.shape
        if (width, height) not in _LENSES:
            raise InputError(f"{self.name} is {width}x{height}, which is no KITTI camera's size")
        focal, cx, cy = _LENSES[width, height]
        lens = np.array([focal, focal, cx + 0.5, cy + 0.5]) / [width, height, width, height]
        if "lu" in self.grids:
            return FrontView(layout, lens, Extent(), image, self._lu_grid(), name=self.name)
        marks = {grids.KINDS[kind]: _first_channel(path) > 127 for kind, path in self.grids.items()}
        grid = np.zeros([max(map(len, marks.values()))] * 2, np.uint8)
        for kind, mark in marks.items():
            grid[stretch_nearest(mark, len(grid), len(grid))] = kind
        return FrontView(layout, lens, grids.MONOLAYOUT_EXTENT, image, grid, [*marks], self.name)

    def _lu_grid(self) -> np.ndarray:
        values, mask = read_ids(self.grids["lu"]), _first_channel(self.grids["mask"])
        if values.max() >= len(_LU_KINDS) or values.shape != mask.shape:
            raise InputError(f"{self.grids['lu'].name} is not a grid of 0 to 4, the mask's size")
        return np.where(mask > 0, _LU_KINDS[values], np.uint8(grids.UNSCORED))


def _first_channel(path: Path) -> np.ndarray:
    with open_image(path) as image:
        return np.array(image.convert("RGB"))[..., 0]


def _cityscapes_layout(path: Path) -> np.ndarray:
    if (ids := read_ids(path)).max() >= len(cityscapes.ADE_IDS):
        raise InputError(f"{path.name} holds {ids.max()}, but Cityscapes' label ids end at 33")
    return cityscapes.to_ade(ids)


def find_samples(source: Path) -> tuple[list[Sample], list[str]]:
    """The samples, and the grids that have no image."""
    found = [*(_lu(source) if (source / "KITTI_semantics_GT").is_dir() else _monolayout(source))]
    samples = [one for one in found if isinstance(one, Sample)]
    if not samples:
        raise InputError(
            f"topview.source: {source} has neither KITTI_semantics_GT/, nor MonoLayout's folders "
            "(road_dense128/ or sidewalk_256/ beside image_2/)"
        )
    return samples, [one for one in found if isinstance(one, str)]


def _lu(source: Path) -> Iterator[Sample | str]:
    images, semantics = (files_by_stem(source / "training" / n) for n in ("image_2", "semantic"))
    truths = files_by_stem(source / "KITTI_semantics_GT")
    names = {stem: stem.partition("_occ")[0] for stem in truths}
    places = find_places({name: images[name] for name in names.values() if name in images})
    for stem, name in names.items():
        paths = {"lu": truths[stem], "mask": source / "mask_64.png"}
        yield (
            Sample(name, places[name], images[name], semantics.get(name), paths)
            if name in images
            else stem
        )


def _monolayout(source: Path) -> Iterator[Sample | str]:
    folders = sorted(f for f in source.rglob("*/") if _MONOLAYOUT_GRIDS.fullmatch(f.name))
    for drive in dict.fromkeys(folder.parent for folder in folders):
        kinds = {f.name.partition("_")[0]: files_by_stem(f) for f in folders if f.parent == drive}
        images = files_by_stem(drive / "image_2") or files_by_stem(drive / "image_02" / "data")
        group, semantics = drive.relative_to(source).as_posix(), files_by_stem(drive / "semantic")
        for stem in sorted({stem for listed in kinds.values() for stem in listed}):
            name, paths = (
                f"{group}/{stem}",
                {k: own[stem] for k, own in kinds.items() if stem in own},
            )
            yield (
                Sample(name, group, images[stem], semantics.get(stem), paths)
                if stem in images
                else name
            )
