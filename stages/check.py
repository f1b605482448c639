"""Check every param, so that a mistake stops the run before any long stage starts."""

from viewshift.apps.factored.config import FactoredConfig
from viewshift.apps.pictures.config import SpadeConfig
from viewshift.apps.topview.config import TopViewConfig
from viewshift.core.runtime.parallel import RunConfig
from viewshift.core.settings import Settings, validate
from viewshift.model.config import (
    BenchmarkConfig,
    EvaluateConfig,
    JudgeConfig,
    ModelConfig,
    OrderConfig,
    TrainConfig,
)
from viewshift.pipeline.annotation.config import CleanConfig, TrackConfig
from viewshift.pipeline.pairs.config import PairsConfig
from viewshift.pipeline.perception.config import NetworkConfig
from viewshift.pipeline.scenes.config import ScenesConfig
from viewshift.pipeline.sources.config import DataConfig
from viewshift.workspace.common import read_params, run
from viewshift.workspace.custom_model import custom_model_files, start_weights


class Params(Settings):
    run: RunConfig
    data: DataConfig
    scenes: ScenesConfig
    segment: NetworkConfig
    depth: NetworkConfig
    clean: CleanConfig
    track: TrackConfig
    pairs: PairsConfig
    order: OrderConfig
    model: ModelConfig
    train: TrainConfig
    judge: JudgeConfig
    evaluate: EvaluateConfig
    benchmark: BenchmarkConfig
    spade: SpadeConfig
    topview: TopViewConfig
    factored: FactoredConfig


def checked_params() -> Params:
    params = validate(Params, read_params())
    start_weights(params.train)
    custom_model_files(params.model.name)
    for row in params.benchmark.rows:
        params.benchmark.model_of(row, params.model)
    return params


if __name__ == "__main__":
    run(checked_params)
