"""Each command on one layout, as a whole process, against `import torch` and 0.1.0."""

import shlex
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import typer
from tables import write_table
from timing import BENCHMARKS, RELEASED, Cost, environment, install_beside, median_run, run

RELEASED_TOO = {
    "`predict`, one view": "predict map.png --path yaw=10 --out one",
    "`predict`, 48 views": "predict map.png --path pan --out path",
    "`topview`": "topview map.png",
    "`factor`": "factor photo.png --layout map.png",
    "`--help`": "--help",
}
NEW = {
    "`predict`, one view of a scene": "predict room.scene --path yaw=10 --out seen",
    "`predict --for wan`, with a photo": "predict map.png --exemplar photo.png --path pan "
    "--for wan --out wan",
    "`lift`": "lift map.png --out lifted.scene",
    "`lift --edit`, of a scene": "lift room.scene --edit 'add chair' --out edited.scene",
    "`topview`, of a scene": "topview room.scene --out plan",
    "`example`": "example example.png",
}


def studio_seconds(folder: Path) -> float:
    """Until it serves its page."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    start, command = time.perf_counter(), ["viewshift", "studio", "--port", str(port)]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, cwd=folder, env=environment({}), stdout=quiet) as server:
        while server.poll() is None:
            with suppress(OSError), build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}"):
                took = time.perf_counter() - start
                server.terminate()
                return took
            time.sleep(0.02)
    raise SystemExit("the studio did not start")


def main(segmenter: Path | None = None, depth_net: Path | None = None) -> None:
    """With the folders of both networks, a photo is timed too."""
    commands, rows, imports = RELEASED_TOO | NEW, [], list[Cost]()
    if segmenter and depth_net:
        networks = [
            "--segmenter",
            str(segmenter.resolve()),
            "--depth-net",
            str(depth_net.resolve()),
        ]
        photo = "predict photo.png --path yaw=10 --out shot"
        commands["`predict`, one view of a photo"] = f"{photo} {shlex.join(networks)}"
    with tempfile.TemporaryDirectory() as scratch:
        small, large, old = (Path(scratch, name) for name in ("small", "large", "old"))
        run(Path(), "python", BENCHMARKS / "speed_inputs.py", scratch)
        released = install_beside(Path(scratch, "released"), RELEASED)
        old.mkdir()
        for name in ("map.png", "photo.png"):
            (old / name).symlink_to(small / name)
        for title, text in commands.items():
            words = ["viewshift", *shlex.split(text)]
            imports.append(median_run(small, "python", "-c", "import torch"))
            cold = run(small, *words, NUMBA_CACHE_DIR=tempfile.mkdtemp(dir=scratch))
            warm, big = median_run(small, *words), median_run(large, *words)
            before = median_run(old, *words, **released) if title in RELEASED_TOO else None
            costs = {"Cold": cold, "Warm": warm, "0.1.0, warm": before, "Large": big}
            ratios = {
                k: f"{c.seconds / imports[-1].seconds:.2f}" if c else "" for k, c in costs.items()
            }
            rows.append({"Command": title} | ratios | {"Its MB": round(big.megabytes)})
        unit = sorted(imports)[len(imports) // 2].seconds
        studio = {
            "Command": "`studio`, until it serves",
            "Warm": f"{studio_seconds(small) / unit:.2f}",
        }
        rows.append(dict.fromkeys(rows[0], "") | studio)
    write_table("command_speed", rows, f"In units of `import torch`, which took {unit:.2f} s.")


if __name__ == "__main__":
    typer.run(main)
