"""Which checks the settings call for, and running them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from apps.providers import registry
from apps.providers.prices import fast_price, has_fast_price, main_price
from apps.providers.run import Run
from apps.providers.types import ChatModel, ModelError
from apps.retrieval.research.inquiry import research_model
from apps.runtime.model_checks import judging, replies, rewriting, tool_loop
from apps.runtime.model_checks.finding import Finding, Grade

Check = Callable[[Run], Finding]


@dataclass(frozen=True)
class Result:
    name: str
    finding: Finding
    run: Run

    @property
    def cost(self) -> float:
        return sum(
            (fast_price() if has_fast_price(model_id) else main_price()).of(usage)
            for model_id, usage in self.run.usage_by_model.items()
        )


def roles_by_model() -> dict[ChatModel, list[str]]:
    named = [("main", registry.main_model()), ("fast", registry.fast_model())]
    named += [("council", seat) for seat in dict.fromkeys(registry.council_models())]
    roles: dict[ChatModel, list[str]] = {}
    for role, model in [*named, ("research", research_model())]:
        if model is not None:
            roles.setdefault(model, []).append(role)
    return roles


def check_model(model: ChatModel, roles: list[str]) -> Iterator[Result]:
    """A model that fails the first and plainest call is asked nothing more."""
    for place, (name, check) in enumerate(_checks(model, roles).items()):
        run = Run()
        try:
            yield Result(name, check(run), run)
        except ModelError as error:
            yield Result(name, Finding(Grade.FAILED, [str(error)]), run)
            if place == 0:
                return


def _checks(model: ChatModel, roles: list[str]) -> dict[str, Check]:
    checks: dict[str, Check] = {"streaming": partial(replies.streaming, model)}
    if {"main", "fast"} & set(roles):
        checks["schema"] = partial(replies.schema, model)
    if "fast" in roles:
        checks |= {"judge": judging.check, "rewrite": partial(rewriting.check, model)}
    if "research" in roles:
        checks["tool loop"] = partial(tool_loop.check, model)
    if "research" in roles and registry.context_tokens(model):
        checks["context"] = partial(replies.context, model)
    return checks
