"""`viewshift export`: a workspace's annotations in common formats, with a data card."""

import json
import shutil
import tempfile
from collections import Counter
from itertools import accumulate
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote

from jinja2 import Template

from viewshift.core.errors import InputError
from viewshift.core.io.digest import digest
from viewshift.core.io.folders import require_empty
from viewshift.core.labels.vocabulary import IS_STUFF, NAMES
from viewshift.core.runtime.progress import progress
from viewshift.pipeline.annotation.export import export_clip
from viewshift.pipeline.sources.entries import Entry
from viewshift.pipeline.sources.solved import NO_WORLD
from viewshift.workspace.footage import Footage, network_about, read_skipped

CARD = Path(__file__).with_name("data-card.md")
MAX_NAME_BYTES = 255 - len(".txt")
"""MOT's tools name a result file after each folder."""


def export(folder: Path, split: str | None = None) -> int:
    """The number of clips written."""
    footage = Footage.from_index()
    entries = [entry for entry in footage.with_tables("track") if split in (None, entry.split)]
    if not entries:
        raise InputError(f"no {split or 'tracked'} clips to export; run `dvc repro track` first")
    require_empty(folder)
    folder.mkdir(parents=True, exist_ok=True)
    counts = _write_clips(footage, entries, folder)
    skipped = {e.clip: e.reason for e in footage.entries() if e.status == "refused"}
    unsolved = {e.clip: e.reason for e in entries if NO_WORLD in e.worlds}
    for stage in ("segment", "depth", "clean", "track"):
        skipped |= read_skipped(stage)
    card = Template(CARD.read_text(encoding="utf-8"), autoescape=True).render(
        clips=[(_folder_name(e), e.split, len(e.rows), _cameras(e)) for e in entries],
        frames=sum(len(entry.rows) for entry in entries),
        size=footage.size,
        segmenter=network_about("segmenter")["revision"].rpartition("/")[2],
        depth_net=network_about("depth_net")["revision"].rpartition("/")[2],
        classes=[(NAMES[class_id], count) for class_id, count in counts.most_common()],
        skipped=skipped,
        unsolved=unsolved,
    )
    (folder / "README.md").write_text(card, encoding="utf-8")
    return len(entries)


def _cameras(entry: Entry) -> str:
    if entry.solved:
        return f"solved, for {sum(world != NO_WORLD for world in entry.worlds)} frames"
    return "none" if entry.form == "bare" else "given"


def _folder_name(entry: Entry) -> str:
    """A name that is too long for a disk is cut between characters, and ends in its digest."""
    letters = [quote(letter, safe="").replace(".", "%2E") for letter in entry.clip]
    if len(name := "".join(letters)) <= MAX_NAME_BYTES:
        return name
    end = f"-{digest(entry.clip)}"
    return max((s for s in accumulate(letters) if len(s + end) <= MAX_NAME_BYTES), key=len) + end


def _write_clips(footage: Footage, entries: list[Entry], folder: Path) -> Counter[int]:
    """COCO's file is written as it grows, so that memory does not. Gives each class's masks."""
    counts, images = Counter[int](), 0
    categories = [
        {"id": i, "name": name, "isthing": int(not IS_STUFF[i])}
        for i, name in enumerate(NAMES)
        if i
    ]
    with (folder / "coco.json").open("w") as coco, tempfile.TemporaryFile("w+", dir=folder) as rest:
        coco.write(f'{{"info": {{}}, "categories": {json.dumps(categories)}, "annotations": [')
        for entry in progress(entries, "exporting"):
            parts = (footage.read(entry), footage.tracked(entry), footage.views(entry))
            for image, annotations in export_clip(*parts, folder / _folder_name(entry)):
                images += 1
                _append(rest, image, images)
                for annotation in annotations:
                    counts[annotation["category_id"]] += 1
                    _append(coco, annotation | {"image_id": images}, counts.total())
        coco.write('], "images": [')
        rest.seek(0)
        shutil.copyfileobj(rest, coco)
        coco.write("]}\n")
    return counts


def _append(file: IO[str], record: dict[str, Any], number: int) -> None:
    file.write("," * (number > 1) + json.dumps({"id": number} | record, separators=(",", ":")))
