"""What a visitor brings, as a source: an example, an uploaded file, or a painting."""

import base64
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Base64Bytes, Field

from viewshift.core.errors import InputError
from viewshift.core.io.images import stretch_nearest
from viewshift.core.io.png import encode_rgb
from viewshift.core.labels.vocabulary import PALETTE
from viewshift.core.settings import Settings
from viewshift.inputs.choosing import Ambiguous
from viewshift.inputs.kinds import Kind
from viewshift.inputs.label_maps import Reading, read_label_map
from viewshift.inputs.legend import Legend, read_legend
from viewshift.inputs.pictures import read_picture
from viewshift.inputs.source import read_photo
from viewshift.inputs.vocabularies import ADE_FULL, ID_VOCABULARIES, PALETTES, Vocabulary
from viewshift.scene.source import Source

VOCABULARIES = (*ID_VOCABULARIES, *PALETTES, ADE_FULL)
THUMBNAIL_WIDTH = 240


class File(Settings):
    name: str = Field(max_length=300)
    data: Base64Bytes


class Upload(Settings):
    file: File
    legend: File | None = None
    kind: Kind = "auto"
    zero_based: bool = False
    fov: float | None = None


class Undecided(InputError):
    """A map that can be read in several ways, each with a small picture of the result."""

    def __init__(self, name: str, choices: list[dict[str, Any]]) -> None:
        super().__init__(f"{name} can be read in more than one way. Which is it?")
        self.choices = choices


def describe(vocabulary: Vocabulary) -> dict[str, Any]:
    return {"name": vocabulary.name, "kind": vocabulary.kind, "zero_based": vocabulary.zero_based}


def read_upload(upload: Upload, read: Callable[[Path, Reading, float | None], Source]) -> Source:
    legend = _from_file(upload.legend, read_legend) if upload.legend else Legend()

    def as_source(path: Path) -> Source:
        try:
            return read(path, Reading(upload.kind, upload.zero_based, legend), upload.fov)
        except InputError as error:
            if not isinstance(error.__cause__, Ambiguous):
                raise
            choices = [_choice(path, one) for one in error.__cause__.candidates]
            raise Undecided(upload.file.name, choices) from error

    return _from_file(upload.file, as_source)


def read_uploaded_photo(file: File) -> np.ndarray:
    return _from_file(file, read_photo)


def _from_file(file: File, read: Callable[[Path], Any]) -> Any:
    """Errors name the file as its owner knows it."""
    suffix = "".join(letter for letter in Path(file.name).suffix[:9] if letter.isalnum())
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, f"uploaded-file.{suffix}")).write_bytes(file.data)
        try:
            return read(path)
        except InputError as error:
            error.args = (str(error).replace(str(path), path.name).replace(path.name, file.name),)
            raise


def _choice(path: Path, vocabulary: Vocabulary) -> dict[str, Any]:
    picture = read_picture(path)
    layout = read_label_map(
        picture.image, picture.lossy, Reading(vocabulary.kind, vocabulary.zero_based), []
    )
    height = int(np.clip(THUMBNAIL_WIDTH * len(layout) / layout.shape[1], 1, THUMBNAIL_WIDTH))
    small = stretch_nearest(layout, height, THUMBNAIL_WIDTH)
    areas = np.bincount(small.ravel())
    return describe(vocabulary) | {
        "picture": base64.b64encode(encode_rgb(PALETTE[small])).decode(),
        "classes": [int(one) for one in np.argsort(-areas)[:5] if areas[one]],
    }
