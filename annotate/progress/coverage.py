"""How far a study has come. Counts of submissions tell nothing of what is in them."""

from collections import Counter

from django.db.models import Count

from annotate.models import Assignment, Project


def coverage(project: Project) -> list[int]:
    """How many of the study's traces have 0, 1, ... submissions, up to the panel size."""
    per_item = (
        Assignment.objects.counted().filter(item__project=project).values("item").annotate(n=Count("pk"))
    )
    counts = Counter(per_item.values_list("n", flat=True))
    counts[0] = project.items.in_study().count() - counts.total()
    return [counts[n] for n in range(project.panel_size + 1)]
