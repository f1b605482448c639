"""The library's messages speak of flags. The page has controls in their place."""

import re

_CHANGES = [
    (r"; --kind.* reads it as .*", "; “Read as” changes that"),
    (r" \(--[^)]*\)", ""),
    (r"pass --kind photo", "set “Read as” to a photo"),
    (r"pass --kind [\w-]+( as well)?", "say so under “Read as”"),
    (r"pass --legend FILE", "add a legend"),
    (
        r"leave out --zero-based, --kind and id legends",
        "set “Read as” to automatic, with no legend of ids",
    ),
    (r"; or name the folder of a saved model.*", ", or open a map"),
    (r"--(path|frames|amount|fps|size)\b", r"the \1"),
]


def for_the_page(message: str) -> str:
    for pattern, words in _CHANGES:
        message = re.sub(pattern, words, message)
    return message
