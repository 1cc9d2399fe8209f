"""How far a text bears a claim out."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from apps.encyclopedia.integrity import exact
from apps.encyclopedia.integrity.claims import Claim, substance_of
from apps.encyclopedia.integrity.sources import CLAUSE_END, Sentence, Source
from apps.language.words import Words, read_words
from apps.providers.verifier.model import Verifier

# Chances by the verifier. A reply is mostly the question's own words, so it needs more.
_ENTAILED, _BARE_ENTAILED, _REPLY_ENTAILED = 0.8, 0.85, 0.93
_LIKELY, _DOUBTFUL, _CONTRADICTED = 0.5, 0.3, 0.9
_CLOSE_SHARE = 0.45
_ON_TOPIC_SHARE = 0.7
_LONGEST_REPLY = 5
_FEWEST_WORDS_JOINED = 3


class Support(IntEnum):
    NONE = 0
    # Largely in the source's words and not contradicted, but the verifier is not sure of it.
    CLOSE = 1
    BACKED = 2


@dataclass(frozen=True)
class Reader:
    """Checks the claims of one answer. Without a verifier it backs only quotations."""

    verifier: Verifier | None
    question: str
    # In an answer of a sentence or two, every word is to the point.
    is_brief: bool

    def support(self, claim: Claim, source: Source) -> Support:
        if source.says(claim.words):
            return Support.BACKED
        if not (self.verifier and source.sentences):
            return Support.NONE
        asked = substance_of(self._question_words)
        spliced = exact.spliced_words(claim.text, source)
        if exact.misplaces_a_fact(claim.words, source, asked):
            return Support.NONE
        if exact.splices_a_name(claim.words, source, asked):
            return Support.NONE
        if any(self.is_brief or exact.is_fact(word) for word in spliced):
            return Support.NONE
        is_reply = claim.is_bare or len(substance_of(claim.words) - asked) <= _LONGEST_REPLY
        if self.is_brief and claim.is_first and asked and is_reply:
            return self._of_reply(self.verifier, claim, source, asked)
        found = self._of_statement(self.verifier, claim, source)
        return min(found, Support.CLOSE) if spliced else found

    @property
    def _question_words(self) -> Words:
        return read_words(self.question)

    def _of_reply(
        self, verifier: Verifier, claim: Claim, source: Source, asked: set[str]
    ) -> Support:
        """It must follow from one sentence, and that must be about what was asked."""
        told = substance_of(claim.words)
        is_misfit = told <= asked or exact.dates_something_else(claim.words, self._question_words)
        if claim.is_bare and is_misfit:
            return Support.NONE
        premise = source.with_subject(source.nearest(told | asked)[0])
        if exact.has_a_stray_word(told - asked, _substance(premise), source):
            return Support.NONE
        best = max(source.weight(each, asked) for each in source.sentences)
        is_on_topic = any(source.weight(it, asked) >= _ON_TOPIC_SHARE * best for it in premise)
        text = f"{self.question} {claim.text}" if claim.is_bare else claim.text
        needed = _BARE_ENTAILED if claim.is_bare else _REPLY_ENTAILED
        if is_on_topic and verifier.infer(_joined(premise), text).entailment >= needed:
            return Support.BACKED
        return min(self._of_statement(verifier, claim, source), Support.CLOSE)

    def _of_statement(self, verifier: Verifier, claim: Claim, source: Source) -> Support:
        told = substance_of(claim.words)
        nearest = source.nearest(told)
        alone = verifier.infer(_joined(source.with_subject(nearest[0])), claim.text)
        if alone.entailment >= _ENTAILED:
            return Support.BACKED
        # Given several sentences, the verifier lets a word or two stray from one to another.
        has_more = len(told - nearest[0].substance) >= _FEWEST_WORDS_JOINED
        may_join = not self.is_brief or has_more or CLAUSE_END.search(claim.text)
        together = verifier.infer(_joined(nearest), claim.text)
        if may_join and together.entailment >= _ENTAILED:
            return Support.BACKED
        is_denied = alone.contradiction >= _CONTRADICTED and together.entailment < _DOUBTFUL
        if is_denied or together.contradiction >= _CONTRADICTED:
            return Support.NONE
        is_likely = max(alone.entailment, together.entailment) >= _LIKELY
        is_close = is_likely or len(told & _substance(nearest)) >= _CLOSE_SHARE * len(told)
        return Support.CLOSE if is_close else Support.NONE


def _joined(sentences: Sequence[Sentence]) -> str:
    return " ".join(each.text for each in sorted(sentences, key=lambda each: each.place))


def _substance(sentences: Sequence[Sentence]) -> set[str]:
    return {key for sentence in sentences for key in sentence.substance}
