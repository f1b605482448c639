"""Legend files: on each line a colour or an id, and the ADE20K class that it stands for."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.io.text import read_text
from viewshift.core.labels.vocabulary import class_id, named_class
from viewshift.inputs.legend_lines import Line, split_line
from viewshift.inputs.vocabularies import Colour

MAX_MEGABYTES, MAX_LINES, MAX_LINE_LENGTH = 1, 10_000, 1000
_CHANNELS = [re.compile(rf"(.*[\W_])?{name}") for name in ("r(ed)?", "g(reen)?", "b(lue)?")]


@dataclass(frozen=True)
class Legend:
    """Lines that give both an id and a colour fill both tables."""

    colours: dict[Colour, int] = field(default_factory=dict)
    ids: dict[int, int] = field(default_factory=dict)


@dataclass(frozen=True)
class _Columns:
    """Where the entries of one file keep each thing."""

    coloured: bool
    channels: list[int]
    """Which cells are red, green and blue, if a header that fits the entries says so."""
    order: list[int]
    """Else, where they are among a line's run of numbers."""
    name: int
    """Which of a line's runs of words is the class."""


def read_legend(path: Path) -> Legend:
    """Lines such as `#ff0000 sofa`, `255,0,0,sofa` or `7 = table`, under any titles or header."""
    texts = read_text(path, MAX_MEGABYTES).splitlines()
    if len(texts) > MAX_LINES or max(map(len, texts), default=0) > MAX_LINE_LENGTH:
        raise InputError(
            f"{path.name} is over a legend's limit of {MAX_LINES} lines "
            f"of {MAX_LINE_LENGTH} characters"
        )
    lines = {at: line for at, line in enumerate(map(split_line, texts), start=1) if line.cells}
    content = {at: line for at, line in lines.items() if not line.is_comment}
    coloured = any(line.has_colour for line in content.values())
    first = next((at for at, line in content.items() if _is_entry(line, coloured)), None)
    if first is None:
        raise InputError(f"{path.name} has no lines such as `#ff0000 sofa` or `7 table`")
    entries = {at: line for at, line in content.items() if at >= first}
    titles = [line for at, line in lines.items() if at < first]
    columns, legend = _find_columns(titles, list(entries.values()), coloured), Legend()
    for at, line in entries.items():
        try:
            _add_entry(legend, line, columns)
        except InputError as error:
            raise InputError(f"{path.name} line {at}: {error} (`{line.text[:80]}`)") from error
    return legend


def _is_entry(line: Line, coloured: bool) -> bool:
    """Rather than a title. Half of an entry is enough, so that a slip in the rest is an error."""
    # A name and its key run into one cell when the key is mistyped, as in `ff00zz sofa`.
    halves = (*line.text.split(maxsplit=1), *line.text.rsplit(maxsplit=1))
    keyed = re.search(r"\d", line.text) and any(named_class(half) for half in halves)
    if line.has_colour or keyed or (line.names_a_class and len(line.words) < 3):
        return True
    small = [at for at, value in line.numbers.items() if 0 <= value < 256]
    if coloured:
        return len(small) > 1
    return 0 in line.numbers or len(line.cells) - 1 in small


def _find_columns(titles: list[Line], entries: list[Line], coloured: bool) -> _Columns:
    headers = [_column_names(title) for title in titles] or [[]]
    header = next((names for names in headers if _channels_in(names)), headers[-1])
    if channels := _channels_in(header):
        order = np.argsort(np.argsort(channels))
    else:
        says_bgr = any("bgr" in title.text.lower() for title in titles)
        order = np.array([2, 1, 0] if says_bgr else [0, 1, 2])
    fits = any(len(line.cells) == len(header) for line in entries)
    order += _leads_with_id(entries)
    return _Columns(coloured, channels * fits, order.tolist(), _name_column(header, entries))


def _column_names(title: Line) -> list[str]:
    names = [cell.lower() for cell in title.cells if cell != "#"]
    return names[0].split() if len(names) == 1 else names


def _channels_in(header: list[str]) -> list[int]:
    found = [at for name in _CHANNELS for at, cell in enumerate(header) if name.fullmatch(cell)]
    return found if len(found) == 3 else []


def _name_column(header: list[str], entries: list[Line]) -> int:
    """The one with most class names: another may hold remarks, or the user's own names."""
    words = (place for line in entries for place in enumerate(line.words))
    counts = np.bincount([at for at, word in words if named_class(word) is not None], minlength=1)
    best = np.flatnonzero(counts == counts.max())
    return int(best[-1] if header and re.search("ade|class", header[-1]) else best[0])


def _leads_with_id(entries: list[Line]) -> bool:
    """Whether four numbers in a row are an id and a colour, or a colour and something else."""
    runs = [[line.numbers[at] for at in line.channel_run] for line in entries]
    if min(map(len, runs)) < 4:
        return False
    first, fourth = np.array([run[:4] for run in runs]).T[[0, 3]]
    if len(first) > 1 and (np.diff(np.sort(first)) == 1).all():
        return True
    is_alpha = (fourth == 255).all()
    named = all(line.words for line in entries)
    return bool(named and not is_alpha and first.max() < fourth.max() < 256)


def _add_entry(legend: Legend, line: Line, columns: _Columns) -> None:
    key: Any
    if columns.coloured:
        key, places = _colour(line, columns)
    elif (places := [*line.numbers][:1]) and line.numbers[places[0]].is_integer():
        key = int(line.numbers[places[0]])
    else:
        raise InputError("it has no id")
    others = {at: number for at, number in line.numbers.items() if at not in places}
    following = [f"{number:g}" for at, number in others.items() if at > max(places)]
    if not (names := line.words or following[-1:]):
        raise InputError("it names no class")
    value = class_id(names[min(columns.name, len(names) - 1)])
    table: dict[Any, int] = legend.colours if columns.coloured else legend.ids
    if table.setdefault(key, value) != value:
        raise InputError("an earlier line gives the same colour or id another class")
    if columns.coloured and line.words and min(others, default=2) < 2:
        legend.ids.setdefault(int(others[min(others)]), value)


def _colour(line: Line, columns: _Columns) -> tuple[Colour, list[int]]:
    """With the places of its cells."""
    codes, run = line.hex_colours, line.channel_run
    if len(codes) > 1:
        raise InputError("it has two colours; give each its own line")
    if codes:
        return tuple(*codes.values()), [*codes, *run]
    places = columns.channels or [run[at] for at in columns.order if at < len(run)]
    values = [line.numbers.get(at, -1) for at in places]
    if len(values) < 3 or not all(value in range(256) for value in values):
        shown = ",".join(cell for cell in line.cells if cell not in line.words) or "its key"
        raise InputError(f"{shown} is not a colour (#rrggbb, or r,g,b from 0 to 255)")
    return tuple(map(int, values)), places
