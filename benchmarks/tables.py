"""Each script writes its own tables, and this command pastes them into docs/results.md."""

import platform
import re
import shlex
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import typer
from joblib import cpu_count

from viewshift.core.errors import InputError
from viewshift.workspace.common import REPORTS
from viewshift.workspace.owning import writing_into

RESULTS = Path(__file__).parents[1] / "docs" / "results.md"


def write_table(name: str, rows: Sequence[Mapping[str, object]], note: str = "") -> None:
    """Prints the rows, and writes them to reports/measured/NAME.md. Their keys are the titles."""
    if not rows:
        sys.exit(f"error: {name}: the input has nothing to measure")
    titles = [*rows[0]]
    header, *body = (
        f"| {' | '.join(map(_cell, line))} |"
        for line in (titles, *([row[title] for title in titles] for row in rows))
    )
    about = f"`{_command()}` on {_hardware()}. {note}".strip()
    text = "\n".join([header, "|---" * len(titles) + "|", *body, "", about, ""])
    # First, so that a refusal to write does not lose a long measurement.
    print(text)
    try:
        with writing_into(REPORTS / "measured") as out:
            (out / f"{name}.md").write_text(text, encoding="utf-8")
    except InputError as error:
        sys.exit(f"error: {error}")


def write_measures(name: str, measures: Mapping[str, object], note: str = "") -> None:
    write_table(name, [{"Measure": key, "Result": value} for key, value in measures.items()], note)


def _cell(value: object) -> str:
    return f"{value:.3f}" if isinstance(value, float) else str(value).replace("|", r"\|")


def _command() -> str:
    script, *arguments = sys.argv
    return shlex.join(["python", f"benchmarks/{Path(script).name}", *map(_portable, arguments)])


def _portable(argument: str) -> str:
    """Tables are published, so they must not say where the data lay."""
    if argument.startswith("--") and "=" in argument:
        option, value = argument.split("=", 1)
        return f"{option}={_portable(value)}"
    if not (path := Path(argument)).is_absolute():
        return argument
    inside = path.is_relative_to(Path.cwd())
    return path.relative_to(Path.cwd()).as_posix() if inside else f".../{path.name}"


def _hardware() -> str:
    # Not at the top: it would count towards the peak memory of scaling.py's child processes.
    from torch import cuda

    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", info.read_text() if info.is_file() else "")
    cpu, cores = named[1] if named else platform.machine(), cpu_count()
    gpus = [cuda.get_device_name(number) for number in range(cuda.device_count())]
    return ", ".join([cpu, f"{cores} core{'s' * (cores != 1)}", *(gpus or ["no GPU"])])


def paste(page: str, name: str, table: str) -> str:
    start, end = f"<!-- {name} -->", f"<!-- /{name} -->"
    if page.count(start) != 1 or page.count(end) != 1 or page.find(end) < page.find(start):
        raise InputError(f"the page needs one {start}, and after it one {end}")
    return f"{page.partition(start)[0]}{start}\n\n{table.strip()}\n\n{end}{page.partition(end)[2]}"


def main(files: list[str], page: Path = RESULTS) -> None:
    """Paste each file between `<!-- NAME -->` and `<!-- /NAME -->`.

    NAME is the file's stem, unless it is given as NAME=FILE.
    """
    try:
        text = page.read_text(encoding="utf-8")
        for file in files:
            named = re.fullmatch(r"([\w-]+)=(.+)", file)
            name, path = named.groups() if named else (Path(file).stem, file)
            text = paste(text, name, Path(path).read_text(encoding="utf-8"))
        page.write_text(text, encoding="utf-8", newline="\n")
    except (InputError, OSError, UnicodeError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    typer.run(main)
