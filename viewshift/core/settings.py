"""The base of every params section."""

from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from viewshift.core.errors import InputError

Section = TypeVar("Section", bound=BaseModel)


class Settings(BaseModel):
    """Unknown keys are errors, so a misspelt param cannot be silently ignored."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


def validate(kind: type[Section], values: Any, *where: str) -> Section:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise InputError(problems(error, *where)) from error


def problems(error: ValidationError, *where: str) -> str:
    """All in one line, each under its dotted name."""
    found = []
    for problem in error.errors():
        name = ".".join(map(str, (*where, *problem["loc"])))
        unknown = problem["type"] == "extra_forbidden"
        cause = (
            "there is no such param" if unknown else problem["msg"].removeprefix("Value error, ")
        )
        found.append(f"{name}: {cause}" if name else cause)
    return "; ".join(found)
