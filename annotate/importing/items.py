"""Making an item of what a reader gave. Callers hold the project's lock."""

import zlib
from dataclasses import asdict

from django.db.models import Max, Q

from annotate.models import Item, Project, ReferenceLabel, SourceFile
from traces.files import File
from traces.models import Trace
from traces.records import Reading
from traces.store import store


def find_duplicate(project: Project, reading: Reading) -> Item | None:
    """By source as well as by content, so that a better reader never makes a second item of one file."""
    same_text = Trace.objects.filter(text_digest=reading.trace.text_digest)
    for same in (Q(source_digest=reading.source_digest), Q(trace__in=same_text)):
        # Asking for the id alone, unordered, lets each lookup use its own index.
        for pk in project.items.filter(same).values_list("pk", flat=True)[:1]:
            return Item.objects.get(pk=pk)
    return None


def next_number(project: Project, split: str) -> int:
    highest: int | None = project.items.filter(split=split).aggregate(n=Max("number"))["n"]
    return (highest or 0) + 1


def create_item(
    project: Project, file: File, reading: Reading, *, split: str, number: int, source_url: str = ""
) -> Item:
    item = Item.objects.create(
        project=project,
        trace=store(reading.trace),
        split=split,
        number=number,
        log_source=source_url if reading.builder_reads else "",
        source_url=source_url,
        source_format=reading.format,
        source_digest=reading.source_digest,
        source_root=str(file.root),
        source_path=str(file.path),
        system=reading.system,
        outcome=reading.outcome,
        is_correct=reading.is_correct,
        metadata=reading.metadata,
    )
    ReferenceLabel.objects.bulk_create(ReferenceLabel(item=item, **asdict(label)) for label in reading.labels)
    SourceFile.objects.bulk_create(
        SourceFile(item=item, name=name, deflated=zlib.compress(data, 1)) for name, data in reading.source
    )
    return item
