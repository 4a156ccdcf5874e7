from dataclasses import dataclass
from functools import lru_cache

from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

from annotate.models import Category, Project

# This preset escapes HTML and refuses script links. Images would load from other hosts.
_MARKDOWN = MarkdownIt("js-default").disable("image")


@dataclass(frozen=True)
class ShownGuideline:
    version: int
    html: SafeString
    categories: list[Category]


def current_guideline(project: Project) -> ShownGuideline:
    latest = project.guidelines.latest()
    return ShownGuideline(
        latest.version, to_html(latest.text), list(project.categories.filter(is_retired=False))
    )


@lru_cache(maxsize=64)
def to_html(text: str) -> SafeString:
    tokens = _MARKDOWN.parse(text)
    for token in tokens:
        if token.tag == "h1":  # the page has its own
            token.tag = "h2"
        token.attrs.pop("style", None)  # table alignment, which the CSP would block
    return SafeString(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))
