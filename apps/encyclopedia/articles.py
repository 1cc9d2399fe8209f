"""What staff write in an entry, and the rules for it."""

from dataclasses import dataclass

from apps.core.errors import Invalid
from apps.core.normalize import question_hash
from apps.core.text import clean, clean_question
from apps.encyclopedia.topics import LONGEST_DOMAIN, fold_domain

LONGEST_TEXT = 32_000


@dataclass(frozen=True)
class Article:
    question: str
    answer: str
    domain: str = ""
    # Where a reader can check the answer: titles or addresses.
    references: tuple[str, ...] = ()

    @property
    def topic(self) -> tuple[str, str]:
        return self.domain, question_hash(self.question)


def checked(article: Article) -> Article:
    """Tidy the article, or raise `Invalid` naming the field at fault."""
    question = clean_question(article.question, limit=LONGEST_TEXT)
    answer = clean_question(article.answer, limit=LONGEST_TEXT, field="answer")
    domain = fold_domain(clean(article.domain))
    references = tuple(filter(None, (_one_line(clean(each)) for each in article.references)))
    _check_length("domain", domain, LONGEST_DOMAIN)
    _check_length("references", "".join(references), LONGEST_TEXT)
    return Article(_one_line(question), "\n".join(answer.splitlines()), domain, references)


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _check_length(field: str, text: str, limit: int) -> None:
    if len(text) > limit:
        message = f"The limit for the {field} is {limit:,} characters, not {len(text):,}."
        raise Invalid(message, code="too_long", field=field)
