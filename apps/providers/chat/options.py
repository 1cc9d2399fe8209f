"""The parts of a request that it can do without, and which of them a model has refused."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from apps.providers.remote.failures import complaint
from apps.providers.types import ModelError, ModelRejected


@dataclass(frozen=True)
class Option:
    name: str
    # A pattern for what a server says when it refuses this, in lower case.
    complaint: str
    # False if the refusal depends on the request, and so says nothing of the next.
    is_lasting: bool = True
    # Some servers refuse it with a 500, or without naming it.
    is_refused_obscurely: bool = False


class Options:
    """One call's options. A body asks for each that it would use, the likeliest culprit first."""

    def __init__(self, lacking: frozenset[Option]) -> None:
        self._given_up = set(lacking)
        self._in_use: list[Option] = []

    def allow(self, option: Option) -> bool:
        if option not in self._given_up:
            self._in_use.append(option)
        return option not in self._given_up

    def first(self, choices: Iterable[Option]) -> str:
        """The name of the first that is allowed, or nothing."""
        return next((option.name for option in choices if self.allow(option)), "")

    def give_up_named(self, error: ModelError) -> bool:
        said = complaint(error.__cause__).lower()
        return self._give_up(
            option
            for option in self._in_use
            if re.search(option.complaint, said) and _may_be_refused_by(error, option)
        )

    def give_up_a_suspect(self) -> bool:
        """What would be remembered goes last, so that it is not blamed for another's fault."""
        suspects = (option for option in self._in_use if option.is_refused_obscurely)
        return self._give_up(sorted(suspects, key=lambda option: option.is_lasting))

    @property
    def lacking(self) -> frozenset[Option]:
        """Believe it only once the call has succeeded: a complaint may quote the user's text."""
        return frozenset(option for option in self._given_up if option.is_lasting)

    def _give_up(self, culprits: Iterable[Option]) -> bool:
        culprit = next(iter(culprits), None)
        if culprit is not None:
            self._given_up.add(culprit)
            self._in_use = []
        return culprit is not None


def _may_be_refused_by(error: ModelError, option: Option) -> bool:
    is_server_error = error.code == ModelError.code
    return error.code == ModelRejected.code or (is_server_error and option.is_refused_obscurely)
