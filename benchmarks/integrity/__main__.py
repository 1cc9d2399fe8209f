"""How often supported answers reach the draft gate, and how often ones with a swapped fact do.

Besides rated answers, it builds some from XQuAD's questions, gold spans and paragraphs. The
thresholds were tuned on every other article; the default is to report on the rest.
"""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks import harness
from benchmarks.integrity import rated

LEAST_SUPPORTED = 0.70
MOST_SWAPPED = 0.05

_SENTENCE_END = re.compile(r"(?<=[a-z0-9)\"]{2}[.!?])\s+(?=[A-Z])")
_ASKING = re.compile(
    r"\b(?:how (?:many|much|long|old)|(?:what|which) (?:year|(?:type|kind) of)"
    r"|what|which|whom?|whose|when|where|why|how)\b(?: (?:did|does|do)\b)?"
)


@dataclass(frozen=True)
class Case:
    question: str
    fact: str
    sentence: str
    paragraph: str


def quoted(case: Case, fact: str) -> str:
    return case.sentence.replace(case.fact, fact, 1)


def trimmed(case: Case, fact: str) -> str:
    before, _, after = case.sentence.partition(case.fact)
    kept = " ".join(before.split(" ")[-9:]) + fact + " ".join(after.split(" ")[:7])
    return f"According to your documents, {kept}"


def reordered(case: Case, fact: str) -> str:
    first, _, rest = quoted(case, fact).rstrip(".").partition(", ")
    return f"{rest}, {first}" if rest else f"Your notes say that {first}"


def restated(case: Case, fact: str) -> str:
    """In the words of the question's author, who was asked not to copy the paragraph."""
    statement, found = _ASKING.subn(lambda _: fact, case.question, count=1)
    return statement if found else f"{case.question} {fact}"


def bare(case: Case, fact: str) -> str:
    return f"The answer is {fact}"


FORMS = (quoted, trimmed, reordered, restated, bare)


def read_cases(data: Path, split: str) -> list[Case]:
    articles = harness.read_jsonl(data / "vault/xquad-documents.jsonl")
    texts = {each["id"]: each["text"] for each in articles[split == "held-out" :: 2]}
    rows = harness.read_jsonl(data / "vault/xquad-questions.jsonl")
    return [case for row in rows for case in _located(row, texts.get(row["documents"][0], ""))]


def _located(row: dict[str, str], article: str) -> Iterator[Case]:
    """The data gives no offsets, so take the sentence with the span and most question words."""
    asked = set(row["question"].split())
    span = re.compile(rf"(?<!\w){re.escape(row['answer'])}(?!\w)")
    found = [
        Case(row["question"], row["answer"], sentence, paragraph)
        for paragraph in article.split("\n\n")
        for sentence in _SENTENCE_END.split(paragraph)
        if (match := span.search(sentence)) and match.start() == sentence.find(row["answer"])
    ]
    if found:
        yield max(found, key=lambda case: len(asked & set(case.sentence.lower().split())))


def other_fact(case: Case, pool: Sequence[Case], chance: random.Random) -> str | None:
    """Another question's answer: a number for a number and a name for a name, if there is one."""
    own = case.fact.lower()
    facts = sorted(
        {c.fact for c in pool if own not in c.fact.lower() and c.fact.lower() not in own}
    )
    alike = [fact for fact in facts if _sort(fact) == _sort(case.fact)]
    return chance.choice(alike or facts) if facts else None


def _sort(fact: str) -> str:
    return "number" if re.search(r"\d", fact) else "name" if fact[0].isupper() else "phrase"


def facts_by_kind(cases: Sequence[Case]) -> list[list[tuple[Case, str]]]:
    """True facts, facts from another passage, and facts from the same passage."""
    chance = random.Random(0)
    kinds = [[(case, case.fact) for case in cases]]
    for is_same in (False, True):
        pools = ([c for c in cases if (c.paragraph == case.paragraph) == is_same] for case in cases)
        swaps = ((c, other_fact(c, pool, chance)) for c, pool in zip(cases, pools, strict=True))
        kinds.append([(case, fact) for case, fact in swaps if fact])
    return kinds


def passes(form: Callable[[Case, str], str], case: Case, fact: str) -> bool:
    from django.conf import settings

    from apps.encyclopedia import integrity

    answer = f"{form(case, fact).rstrip('.')} [1]."
    evidence = {1: case.paragraph}
    found = integrity.score(
        answer=answer, evidence=evidence, is_complete=True, question=case.question
    )
    return bool(found.score >= settings.DRAFT_WRITE_GATE)


def row(name: str, shares: Sequence[float]) -> list[str]:
    targets = [shares[0] >= LEAST_SUPPORTED, *(share <= MOST_SWAPPED for share in shares[1:])]
    cells = (
        f"{s:.1%} {harness.verdict(is_met)}" for s, is_met in zip(shares, targets, strict=True)
    )
    return [name, *cells]


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("--split", choices=["held-out", "tuning"], default="held-out")
    options = parser.parse_args()
    kinds = facts_by_kind(read_cases(options.data, options.split))
    with harness.fresh_install():
        rated.report(options.data, options.split)
        shares = {
            form.__name__: [sum(passes(form, *each) for each in kind) / len(kind) for kind in kinds]
            for form in FORMS
        }
    shares["all forms"] = [
        sum(column) / len(FORMS) for column in zip(*shares.values(), strict=True)
    ]
    print(f"{len(kinds[0])} questions, {options.split} articles. Share that reaches the gate:\n")
    header = ["Answer", "Supported", "Fact from another passage", "Fact from the same passage"]
    harness.print_table(header, [row(name, figures) for name, figures in shares.items()])


if __name__ == "__main__":
    main()
