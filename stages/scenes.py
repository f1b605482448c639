"""Generate the tours and the stills, unless the source is real footage."""

from functools import partial

from viewshift.core.runtime.parallel import map_jobs
from viewshift.pipeline.scenes.config import ScenesConfig
from viewshift.pipeline.scenes.tours import STILLS_PER_WORLD, write_stills, write_tour
from viewshift.pipeline.sources.config import GENERATED, DataConfig
from viewshift.workspace.common import DATA, run, section


def main() -> None:
    config, folder = section("scenes", ScenesConfig), (DATA / "scenes").absolute()
    folder.mkdir(parents=True, exist_ok=True)
    if section("data", DataConfig).source != GENERATED:
        (folder / "unused").write_text("The source is real footage.\n")
        return
    list(map_jobs(partial(write_tour, config, folder / "tours"), range(config.clips), "tours"))
    worlds = range(config.stills // STILLS_PER_WORLD)
    list(map_jobs(partial(write_stills, config, folder / "stills"), worlds, "stills"))


if __name__ == "__main__":
    run(main)
