"""Flash3D's and pixelSplat's public lists of test pairs. Both count rows of the camera files."""

import re
from collections import defaultdict
from pathlib import Path

from viewshift.core.errors import InputError
from viewshift.core.io.text import printable, read_json, read_text

MAX_ROW = 10**9
PairList = dict[str, list[tuple[int, int]]]
"""Each clip's (source row, target row); empty for a clip that the list leaves null."""


def read_pair_list(path: Path) -> PairList:
    text = read_text(path)
    listed = _pixelsplat(path) if text.lstrip().startswith("{") else _flash3d(text, path)
    if not any(listed.values()):
        raise InputError(f"{path.name} lists no pairs")
    return {clip: sorted({*pairs}) for clip, pairs in listed.items()}


def moving_pairs(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """pixelSplat draws some targets on a context view itself, where copying would be perfect."""
    return [(source, target) for source, target in pairs if source != target]


def _pixelsplat(path: Path) -> PairList:
    """The list gives two context views; our one source is the nearer to each target."""
    listed: PairList = {}
    for key, views in read_json(path).items():
        match printable(key), views:
            case clip, None:
                listed[clip] = []
            case clip, {"context": [_, *_] as context, "target": [*targets]} if all(
                type(row) in (int, float) and 0 <= row < MAX_ROW and row % 1 == 0
                for row in context + targets
            ):
                nearer = [min(context, key=lambda row: abs(row - target)) for target in targets]
                listed[clip] = [*zip(map(int, nearer), map(int, targets), strict=True)]
            case clip, _:
                form = '{"context": [rows], "target": [rows]} with whole rows from 0, or null'
                raise InputError(f"{path.name}, clip {clip}: write {form}")
    return listed


def _flash3d(text: str, path: Path) -> PairList:
    listed: PairList = defaultdict(list)
    for number, line in enumerate(text.splitlines(), start=1):
        cells = re.findall(r'[^\s,;"]+', line.partition("#")[0])
        rows = [int(cell) for cell in cells[1:] if re.fullmatch(r"[0-9]{1,9}", cell)]
        if len(rows) == len(cells) - 1 >= 2:
            listed[cells[0]] += [(rows[0], target) for target in rows[1:]]
        elif cells and (listed or len(rows) >= 2 or "".join(cells[1:2]).isdecimal()):
            raise InputError(f"{path.name} line {number}: write a clip, a source row, target rows")
    return listed
