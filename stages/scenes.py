"""Generate the tours and the stills, unless the source is real footage."""

from functools import partial

from viewshift.core.runtime.parallel import map_jobs
from viewshift.pipeline.scenes.config import ScenesConfig
from viewshift.pipeline.scenes.tours import STILLS_PER_WORLD, write_stills, write_tour
from viewshift.pipeline.sources.config import GENERATED, DataConfig
from viewshift.workspace.common import DATA, OWN, section
from viewshift.workspace.owning import writing_into
from viewshift.workspace.running import run


def main() -> None:
    config = section("scenes", ScenesConfig)
    with writing_into(DATA / "scenes") as out:
        (tours := out / "tours").mkdir()
        (stills := out / OWN).mkdir()
        if section("data", DataConfig).source == GENERATED:
            list(map_jobs(partial(write_tour, config, tours), range(config.clips), "tours"))
            worlds = range(config.stills // STILLS_PER_WORLD)
            list(map_jobs(partial(write_stills, config, stills), worlds, "stills"))


if __name__ == "__main__":
    run(main)
