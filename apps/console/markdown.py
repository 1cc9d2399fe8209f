from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

# With HTML off, tags come out as text and script links stay unlinked. An image would make the
# reader's browser call a host of the author's choosing.
_RENDERER = (
    MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")
)


def render_markdown(text: str) -> SafeString:
    return SafeString(_RENDERER.render(text))
