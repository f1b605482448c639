"""Why a video did not come, from yt-dlp's message, and the lists that remember it."""

import re
from functools import cache
from pathlib import Path

from viewshift.core.io.text import read_text

VANISHED, BLOCKED, RESTRICTED = "vanished", "blocked", "restricted"
HELD_OFF, FAILED = "held off", "failed"
SETTLED = (VANISHED, BLOCKED, RESTRICTED)
"""These are about the video, so asking again changes nothing."""

# The first match counts, as YouTube starts nearly all of them with "Video unavailable".
_WORDINGS = {
    HELD_OFF: r"not a bot|captcha|try again later|rate-limited|HTTP Error 429"
    r"|IP is likely being blocked|content isn.t available|not available on this app",
    BLOCKED: r"your country|this country|your location|geo.?restrict|blocked it|HTTP Error 451"
    r"|video is not available\.?$",
    RESTRICTED: r"confirm your age|age-restricted|inappropriate for some|members.only"
    r"|channel.s members|Premium members|requires payment",
    VANISHED: r"private video|video is private|been (removed|deleted|terminated)|was removed"
    r"|no longer available|video (is )?unavailable\.?$|video isn.t available anymore"
    r"|\[generic\].* webpage: HTTP Error (404|410)",
}
_LISTS = {outcome: f"_{outcome}.tsv" for outcome in (*SETTLED, FAILED)}


@cache
def outcome_of(message: str) -> str:
    found = (name for name, words in _WORDINGS.items() if re.search(words, message, re.IGNORECASE))
    return next(found, FAILED)


def read_refusals(folder: Path) -> dict[str, str]:
    """Each video's last message. Failures are in the order in which they were tried."""
    paths = (folder / name for name in _LISTS.values())
    lines = (line for path in paths if path.exists() for line in read_text(path).splitlines())
    return {name: message for name, _, message in (line.partition("\t") for line in lines) if name}


def write_refusals(folder: Path, messages: dict[str, str]) -> None:
    lists = dict.fromkeys(_LISTS.values(), "")
    for name, message in messages.items():
        lists[_LISTS.get(outcome_of(message), _LISTS[FAILED])] += f"{name}\t{message}\n"
    for name, text in lists.items():
        if text:
            (unfinished := folder / f".{name}").write_text(text, encoding="utf-8")
            unfinished.replace(folder / name)
        else:
            (folder / name).unlink(missing_ok=True)
