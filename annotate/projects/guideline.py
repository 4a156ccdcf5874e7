from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

from django.db import transaction
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

from annotate import activity
from annotate.errors import DomainError
from annotate.models import Assignment, Category, Guideline, Member, Project

# This preset escapes HTML and refuses script links. Images would load from other hosts.
_MARKDOWN = MarkdownIt("js-default").disable("image")


@dataclass(frozen=True)
class ShownGuideline:
    version: int
    html: SafeString
    all_categories: list[Category]

    @property
    def categories(self) -> list[Category]:
        return [category for category in self.all_categories if not category.is_retired]


def current_guideline(project: Project) -> ShownGuideline:
    latest = project.guidelines.latest()
    return ShownGuideline(latest.version, to_html(latest.text), list(project.categories.all()))


@lru_cache(maxsize=64)
def to_html(text: str) -> SafeString:
    tokens = _MARKDOWN.parse(text)
    for token in tokens:
        if token.tag == "h1":  # the page has its own
            token.tag = "h2"
        token.attrs.pop("style", None)  # table alignment, which the CSP would block
    return SafeString(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


@dataclass(frozen=True)
class Changes:
    since: int
    versions: list[Guideline]
    lines: list[tuple[str, str]]  # "added" or "removed", and the line


def changes_since(project: Project, version: int) -> Changes | None:
    versions = list(project.guidelines.filter(version__gte=version).order_by("version"))
    if len(versions) < 2 or versions[0].version != version:
        return None
    old, new = versions[0].text.splitlines(), versions[-1].text.splitlines()
    lines = []
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal":
            lines += [("removed", line) for line in old[start:end] if line.strip()]
            lines += [("added", line) for line in new[new_start:new_end] if line.strip()]
    return Changes(version, versions[1:], lines)


@transaction.atomic
def publish(lead: Member, text: str, *, note: str, based_on: int) -> Guideline:
    lead.project.lock()
    latest = lead.project.guidelines.latest()
    if lead.project.guidelines.filter(version=based_on).values_list("text", flat=True).first() != latest.text:
        raise DomainError(
            f"Another lead published version {latest.version} while you wrote. "
            "Read it in another tab; publishing again replaces it with your text."
        )
    if text.strip() == latest.text.strip():
        raise DomainError("The text is unchanged.")
    activity.log(lead.project, lead, "guideline", f"published version {latest.version + 1} of the guideline")
    return Guideline.objects.create(project=lead.project, version=latest.version + 1, text=text, note=note)


def announce(project: Project, note: str) -> None:
    """Once work has begun, a change of categories is a new version too. Needs the project's lock."""
    if Assignment.objects.filter(item__project=project, member__user__isnull=False).exists():
        latest = project.guidelines.latest()
        Guideline.objects.create(project=project, version=latest.version + 1, text=latest.text, note=note)


def note_read(member: Member, version: int) -> None:
    if member.project.guidelines.filter(version=version).exists():
        Member.objects.filter(pk=member.pk, guideline_read__lt=version).update(guideline_read=version)
