"""The ways in which other tools number and colour classes, each as a table to ADE20K's."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from viewshift.core.labels import cityscapes
from viewshift.core.labels.tables import read_table
from viewshift.core.labels.vocabulary import CLASS_COUNT, IDS, PALETTE, UNKNOWN
from viewshift.inputs.kinds import Kind

Colour = tuple[int, ...]
BLACK, ROAD_GREY = (0, 0, 0), tuple(PALETTE[IDS["road"]].tolist())


@dataclass(frozen=True, eq=False)
class Vocabulary:
    name: str
    kind: Kind
    entries: Sequence[tuple[Any, int]]
    """Each id or colour, with its ADE20K class. Two classes may share a colour."""
    zero_based: bool = False
    is_legend: bool = False

    @property
    def keys(self) -> list:
        return [key for key, _ in self.entries]

    @property
    def classes(self) -> np.ndarray:
        return np.array([class_id for _, class_id in self.entries], np.uint8)

    @property
    def flags(self) -> str:
        if self.zero_based:
            return "--zero-based" if self.kind == "ids" else f"--kind {self.kind} --zero-based"
        return f"--kind {self.kind}"


def _ids(table: str) -> list[tuple[int, int]]:
    return [(int(row["id"]), IDS[row["class"]]) for row in read_table(table)]


def _from_zero(entries: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    return [(number - 1, class_id) for number, class_id in entries]


def _colours(colours: np.ndarray, classes: Iterable[int]) -> list[tuple[Colour, int]]:
    """Black is unknown unless it is a class. Skyscraper is left out: it has road's colour."""
    pairs = zip(map(tuple, colours.tolist()), classes, strict=False)
    entries = [pair for pair in pairs if pair != (ROAD_GREY, IDS["skyscraper"])]
    return entries + [(BLACK, UNKNOWN)] * (BLACK not in dict(entries))


def _listed_colours(table: str) -> list[tuple[Colour, int]]:
    rows = read_table(table)
    colours = np.array([list(bytes.fromhex(row["colour"])) for row in rows])
    return _colours(colours, (IDS[row["class"]] for row in rows))


_ADE = range(CLASS_COUNT)
ADE_IDS = Vocabulary("ADE20K ids", "ids", [*enumerate(_ADE)])
ID_VOCABULARIES = (
    ADE_IDS,
    Vocabulary("ADE20K ids counted from 0", "ids", _from_zero(ADE_IDS.entries), zero_based=True),
    Vocabulary("Cityscapes' label ids", "cityscapes", [*cityscapes.ADE_IDS.items()]),
    Vocabulary(
        "Cityscapes' train ids", "cityscapes-train", [*cityscapes.ADE_IDS_BY_TRAIN_ID.items()]
    ),
    Vocabulary("NYU40 ids", "nyu40", _ids("nyu40")),
    Vocabulary("NYU40 ids counted from 0", "nyu40", _from_zero(_ids("nyu40")), zero_based=True),
)

ADE_PALETTE = Vocabulary("ADE20K's colours", "colours", _colours(PALETTE, _ADE))
PALETTES = (
    ADE_PALETTE,
    Vocabulary(
        "ADE20K's colours with red and blue swapped",
        "colours-bgr",
        _colours(PALETTE[:, ::-1], _ADE),
    ),
    Vocabulary(
        "ADE20K's colours, off by one (each class has the next one's)",
        "colours-next",
        _colours(PALETTE[1:], _ADE),
    ),
    Vocabulary(
        "ADE20K's colours, off by one (each class has the previous one's)",
        "colours-previous",
        _colours(PALETTE, _ADE[1:]),
    ),
    Vocabulary("Cityscapes' colours", "cityscapes", _listed_colours("cityscapes")),
    Vocabulary(
        "the colours of ComfyUI's OneFormer node", "oneformer", _listed_colours("oneformer")
    ),
)
ADE_FULL = Vocabulary("the full ADE20K encoding", "ade-full", _ids("ade_full"))
"""Its ids are red / 10 * 256 + green. Blue is the instance."""
