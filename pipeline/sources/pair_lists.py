"""Flash3D's and pixelSplat's public lists of test pairs. Both count rows of the camera files."""

import json
import re
from collections import defaultdict
from pathlib import Path

from viewshift.core.errors import InputError
from viewshift.core.io.text import read_text

PairList = dict[str, list[tuple[int, int]]]
"""Each clip's (source row, target row); empty for a clip that the list leaves null."""


def read_pair_list(path: Path) -> PairList:
    text = read_text(path)
    listed = _pixelsplat(text, path) if text.lstrip().startswith("{") else _flash3d(text, path)
    if not any(listed.values()):
        raise InputError(f"{path.name} lists no pairs")
    return {clip: sorted({*pairs}) for clip, pairs in listed.items()}


def _pixelsplat(text: str, path: Path) -> PairList:
    """The list gives two context views; our one source is the nearer to each target."""

    def pairs(views: dict[str, list[int]]) -> list[tuple[int, int]]:
        context, targets = [*map(int, views["context"])], [*map(int, views["target"])]
        return [(min(context, key=lambda row: abs(row - target)), target) for target in targets]

    try:
        return {clip: pairs(views) if views else [] for clip, views in json.loads(text).items()}
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        form = '{clip: {"context": [rows], "target": [rows]} or null}'
        raise InputError(f"{path.name} is not JSON of the form {form}") from error


def _flash3d(text: str, path: Path) -> PairList:
    listed: PairList = defaultdict(list)
    for number, line in enumerate(text.splitlines(), start=1):
        cells = re.findall(r'[^\s,;"]+', line.partition("#")[0])
        rows = [int(cell) for cell in cells[1:] if re.fullmatch(r"[0-9]{1,9}", cell)]
        if len(rows) == len(cells) - 1 >= 2:
            listed[cells[0]] += [(rows[0], target) for target in rows[1:]]
        elif cells and (listed or len(rows) >= 2):
            raise InputError(f"{path.name} line {number}: write a clip, a source row, target rows")
    return listed
