"""Edits as people type them: `move name=sofa right=0.5m`, `add a lamp on the table`."""

import re
from typing import Any

from viewshift.core.errors import InputError
from viewshift.scene.edits import RELATIONS, STEPS, Edit
from viewshift.scene.lengths import NUMBER, OPPOSITES, read_amount

MAX_LETTERS = 1000
_EXAMPLES = {
    "delete": "delete sofa",
    "move": "move sofa right=0.5m",
    "turn": "turn sofa by=90",
    "resize": "resize sofa scale=1.2",
    "relabel": "relabel sofa as bed",
    "replace": "replace sofa with bed",
    "add": "add armchair left of sofa",
}
_VERBS = {"remove": "delete", "rotate": "turn", "scale": "resize", "swap": "replace", "put": "add"}
_RELATIONS = {key.replace("_", " "): key for key in RELATIONS}
_RELATIONS |= {"beside": "next_to", "near": "next_to", "onto": "on", "over": "above"}
_LINKS = re.compile(rf" (?:to the |to )?({'|'.join(_RELATIONS)}|with|into|to|as)(?: top of)? ")
_WAYS, _LENGTH = "|".join((*STEPS, *OPPOSITES)), rf"{NUMBER} ?(?:m|cm|mm|ft)"
_AMOUNTS = [
    (rf" (?:by )?({_LENGTH}) (?:to the )?({_WAYS})\b(?! ?=)", r" \2=\1"),
    (rf" (?:to the )?({_WAYS}) (?:by )?({_LENGTH})\b", r" \1=\2"),
    (rf"^((?:turn|rotate) [^=]*?[a-z][^=]*?) (?:by )?({NUMBER}) ?(?:°|deg|degrees)?$", r"\1 by=\2"),
]


def parse_edit(text: str) -> Edit:
    if len(words := " ".join(text.lower().split())) > MAX_LETTERS:
        raise InputError(f"an edit has at most {MAX_LETTERS} letters")
    for pattern, named in _AMOUNTS:
        words = re.sub(pattern, named, words)
    sentence, *rest = re.split(r" (\w+) ?= ?", words)
    pairs = [*_in_words(sentence), *map(_field, rest[::2], rest[1::2])]
    if (action := pairs[0][1]) not in _EXAMPLES:
        raise InputError(f"the edit '{text}' must start with one of {', '.join(_EXAMPLES)}")
    try:
        if len(fields := dict(pairs)) < len(pairs):
            raise InputError("it gives one thing twice")
        if action == "turn" and "by" in fields:
            fields["degrees"] = " ".join(fields.pop("by"))
        return Edit(**fields)
    except InputError as error:
        raise InputError(f"the edit '{text}': {error}. For example: {_EXAMPLES[action]}") from error


def _in_words(sentence: str) -> list[tuple[str, Any]]:
    first, *rest = _LINKS.split(sentence)
    verb, _, subject = first.partition(" ")
    action = _VERBS.get(verb, verb)
    pairs = [("to" if action == "add" else "name", subject)] * bool(subject)
    pairs += zip((_RELATIONS.get(link, "to") for link in rest[::2]), rest[1::2], strict=True)
    return [("action", action), *((key, re.sub(r"^(an?|the) ", "", words)) for key, words in pairs)]


def _field(key: str, text: str) -> tuple[str, Any]:
    value = text.strip("\"' ")
    if key in OPPOSITES and (amount := read_amount(value)):
        return OPPOSITES[key], -amount.value
    is_list = key in ("at", "by", "box", "spot", "shift")
    return key, re.findall(r"[^\s,()]+", value) if is_list else value
