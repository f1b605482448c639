"""ADE20K's 150 classes (Zhou et al., 2017), indexed by id. Id 0 is unknown."""

import csv
from difflib import get_close_matches
from pathlib import Path

import numpy as np

from viewshift.core.errors import InputError

_ROWS = list(csv.DictReader(Path(__file__).with_name("ade150.csv").read_text().splitlines()))

UNKNOWN = 0
CLASS_COUNT = len(_ROWS)
NAMES = tuple(row["name"] for row in _ROWS)
IDS = {name: class_id for class_id, name in enumerate(NAMES)}
IS_STUFF = np.array([row["stuff"] == "1" for row in _ROWS])
PALETTE = np.array([list(bytes.fromhex(row["colour"])) for row in _ROWS], dtype=np.uint8)


def class_id(name_or_id: str | int) -> int:
    text = " ".join(str(name_or_id).lower().replace("_", " ").split())
    if text.isdecimal() and len(text) < 4 and int(text) < CLASS_COUNT:
        return int(text)
    if text not in IDS:
        close = get_close_matches(text, NAMES, 3)
        hint = f"; did you mean {' or '.join(close)}?" if close else ""
        raise InputError(f"'{name_or_id}' is not an ADE20K class name or an id from 0 to 150{hint}")
    return IDS[text]
