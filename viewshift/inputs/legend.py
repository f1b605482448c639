"""Legend files: one colour or id on each line, then the ADE20K class that it stands for."""

import re
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import Any

from viewshift.core.errors import InputError
from viewshift.core.io.text import read_text
from viewshift.core.labels.vocabulary import IDS, class_id

Colour = tuple[int, ...]
_HEX = re.compile(r"#[0-9a-f]{6}|(?=.*[a-f])[0-9a-f]{6}|\d{6}", re.IGNORECASE)


@dataclass(frozen=True)
class Legend:
    colours: dict[Colour, int] = field(default_factory=dict)
    ids: dict[int, int] = field(default_factory=dict)


def read_legend(path: Path) -> Legend:
    """Lines such as `#ff0000 sofa`, `255,0,0,sofa` or `7 = table`."""
    legend = Legend()
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        cells = _name_last(re.findall(r"[^\s,;:=()\"']+", line))
        # A mistyped colour before a class name is an error, not a title or a comment.
        named = len(cells) > 1 and cells[0] != "#" and " ".join(cells[1:]).lower() in IDS
        is_entry = cells and (named or _HEX.fullmatch(cells[0]) or cells[0].isdecimal())
        # Titles and headers come before the entries; comments may come anywhere.
        if not is_entry and (not cells or cells[0][0] == "#" or not (legend.colours or legend.ids)):
            continue
        try:
            _add_entry(legend, cells)
        except InputError as error:
            raise InputError(f"{path.name} line {number}: {error}") from error
    if not (legend.colours or legend.ids):
        raise InputError(f"{path.name} has no lines such as `#ff0000 sofa` or `7 table`")
    if legend.colours and legend.ids:
        raise InputError(f"{path.name} mixes colours and ids; a map holds one or the other")
    return legend


def _name_last(cells: list[str]) -> list[str]:
    words = len(list(takewhile(str.isalpha, cells)))
    name_first = " ".join(cells[:words]).lower() in IDS
    return cells[words:] + cells[:words] if name_first else cells


def _add_entry(legend: Legend, cells: list[str]) -> None:
    table: dict[Any, int]
    key: Any
    if _HEX.fullmatch(cells[0]):
        table, key, name = legend.colours, tuple(bytes.fromhex(cells[0][-6:])), cells[1:]
    elif len(cells) > 3 and all(re.fullmatch(r"\d{1,3}", c) and int(c) < 256 for c in cells[:3]):
        table, key, name = legend.colours, tuple(map(int, cells[:3])), cells[3:]
    elif re.fullmatch(r"\d{1,5}", cells[0]):
        table, key, name = legend.ids, int(cells[0]), cells[1:]
    else:
        raise InputError(f"{cells[0]} is not a colour (#rrggbb or r,g,b) or an id")
    value = class_id(" ".join(name))
    if table.setdefault(key, value) != value:
        raise InputError("an earlier line gives the same colour or id another class")
