from annotate.models import Activity, Member, Project


def log(project: Project, actor: Member | None, kind: str, description: str) -> None:
    """Append to the project's log. With no actor, the act was the operator's, from a shell."""
    Activity.objects.create(project=project, actor=actor, kind=kind, description=description)
