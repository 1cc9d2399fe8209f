"""What staff write in an entry, and the rules for it."""

import unicodedata
from dataclasses import dataclass

from django.utils.text import slugify

from apps.core.text import check_length, clean, clean_question, one_line
from apps.language.normalize import question_hash

LONGEST_TEXT = 32_000
LONGEST_DOMAIN = 100
_LONGEST_SLUG = 80


@dataclass(frozen=True)
class Article:
    question: str
    answer: str
    domain: str = ""
    # Where a reader can check the answer: titles or addresses.
    references: tuple[str, ...] = ()
    # Of `CitedPassage`. None leaves an entry's as they are.
    passage_ids: tuple[int, ...] | None = None

    @property
    def topic(self) -> tuple[str, str]:
        return self.domain, question_hash(self.question)

    @property
    def slug(self) -> str:
        """Only for display: C++ and C# share one."""
        parts = (slugify(part, allow_unicode=True) for part in (self.domain, self.question))
        return ".".join(part[:_LONGEST_SLUG] for part in parts if part)


def checked(article: Article) -> Article:
    """Tidy the article, or raise `Invalid` naming the field at fault."""
    question = clean_question(article.question, limit=LONGEST_TEXT)
    answer = clean_question(article.answer, limit=LONGEST_TEXT, field="answer")
    domain = fold_domain(clean(article.domain))
    references = tuple(filter(None, (one_line(clean(each)) for each in article.references)))
    check_length("domain", domain, LONGEST_DOMAIN)
    check_length("references", "".join(references), LONGEST_TEXT)
    answer = "\n".join(answer.splitlines())
    return Article(one_line(question), answer, domain, references, article.passage_ids)


def fold_domain(domain: str | None) -> str:
    return unicodedata.normalize("NFC", one_line((domain or "").lower()))
