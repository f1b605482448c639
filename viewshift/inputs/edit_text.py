"""Edits as the command line spells them: `move name=sofa right=0.5m`, `add lamp on the table`."""

import re

from viewshift.core.errors import InputError
from viewshift.scene.edits import RELATIONS, Edit
from viewshift.scene.lengths import read_amount

_RELATIONS = {key.replace("_", " "): key for key in RELATIONS} | {"beside": "next_to"}
_LINKS = re.compile(rf" (?:to the |to )?({'|'.join(_RELATIONS)}|with|to)(?: top of)? ")
_OPPOSITES = {"left": "right", "back": "forward", "down": "up"}


def parse_edit(text: str) -> Edit:
    try:
        sentence, *rest = re.split(r"\s(\w+)\s?=\s?", " ".join(text.split()))
        named = zip(map(str.lower, rest[::2]), rest[1::2], strict=True)
        pairs = [*_in_words(sentence.lower()), *(_field(k, v.strip("\"' ")) for k, v in named)]
        if len(fields := dict(pairs)) < len(pairs):
            raise InputError("it gives one thing twice")
        if fields["action"] == "turn" and len(fields.get("by", ())) == 1:
            fields["degrees"] = fields.pop("by")[0]
        return Edit(**fields)
    except InputError as error:
        raise InputError(f"--edit '{text}': {error}") from error


def _in_words(sentence: str) -> list[tuple[str, str]]:
    first, *rest = _LINKS.split(sentence)
    action, _, subject = first.partition(" ")
    pairs = [("to" if action == "add" else "name", subject)] * bool(subject)
    pairs += [
        (_RELATIONS.get(link, "to"), words)
        for link, words in zip(rest[::2], rest[1::2], strict=True)
    ]
    return [("action", action), *((key, re.sub(r"^(an?|the) ", "", words)) for key, words in pairs)]


def _field(key: str, value: str) -> tuple[str, str | list[str]]:
    if key in _OPPOSITES and (amount := read_amount(value)):
        return _OPPOSITES[key], str(-amount.value)
    return key, re.findall(r"[^\s,()]+", value) if key in ("at", "by", "box", "spot") else value
