"""The text of a RealEstate10K camera file, as people and their scripts write it."""

import re
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.geometry.pinhole import Pose
from viewshift.core.io.text import read_text
from viewshift.pipeline.sources.clip import checked_pose

COLUMNS = 19
_NUMBER = re.compile(r"[-+]?\.?\d[\d.,]{0,400}([eE][-+]?\d{1,4})?", re.ASCII)


@dataclass(frozen=True)
class Row:
    where: str
    time: Decimal
    """With the digits that it was written with."""
    lens: np.ndarray
    camera_from_world: Pose


def is_row(line: str) -> bool:
    """Mostly numbers. Before the first such line, anything is a title or the video's address."""
    cells = _cells(line)
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) >= COLUMNS // 2


def read_rows(path: Path) -> list[Row]:
    """In file order."""
    rows = list[Row]()
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        if (cells := _cells(line)) and (rows or is_row(line)):
            rows.append(_row(cells, f"{path.name} line {number}"))
    if not rows:
        raise InputError(f"{path.name} has no camera rows (a time and 18 numbers)")
    return rows


def _cells(line: str) -> list[str]:
    """Commas part the cells, unless the row is complete without that: then they are decimal."""
    line = line.partition("#")[0].replace("\N{MINUS SIGN}", "-")
    cells = re.findall(r'[^\s;"]+', line)
    if len(cells) == COLUMNS and not cells[0].endswith(","):
        return [cell.replace(",", ".") for cell in cells]
    return re.findall(r'[^\s;",]+', line)


def _row(cells: list[str], where: str) -> Row:
    if len(cells) != COLUMNS:
        raise InputError(
            f"{where} has {len(cells)} values; a camera row has {COLUMNS}: a time, fx fy cx cy, "
            "0 0, and a 3x4 world-to-camera matrix"
        )
    for cell in cells:
        if not _NUMBER.fullmatch(cell) or cell.count(".") > 1:
            raise InputError(f"{where}: '{cell[:40]}' is not a number")
    values = np.array(cells[1:], dtype=float)
    return Row(where, Decimal(cells[0]), values[:4], checked_pose(values[6:].reshape(3, 4), where))
