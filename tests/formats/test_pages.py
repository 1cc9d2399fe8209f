import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.formats.pages.questions import read_page

MARKDOWN = """\
---
title: Help
# Is this a comment?
---
# Got questions?

Welcome.

## Contents

- [Refunds](#refunds)

## Billing

### 1. How do **refunds** work? {#refunds}

See [the terms][terms].

#### By card

```sh
# Is this a heading?
```

#### Still waiting?

Call us.

[Back to top](#contents)

### I was charged twice

<!-- check with finance -->
We refund one.

## Shop

<details>
<summary><b>When are you open?</b></summary>

- Monday
- Friday

</details>

Where are you?
--------------

In Leeds.

<details><summary>Map</summary>
By the station.
</details>

---

© Acme

[terms]: https://x.test/terms
"""

WEB = """\
<!DOCTYPE html><html><head><title>Help?</title><style>p {}</style></head><body>
<header><a href="/">Acme</a></header>
<nav><h2>Lost?</h2><a href="/">Home</a></nav>
<div class="page"><h1>FAQ</h1>
  <h2>Billing</h2>
  <ul><li><h3><button>How do refunds work?</button><a href="#refunds">¶</a></h3>
    <div hidden><p>See <a href="https://x.test">the terms</a>.</p><p># 1 rule</p>
    <h4>By card</h4><pre># Why?</pre><button>Copy</button></div></li></ul>
  <h2>Shop</h2>
  <details><summary><h3>Is &lt;b&gt; or *a* allowed?</h3></summary>
    <h2>Yes</h2><ul><li>Always</li></ul></details>
  <dl><dt>Where are you?</dt><dd>In Leeds.</dd><dd>And York.</dd><dt>Parking</dt><dd>Free.</dd></dl>
  <h2>Other</h2>
  <h3>Who are you?</h3>Acme.
</div>
<p>Subscribe now</p><div id="footer"><h3>Need help?</h3>Call.</div><footer>© Acme</footer>
</body></html>
"""


def entries(text):
    return [tuple(item.texts.values()) for item in read_page(text).items]


def test_a_markdown_page():
    refunds = (
        "See [the terms][terms].\n\n#### By card\n\n```sh\n# Is this a heading?\n```\n\n"
        "#### Still waiting?\n\nCall us.\n\n[terms]: https://x.test/terms"
    )
    assert entries(MARKDOWN) == [
        ("How do refunds work?", refunds, "Billing", "refunds"),
        ("I was charged twice", "We refund one.", "Billing"),
        ("When are you open?", "- Monday\n- Friday", "Shop"),
        ("Where are you?", "In Leeds.\n\n**Map**\n\nBy the station."),
    ]
    page = read_page(MARKDOWN)
    assert page.items[0].place == "Line 15"
    assert "“Got questions?”, the text after the last rule" in page.warnings[0]


def test_a_web_page():
    refunds = "See [the terms](https://x.test).\n\n\\# 1 rule\n\n#### By card\n\n```\n# Why?\n```"
    assert entries(WEB) == [
        ("How do refunds work?", refunds, "Billing"),
        ("Is <b> or *a* allowed?", "## Yes\n\n- Always", "Shop"),
        ("Where are you?", "In Leeds.\n\nAnd York.", "Shop"),
        ("Parking", "Free.", "Shop"),
        ("Who are you?", "Acme.", "Other"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "# How to pay?\nBy card.\n# Why?\nSo.",
        "#\xa0How\xa0to pay?\nBy card.\n# Why?\nSo.",
        "## FAQ\n\n**Q: How to pay?**\nA: By card.\n\n**Q: Why?**\n\n**A:** So.",
        "<h2>How to pay?</h2><p>By card.</p><h2>Why?</h2><p>So.</p>",
        "Help<h2>How to pay?</h2><p>By card.</p><h2>Why?</h2><p>So.</p>",
        "<h1>FAQ</h1><p><b>How to pay?</b><br>By card.</p><p><strong>Why?</strong></p>So.",
        "<html><body><p><b>How to pay?</b></p>By card.<p><b>Why?</b></p>So.",
        "<dl><div><dt>How to pay?<dd>By card.</div><div><dt>Why?<dd>So.</div></dl>",
        "# FAQ\n\n<dl>\n<dt>How to pay?</dt>\n<dd>By card.</dd>\n<dt>Why?</dt><dd>So.</dd>\n</dl>",
        "<details><summary>How to pay?</summary>By card.</details>\n"
        "<details><summary>Why?</summary>So.</details>",
    ],
)
def test_other_layouts(text):
    assert entries(text) == [("How to pay?", "By card."), ("Why?", "So.")]


def test_questions_need_no_question_mark():
    assert entries("# Help\n## How to pay\nBy card.\n## Refunds\nNone.") == [
        ("How to pay", "By card."),
        ("Refunds", "None."),
    ]


def test_a_page_that_asks_nothing_has_no_entries():
    assert entries("# Notes\n\n## Install\n\nRun it.") == []
    assert entries("## Step\nDo it.\n" * 9 + "## What next?\nRest.") == []


WORDS = st.lists(st.sampled_from(["tea", "£4.50", "a_b", "R&D", "x < y"]), min_size=1, max_size=4)
PHRASES = WORDS.map(" ".join)
GROUPS = st.lists(
    st.tuples(PHRASES, st.lists(st.tuples(PHRASES, PHRASES), min_size=1, max_size=3)),
    min_size=1,
    max_size=3,
)


@given(
    GROUPS,
    st.sampled_from(
        [
            ("# Help\n\n", "## {}\n\n", "### {}?\n\n{}\n\n"),
            ("<h1>Help</h1>", "<h2>{}</h2>", "<h3>{}?</h3><p>{}</p>"),
            ("<h1>Help</h1>", "<h2>{}</h2>", "<details><summary>{}?</summary>{}</details>"),
        ]
    ),
)
def test_any_page_gives_back_what_it_was_made_of(groups, layout):
    text, group, entry = layout
    written = html.escape if text.startswith("<") else str
    for category, pairs in groups:
        text += group.format(written(category))
        text += "".join(entry.format(*map(written, pair)) for pair in pairs)
    assert entries(text) == [(f"{q}?", a, name) for name, pairs in groups for q, a in pairs]
