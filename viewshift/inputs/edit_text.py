"""Edits as the command line spells them: `move name=painting by=40,0 view=12`."""

import re

from viewshift.core.errors import InputError
from viewshift.core.settings import validate
from viewshift.scene.edits import Edit


def parse_edit(text: str) -> Edit:
    action, *rest = re.split(r"\s+(\w+)\s*=\s*", text.strip())
    values: dict[str, object] = {"action": action.lower()}
    for key, value in zip(rest[::2], rest[1::2], strict=True):
        values[key] = (
            re.findall(r"[^\s,()]+", value) if key in ("at", "by", "box") else value.strip("\"'")
        )
    try:
        return validate(Edit, values)
    except InputError as error:
        raise InputError(f"--edit '{text}': {error}") from error
