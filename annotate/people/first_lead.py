"""The one-time link that creates an installation's first account."""

from django.db import transaction
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.text import slugify

from annotate.errors import DomainError
from annotate.models import Project, User
from annotate.people.services import add_member, create_account
from annotate.projects.services import create_project


def token() -> str | None:
    """None as soon as there is an account. Accounts are never deleted, so the link works once."""
    if User.objects.exists():
        return None
    return salted_hmac("rashomon.first-lead", "", algorithm="sha256").hexdigest()[:32]


def accepts(given: str) -> bool:
    expected = token()
    return expected is not None and constant_time_compare(given, expected)


@transaction.atomic
def create_first_lead(username: str, password: str, project_name: str = "") -> User:
    """The account leads the projects that were imported before it, or else a new one."""
    if User.objects.exists():
        raise DomainError("This link has been used. Log in instead.")
    user = create_account(username, password)
    user.can_create_projects = True
    user.save()
    if project_name:
        create_project(slugify(project_name)[:50].strip("-_") or "study", name=project_name, creator=user)
    for project in Project.objects.all():
        add_member(project, user, "lead")
    return user
