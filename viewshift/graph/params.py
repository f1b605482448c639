"""All the params together, and those that a run will not heed."""

from collections.abc import Iterator, Mapping
from typing import Any

from viewshift.apps.factored.config import FactoredConfig
from viewshift.apps.pictures.config import SpadeConfig
from viewshift.apps.topview.config import TopViewConfig
from viewshift.core.runtime.config import RunConfig
from viewshift.core.settings import Settings, validate
from viewshift.model.config import (
    IGNORED,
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
from viewshift.pipeline.sources.config import GENERATED, DataConfig
from viewshift.workspace.common import read_params


class Params(Settings):
    run: RunConfig = RunConfig()
    data: DataConfig = DataConfig()
    scenes: ScenesConfig = ScenesConfig()
    segment: NetworkConfig = NetworkConfig()
    depth: NetworkConfig = NetworkConfig()
    clean: CleanConfig = CleanConfig()
    track: TrackConfig = TrackConfig()
    pairs: PairsConfig = PairsConfig()
    order: OrderConfig = OrderConfig()
    model: ModelConfig = ModelConfig()
    train: TrainConfig = TrainConfig()
    judge: JudgeConfig = JudgeConfig()
    evaluate: EvaluateConfig = EvaluateConfig()
    benchmark: BenchmarkConfig = BenchmarkConfig()
    spade: SpadeConfig = SpadeConfig()
    topview: TopViewConfig = TopViewConfig()
    factored: FactoredConfig = FactoredConfig()


def checked_params() -> Params:
    params = validate(Params, read_params())
    for row in params.benchmark.rows:
        params.benchmark.row(row, params.model, params.train)
    return params


def flattened(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Under dotted names."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        is_section = isinstance(value, Mapping) and value
        flat |= flattened(value, f"{prefix}{key}.") if is_section else {f"{prefix}{key}": value}
    return flat


def ignored_params(params: Params) -> list[str]:
    """A sentence for each param that is not at its default, and will change nothing."""
    defaults = flattened(Params().model_dump())
    given = flattened(params.model_dump())
    changed = [name for name, value in given.items() if value != defaults.get(name)]
    notes = [
        f"{name} has no effect with {cause}"
        for prefix, cause in _unheeded(params)
        for name in changed
        if _is_under(name, prefix)
    ]
    for row, changes in params.benchmark.rows.items():
        model = params.benchmark.row(row, params.model, params.train).model.name
        for key in flattened(changes):
            name = key if key.startswith("train.") else f"model.{key}"
            if any(_is_under(name, prefix) for prefix in _ignored_by(model)):
                notes.append(f"benchmark.rows.{row}.{key} has no effect on {model}")
    return notes


def _is_under(name: str, prefix: str) -> bool:
    return f"{name}.".startswith(f"{prefix}.")


def _ignored_by(model: str) -> list[str]:
    return sorted(IGNORED[model] | {"model.options"}) if model in IGNORED else []


def _unheeded(params: Params) -> Iterator[tuple[str, str]]:
    model, source = params.model.name, params.data.source
    yield from ((name, f"model.name={model}") for name in _ignored_by(model))
    if params.train.checkpoint:
        yield "train.objects_alone", "train.checkpoint set"
    if params.benchmark.seconds:
        keys = ("seeds", "one_seed", "rates", "steps", "doublings")
        yield from ((f"benchmark.{key}", "benchmark.seconds set") for key in keys)
    yield "data.carry" if source == GENERATED else "scenes", f"data.source={source}"
    for name, network in (("segment", params.segment), ("depth", params.depth)):
        if not (network.model.startswith("fit:") or (network.model, source) == ("auto", GENERATED)):
            cause = f"{name}.model={network.model}, which fits nothing"
            yield from ((f"{name}.{key}", cause) for key in ("encoder", "steps", "size", "seed"))
    for name in ("train", "spade", "topview", "factored"):
        if getattr(params, name).seconds:
            yield f"{name}.steps", f"{name}.seconds set"
