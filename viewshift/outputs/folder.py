"""A command's output folder, in which no one else's file is ever touched."""

from collections.abc import Iterable
from pathlib import Path

from viewshift.core.errors import InputError
from viewshift.core.io.digest import digest

MAP_FOLDERS = ("labels", "colours", "instances", "depth", "invented", "images")
CAMERAS, PREVIEW = "cameras.json", "preview.mp4"
CONTROLS = "control"
GLB, PLANS = "scene.glb", ("plan.png", "plan.svg")
RECORD, UNFINISHED = ".viewshift-files", ".viewshift-unfinished"


class OutputFolder:
    """Keeps a record of the content it wrote, so a file that was edited since is not its own."""

    def __init__(self, folder: Path, planned: Iterable[str], inputs: Iterable[Path] = ()) -> None:
        """`planned` names the files that may be written."""
        if folder.is_file():
            raise InputError(f"{folder} is a file; --out names a folder to write")
        self.folder, record = folder, folder / RECORD
        lines = {*record.read_text(errors="replace").splitlines()} if record.is_file() else set()
        wanted = {folder / name for name in planned}
        # A path replaces the whole of an earlier path, however long that was.
        earlier = [p for name in MAP_FOLDERS for p in (folder / name).glob("[0-9]*.png")]
        earlier += [*(folder / CONTROLS).rglob("*.*"), *(folder / name for name in (GLB, *PLANS))]
        present = [p for p in (*wanted, *earlier * (folder / CAMERAS in wanted)) if p.exists()]
        kept = {path.resolve() for path in inputs}
        self.own = {
            path
            for path in present
            if path.is_file()
            and path.resolve() not in kept
            and self._line(path, path.read_bytes()) in lines
        }
        self.others = [
            line for line in sorted(lines) if folder / line.partition(" ")[2] not in self.own
        ]
        if foreign := sorted(wanted.intersection(present) - self.own):
            raise InputError(
                f"{foreign[0]} is in the way: it is the input, or viewshift did not write it, "
                "or it has been changed since. Choose another --out; nothing was written"
            )

    def _line(self, path: Path, data: bytes) -> str:
        return f"{digest(data)} {path.relative_to(self.folder).as_posix()}"

    def start(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        for path in self.own:
            path.unlink()
        for emptied in sorted(
            {path.parent for path in self.own} | {self.folder / CONTROLS}, reverse=True
        ):
            if (
                emptied != self.folder
                and emptied.is_dir()
                and not emptied.is_symlink()
                and not any(emptied.iterdir())
            ):
                emptied.rmdir()
        (self.folder / RECORD).write_text("".join(f"{line}\n" for line in self.others))

    def write(self, name: str, data: bytes) -> None:
        with (self.folder / RECORD).open("a") as record:
            record.write(self._line(self.folder / name, data) + "\n")
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / UNFINISHED).write_bytes(data)
        (self.folder / UNFINISHED).replace(self.folder / name)


def write_files(output: OutputFolder, files: dict[str, bytes]) -> None:
    output.start()
    for name, data in files.items():
        output.write(name, data)
