import re

from django.db import IntegrityError, transaction

from annotate import activity, bundled
from annotate.errors import DomainError
from annotate.models import Assignment, Category, Guideline, Member, Project, User
from annotate.projects.categories import preset_categories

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


def create_project(
    slug: str, *, name: str = "", panel_size: int = 3, preset: str = "mpbench", creator: User | None = None
) -> Project:
    """A new project comes with a preset of categories and the default guideline."""
    check_slug(slug, "project")
    categories = preset_categories(preset)
    guideline = (bundled.FIXTURES / "guideline.md").read_text(encoding="utf-8")
    try:
        with transaction.atomic():
            project = Project.objects.create(slug=slug, name=name or slug, panel_size=panel_size)
            Category.objects.bulk_create(
                Category(project=project, position=n, **entry) for n, entry in enumerate(categories)
            )
            Guideline.objects.create(project=project, version=1, text=guideline)
            lead = None
            if creator:
                lead = project.members.create(
                    user=creator, name=creator.username, pseudonym=project.new_pseudonym(), is_lead=True
                )
            activity.log(project, lead, "created", "created the project")
    except IntegrityError:
        raise DomainError(f"A project {slug!r} exists already.") from None
    return project


def has_submissions(project: Project) -> bool:
    return Assignment.objects.filter(item__project=project, seat__isnull=False, latest__isnull=False).exists()


@transaction.atomic
def change_settings(lead: Member, **settings: object) -> None:
    project = lead.project
    project.lock()
    changed = {name: value for name, value in settings.items() if getattr(project, name) != value}
    for name, value in changed.items():
        setattr(project, name, value)
    if "panel_size" in changed:
        list(project.items.select_for_update(no_key=True).order_by("pk").values("pk"))  # claims wait
        if has_submissions(project):
            raise DomainError("The panel size is fixed, because there are submissions.")
        if Assignment.objects.live().filter(item__project=project, seat__gt=project.panel_size).exists():
            raise DomainError(f"Some people hold seats above {project.panel_size}. Release those first.")
    if changed:
        project.save(update_fields=changed)
        described = ", ".join(
            f"{name.removeprefix('is_').replace('_', ' ')} to {v}" for name, v in changed.items()
        )
        activity.log(project, lead, "settings", f"set {described}")
