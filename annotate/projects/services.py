import json
import re

from django.db import IntegrityError, transaction

from annotate import activity, bundled
from annotate.errors import DomainError
from annotate.models import Category, Guideline, Member, Project

_SLUG = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,49}")


def check_slug(text: str, what: str) -> str:
    """Slugs become parts of addresses and folder names."""
    if not _SLUG.fullmatch(text):
        raise DomainError(f"{text!r} cannot name a {what}: use up to 50 letters, digits, - and _.")
    return text


def find_project(slug: str, *, create: bool = False, hint: str = "") -> Project:
    if project := Project.objects.filter(slug=check_slug(slug, "project")).first():
        return project
    if create:
        return create_project(slug)
    known = ", ".join(Project.objects.order_by("slug").values_list("slug", flat=True)) or "none yet"
    raise DomainError(f"There is no project {slug!r} (projects: {known}). {hint}".strip())


def create_project(slug: str, *, name: str = "", panel_size: int = 3, actor: Member | None = None) -> Project:
    """A new project comes with MP-Bench's nine categories and the default guideline."""
    check_slug(slug, "project")
    categories = json.loads((bundled.FIXTURES / "categories" / "mpbench.json").read_bytes())
    guideline = (bundled.FIXTURES / "guideline.md").read_text(encoding="utf-8")
    try:
        with transaction.atomic():
            project = Project.objects.create(slug=slug, name=name or slug, panel_size=panel_size)
            Category.objects.bulk_create(
                Category(project=project, position=n, **entry) for n, entry in enumerate(categories)
            )
            Guideline.objects.create(project=project, version=1, text=guideline)
            activity.log(project, actor, "created", "created the project")
    except IntegrityError:
        raise DomainError(f"A project {slug!r} exists already.") from None
    return project
