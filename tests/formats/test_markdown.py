import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.formats.markdown import holds_html, link, without_html


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("<p>Yes, <b>today</b>.</p><p>Ask&nbsp;us.</p>", "Yes, **today**.\n\nAsk\xa0us."),
        ("<P>One<P>Two", "One\n\nTwo"),
        ("<ul>\n    <li>Tea</li>\n\n    <li>Milk</li>\n</ul>", "- Tea\n- Milk"),
        ("Steps:<ol><li>Open</li><li>Pay</li></ol>Done.", "Steps:\n\n1. Open\n2. Pay\n\nDone."),
        ('See <a href="https://x.test/a b">this</a>.', "See [this](https://x.test/a%20b)."),
        ("Fish &amp; chips<br>Daily<br/><br />Free", "Fish & chips  \nDaily\n\nFree"),
        ("Open. <br> Closed.", "Open.  \nClosed."),
        ("<b>Note: </b>none", "**Note:** none"),
        ("<p>Mail a_b@x.test, 2 * 3, 5 m<sup>2</sup></p>", "Mail a_b@x.test, 2 * 3, 5 m²"),
        ("<p>Type __init__ or a < b</p>", r"Type \_\_init\_\_ or a < b"),
        ("<p>Type <your name> here</p>", "Type <your name> here"),
        ("<p>Mail <help@x.test>.</p>", "Mail <help@x.test>."),
        ("<div>Hi<script>alert(1)</script></div>", "Hi"),
        ("<p>Use <code>&lt;b&gt;</code></p>", "Use `<b>`"),
        ("**Hit** <kbd>Esc</kbd>\n\n- a\n- `<i>b</i>`", "**Hit** `Esc`\n\n- a\n- `<i>b</i>`"),
        ("<table><tr><td>A</td></tr><tr><td>1</td></tr></table>", "| A |\n| --- |\n| 1 |"),
    ],
)
def test_html_becomes_markdown(written, expected):
    assert without_html(written) == expected


@pytest.mark.parametrize(
    "text",
    [
        "If a < b and c > d, or a<b and b>c.",
        "Use the <b> tag, or <br> for a new line.",
        "Put it between <b> and </b>.",
        "Wrap it in <p>...</p> first.",
        "<p> starts a paragraph, and </p> ends it.",
        "<div> is a block.",
        "We allow <b>, <i>, <br> and <img>.",
        "Write `<b>bold</b>` or \\<i>this\\</i>.",
        "Paste:\n\n```html\n<p>Hi</p>\n\n<br>\n```",
        "Paste:\n\n    <div>Hi</div>",
        'Add <script src="https://x.test/w.js"></script> to your page.',
        "Mail <help@x.test> or see <https://x.test>. AT&T &amp; List<String>",
        "Set <name>Ada</name> in the file.",
    ],
)
def test_text_that_only_mentions_tags_stays(text):
    assert without_html(text) == text


@given(
    st.lists(
        st.sampled_from(["<p>", "</p>", "<b>", "</b>", "<br>", "<li>", "`", "\n", " ", "word", "<"])
    ).map("".join)
)
def test_no_word_is_lost_and_only_html_changes(text):
    converted = without_html(text)
    assert converted.count("word") == text.count("word")
    assert holds_html(text) or converted == text


def test_a_link_survives_any_label():
    assert link("a [b]", "https://x.test/(c)") == r"[a \[b\]](https://x.test/%28c%29)"
    assert link("One\n\nTwo", "https://x.test") == "One\n\nTwo\n\n<https://x.test>"


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        ("Now <strike>£10</strike> £5", "Now ~~£10~~ £5"),
        ("It takes 2<sup>n</sup> steps", "It takes 2^(n) steps"),
        ('Add <div id="widget"></div> to your page.', 'Add <div id="widget"></div> to your page.'),
    ],
)
def test_what_markdown_cannot_say_alike_keeps_its_meaning(written, stored):
    assert without_html(written) == stored
