"""One line of a legend as cells: each number, each colour code, and each run of words."""

import re
from dataclasses import dataclass
from itertools import groupby

from viewshift.core.labels.vocabulary import named_class

_SEPARATOR = re.compile(r"[,;:=|\t()\[\]{}\"']|\s{2,}|\s-+>?\s|\b(?:rgba?)(?=\()", re.IGNORECASE)
_TRAILING_COMMENT = re.compile(r"(?<=\S)\s+(#\s|//).*")
_HEX = re.compile(r"(?:#|0x)([0-9a-f]{6})(?:[0-9a-f]{2})?|([0-9a-f]{6})", re.IGNORECASE)
_NUMBER = re.compile(r"-?[0-9]{1,12}(\.[0-9]*)?([eE]\+0[0-9])?")
_MISTYPED_HEX = re.compile(r"#(?=\w*[0-9]|[a-f]+$)\w{3,9}", re.IGNORECASE)


@dataclass(frozen=True)
class Line:
    text: str
    cells: list[str]

    @property
    def numbers(self) -> dict[int, float]:
        """By their place among the cells."""
        return {at: float(cell) for at, cell in enumerate(self.cells) if _NUMBER.fullmatch(cell)}

    @property
    def words(self) -> list[str]:
        return [cell for cell in self.cells if not _is_code(cell)]

    @property
    def hex_colours(self) -> dict[int, bytes]:
        """Six digits alone are a count, if the line has a colour in another form."""
        marked = any(cell[0] == "#" for cell in self.cells) or self.channel_run
        found = {at: _HEX.fullmatch(cell) for at, cell in enumerate(self.cells)}
        return {
            at: bytes.fromhex(match[1] or match[2])
            for at, match in found.items()
            if match and (match[1] or not marked)
        }

    @property
    def channel_run(self) -> list[int]:
        """The places of three or more numbers in a row, or nothing."""
        runs = groupby(range(len(self.cells)), key=self.numbers.__contains__)
        longest = max((list(run) for numeric, run in runs if numeric), key=len, default=[])
        return longest if len(longest) >= 3 else []

    @property
    def names_a_class(self) -> bool:
        return any(named_class(word) is not None for word in self.words)

    @property
    def has_colour(self) -> bool:
        """Or what was meant for one."""
        channels = [self.numbers[at] for at in self.channel_run]
        return bool(
            self.hex_colours
            or sum(value < 256 for value in channels) >= 2 + (not self.names_a_class)
            or any(_MISTYPED_HEX.fullmatch(cell) for cell in self.cells)
        )

    @property
    def is_comment(self) -> bool:
        first = self.cells[0]
        meant_as_colour = _HEX.fullmatch(first) or _MISTYPED_HEX.fullmatch(first)
        return first.startswith(("#", "//")) and not meant_as_colour


def split_line(text: str) -> Line:
    cells: list[str] = []
    for field in _SEPARATOR.split(_TRAILING_COMMENT.sub("", text)):
        for is_code, tokens in groupby(field.split(), key=_is_code):
            run = list(tokens)
            cells += run if is_code else [" ".join(run)]
    return Line(text.strip(), cells)


def _is_code(token: str) -> bool:
    return bool(token[0] == "#" or _HEX.fullmatch(token) or _NUMBER.fullmatch(token))
