"""A web page as Markdown, without what surrounds its content."""

import html
import re

from bs4 import BeautifulSoup, Tag

from apps.core.text import one_line
from apps.formats import markdown

_HEADINGS = "h1, h2, h3, h4, h5, h6"
_TITLES = f"{_HEADINGS}, summary, dt"
_NEVER_CONTENT = (
    "script, style, noscript, template, svg, nav, dialog, input, select, textarea,"
    " :not(blockquote, figure) > footer, body > aside,"
    " [role=navigation], [role=contentinfo], [role=search], [role=dialog],"
    f" :is({_TITLES}) [aria-hidden=true]"
)
_SURROUND = re.compile(
    r"((site|page|main)[-_])?(footer|nav|navbar|navigation|sidebar|breadcrumbs?|toc)|cookie[-_]banner"
)


def as_markdown(page: str) -> str:
    """`<details>` and `<dt>` come out as `<details>` on lines of their own, as in Markdown."""
    soup = BeautifulSoup(re.sub(r"\A\s*<\?xml[^>]*>", "", page), "lxml")
    content = soup.select_one("main, [role=main]") or soup.body or soup
    _drop_surround(content)
    _fold_definitions(content, soup)
    for title in content.select(f"{_HEADINGS}, summary"):
        _flatten(title)
    _drop_tail(content)
    for fold in content.select("details:has(> summary)"):
        _spell_out(fold, soup)
    return markdown.from_html(content.decode_contents())


def _drop_surround(content: Tag) -> None:
    for element in content.select(_NEVER_CONTENT):
        element.extract()
    half = len(content.get_text()) / 2
    for element in content.select("div, ul, header, aside"):
        if _is_surround(element) and len(element.get_text()) < half:
            element.extract()
    for button in content.select("button"):
        if button.css.closest(_TITLES) or button.select_one(_TITLES):
            continue
        if button.has_attr("aria-expanded") or button.get_text().strip().endswith("?"):
            button.name = "h6"  # It opens an accordion.
        else:
            button.extract()


def _is_surround(element: Tag) -> bool:
    if element.name in ("header", "aside"):
        return bool(element.select_one(_TITLES)) == (element.name == "aside")
    names = [*element.get_attribute_list("class"), *element.get_attribute_list("id")]
    return any(_SURROUND.fullmatch(name.lower()) for name in names if name)


def _fold_definitions(content: Tag, soup: BeautifulSoup) -> None:
    for term in content.select("dt"):
        fold = term.wrap(soup.new_tag("details"))
        term.name = "summary"
        while (following := fold.find_next_sibling()) and following.name == "dd":
            fold.append(following)


def _flatten(title: Tag) -> None:
    """Plain words, outside any list or table that would hide them from a Markdown parser."""
    for anchor in title.select("a[href^='#']"):
        if not re.search(r"\w", anchor.get_text()):
            anchor.extract()
    for line_break in title.select("br"):
        line_break.replace_with(" ")
    title.string = one_line(title.get_text())
    for parent in title.parents:
        if parent.name not in ("details", "body", "html", "[document]"):
            parent.name = "div"


def _drop_tail(content: Tag) -> None:
    """What follows the element that holds all the titles is no part of the last answer."""
    titles = content.select(_TITLES)
    asking = [title for title in titles if "?" in title.get_text()]
    if len(asking) < 2:
        return
    around_first = {id(parent) for parent in asking[0].parents}
    holder = next(parent for parent in titles[-1].parents if id(parent) in around_first)
    for element in (holder, *holder.parents):
        for sibling in list(element.next_siblings):
            sibling.extract()


def _spell_out(fold: Tag, soup: BeautifulSoup) -> None:
    for summary in fold.select(":scope > summary", limit=1):
        title = html.escape(summary.get_text(), quote=False)
        summary.name, summary.string = "p", f"<details><summary>{title}</summary>"
    fold.append(soup.new_tag("p", string="</details>"))
    fold.name = "div"
