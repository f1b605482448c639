"""ADE20K's 150 classes (Zhou et al., 2017), indexed by id. Id 0 is unknown."""

from difflib import get_close_matches

import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.labels.tables import read_table

_ROWS = read_table("ade150")

UNKNOWN = 0
CLASS_COUNT = len(_ROWS)
NAMES = tuple(row["name"] for row in _ROWS)
IDS = {name: class_id for class_id, name in enumerate(NAMES)}
IS_STUFF = np.array([row["stuff"] == "1" for row in _ROWS])
PALETTE = np.array([list(bytes.fromhex(row["colour"])) for row in _ROWS], dtype=np.uint8)
_IDS_BY_ANY_NAME = IDS | {
    synonym: int(row["id"]) for row in _ROWS for synonym in row["synonyms"].split(";") if synonym
}


def named_class(name: str) -> int | None:
    """The class with this name or synonym, in any case, its words joined by spaces, _ or -."""
    return _IDS_BY_ANY_NAME.get(" ".join(name.lower().replace("_", " ").replace("-", " ").split()))


def class_id(name_or_id: str | int) -> int:
    text = str(name_or_id).strip()
    if text.isdecimal() and len(text) < 4 and int(text) < CLASS_COUNT:
        return int(text)
    if (named := named_class(text)) is None:
        close = get_close_matches(text.lower(), NAMES) or get_close_matches(
            text.lower(), _IDS_BY_ANY_NAME
        )
        hint = f"; did you mean {' or '.join(close)}?" if close else ""
        raise InputError(f"'{name_or_id}' is not an ADE20K class name or an id from 0 to 150{hint}")
    return named
