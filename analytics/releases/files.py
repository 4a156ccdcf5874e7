"""The files of a release, one at a time, so that memory does not grow with the traces."""

from collections import defaultdict
from collections.abc import Iterator

from analytics.releases import mpbench
from analytics.releases.contents import Contents
from annotate.importing.mpbench.tree import MANIFEST_FORMAT, MANIFEST_VERSION, is_own_log, log_path
from annotate.models import Item, Mark, Project, Submission
from traces.readers import whowhen
from traces.store import load

_ITEMS_A_QUERY = 100


def release_files(
    project: Project, version: str, base_url: str, contents: Contents
) -> Iterator[tuple[str, bytes]]:
    categories = {None: ""} | dict(project.categories.values_list("pk", "name"))
    described: list[dict[str, object]] = []
    item_ids = list(contents.submissions)
    for start in range(0, len(item_ids), _ITEMS_A_QUERY):
        items = Item.objects.select_related("trace").in_bulk(item_ids[start : start + _ITEMS_A_QUERY])
        submission_ids = [pk for item in items for pk in contents.submissions[item]]
        submissions = Submission.objects.select_related("assignment__member").in_bulk(submission_ids)
        marks = defaultdict(list)
        for mark in Mark.objects.filter(submission__in=submission_ids).order_by("position"):
            marks[mark.submission_id].append(
                mpbench.ReleasedMark(
                    mark.position, categories[mark.category_id], mark.reason, mark.ideal_action
                )
            )

        for item in (items[pk] for pk in item_ids[start : start + _ITEMS_A_QUERY]):
            trace, place = load(item.trace), (item.split, item.number)
            log_source = item.log_source or base_url + log_path(place)
            if is_own_log(log_source, place):
                yield log_path(place), mpbench.encode(whowhen.write(trace, item.is_correct))
            seats = []
            for seat, pk in enumerate(contents.submissions[item.pk], 1):
                name = f"{seat}/{item.split}/{item.number}.json"
                yield f"MP-Bench/{name}", mpbench.encode(mpbench.release_file(log_source, marks[pk]))
                yield (
                    f"annotated/{name}",
                    mpbench.encode(mpbench.annotated_file(trace, item.is_correct, marks[pk])),
                )
                seats.append(_seat(seat, submissions[pk]))
            described.append({"split": item.split, "number": item.number, "seats": seats})

    manifest = {
        "format": MANIFEST_FORMAT,
        "version": MANIFEST_VERSION,
        "release": version,
        "panel_size": project.panel_size,
        "items": described,
    }
    yield "manifest.json", mpbench.encode(manifest)


def _seat(seat: int, submission: Submission) -> dict[str, object]:
    return {
        "seat": seat,
        "annotator": submission.assignment.member.pseudonym,
        "origin": submission.origin,
        "revision": submission.revision,
        "after_send_back": submission.after_send_back,
    }
