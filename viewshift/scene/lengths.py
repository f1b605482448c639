"""Lengths as people type them."""

import re
from typing import NamedTuple

NUMBER = r"[-+]?(?:\d+[.,]\d+|\d+\.?|\.\d+)(?:e[-+]?\d+)?"
OPPOSITES = {"left": "right", "back": "forward", "down": "up"}
_METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048}
_LENGTH = re.compile(rf"({NUMBER})\s*({'|'.join(_METRES)}|°|deg|degrees|)", re.IGNORECASE)


class Amount(NamedTuple):
    value: float
    in_metres: bool = False


def read_amount(text: str) -> Amount | None:
    """A number, which may have a unit of length or a degree sign."""
    if not (match := _LENGTH.fullmatch(text.replace("\N{MINUS SIGN}", "-").strip())):
        return None
    unit = match[2].lower()
    return Amount(float(match[1].replace(",", ".")) * _METRES.get(unit, 1), unit in _METRES)
