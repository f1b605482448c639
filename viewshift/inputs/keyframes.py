"""Keyframes as people type them: `forward=1.5m yaw=10; look=sofa`."""

import re

from viewshift.core.errors import InputError
from viewshift.scene.directing.moves import MOVES
from viewshift.scene.directing.shots import AIMS, Key
from viewshift.scene.lengths import OPPOSITES, read_amount

MAX_MOVE, MAX_KEYFRAMES, MAX_LINE = 10_000, 10_000, 1000
_NAMES = "|".join((*MOVES, *OPPOSITES, *AIMS))
NAMES_A_MOVE = re.compile(rf"\b(?:{'|'.join(MOVES)})\s?[=:]|\b(?:{_NAMES})\s?=", re.IGNORECASE)
_SLIP = re.compile(rf"=|^(?:{_NAMES})\W*\d|^\w+\s?:\s?-?[\d.]+$", re.IGNORECASE)
_FILLER = " ,\"'"


def read_keyframes(lines: list[str], where: str, may_have_title: bool) -> list[Key]:
    """One a line, or several with `;` between them."""
    keys: list[Key] = []
    for number, line in enumerate(lines, start=1):
        for part in " ".join(line.partition("#")[0].split()).split(";"):
            text = part.strip(_FILLER)
            is_title = may_have_title and not keys and not _SLIP.search(text[:MAX_LINE])
            if text and not is_title:
                keys.append(_key(text, f"{where} {number}" if may_have_title else where))
            if len(keys) > MAX_KEYFRAMES:
                raise InputError(f"{where} {number}: the limit is {MAX_KEYFRAMES} keyframes")
    if not keys:
        raise InputError(
            f"{where}{' 1' * may_have_title}: there is no move, such as 'forward=1m yaw=10'"
        )
    return keys


def _key(text: str, where: str) -> Key:
    before, *terms = re.split(r"\b([a-z]+) ?[=:] ?", text[:MAX_LINE].lower())
    values = {
        name: value.strip(_FILLER) for name, value in zip(terms[::2], terms[1::2], strict=True)
    }
    aims = {name: value for name, value in values.items() if name in AIMS and value}
    amounts = {m: amount for m in MOVES if (amount := read_amount(values.get(m, "")))}
    for way, opposite in OPPOSITES.items():
        if amount := read_amount(values.get(way, "")):
            amounts[opposite] = amount._replace(value=-amount.value)
    if before or len(text) > MAX_LINE or len(aims) + len(amounts) < len(terms) // 2:
        raise InputError(
            f"{where}, '{text[:60]}': write name=number, once each, from {', '.join(MOVES)}; "
            f"or name=object, from {', '.join(AIMS)}"
        )
    if any(abs(amount.value) > MAX_MOVE for amount in amounts.values()):
        raise InputError(f"{where}, '{text[:60]}': values must be within ±{MAX_MOVE}")
    return Key(amounts, aims)
