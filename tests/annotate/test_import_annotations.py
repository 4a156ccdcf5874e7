import functools
import http.server
import io
import json
import shutil
import threading
from contextlib import suppress

import pytest
from django.core.management import CommandError

from annotate.importing.mpbench.fetching import raw_address
from annotate.models import Assignment, Item, Mark, Member, Project, Submission
from tests.study import SAMPLES, seat_file, whowhen, write_json

BASE = "https://example.org/owner/repo/tree/main/Who&When"


@pytest.fixture
def logs(tmp_path):
    for name in ("Hand-Crafted/1", "Hand-Crafted/2", "Hand-Crafted/3", "Algorithm-Generated/1"):
        write_json(tmp_path / "Who&When" / f"{name}.json", whowhen(name))
    return tmp_path / "Who&When"


@pytest.fixture
def load(run, tmp_path):
    """Write these files into a tree, import it, and give the report, failures or not."""

    def load(files, *arguments):
        shutil.rmtree(tmp_path / "MP-Bench", ignore_errors=True)
        for name, content in files.items():
            write_json(tmp_path / "MP-Bench" / f"{name}.json", content)
        out = io.StringIO()
        with suppress(CommandError):
            run(
                "import_annotations",
                "study",
                tmp_path / "MP-Bench",
                "--create",
                "--json",
                *arguments,
                stdout=out,
            )
        return json.loads(out.getvalue())

    return load


def errors(report):
    return " | ".join(failure["error"] for failure in report["failed"])


def task_at(split, number):
    return Item.objects.get(split=split, number=number).trace.task


def test_seats_splits_numbers_and_log_source_are_kept(load, logs):
    source = f"{BASE}/Hand-Crafted/1.json".replace("&", "%26")
    files = {"1/manual/40": seat_file(source, 2), "3/manual/40": seat_file(source)}
    assert load(files, "--logs", logs)["imported"] == 2
    item = Item.objects.get()
    assert (str(item), item.log_source, item.trace.task) == ("manual/40", source, "Hand-Crafted/1")
    assert sorted(item.assignments.values_list("seat", "member__name", "member__user")) == [
        (1, "imported-1", None),
        (3, "imported-3", None),
    ]
    again = load(files, "--logs", logs)
    assert (again["imported"], again["duplicates"], Submission.objects.count()) == (0, 2, 2)


def test_a_tree_renumbers_traces_that_nobody_has_started(run, load, logs):
    run("import_traces", "study", logs, "--create")
    report = load(
        {
            "1/manual/1": seat_file(f"{BASE}/Hand-Crafted/2.json"),
            "1/manual/3": seat_file(f"{BASE}/Hand-Crafted/1.json"),
        }
    )
    assert [task_at("manual", n) for n in (1, 3, 4)] == ["Hand-Crafted/2", "Hand-Crafted/1", "Hand-Crafted/3"]
    assert "now manual/4" in report["warnings"][0]["message"]


def test_an_assigned_trace_keeps_its_number_and_the_clash_is_named(study, run, load, logs):
    run("import_traces", "study", logs)
    study.seat(study.a, Item.objects.get(split="manual", number=1))
    report = load(
        {
            "2/manual/1": seat_file(f"{BASE}/Hand-Crafted/2.json"),
            "2/manual/9": seat_file(f"{BASE}/Hand-Crafted/1.json"),
        }
    )
    assert "manual/1 is another trace here" in errors(report)
    assert "its log is manual/1 here" in errors(report)
    assert (report["imported"], task_at("manual", 1)) == (0, "Hand-Crafted/1")


def test_a_persons_seat_is_never_overwritten(study, run, load, logs):
    run("import_traces", "study", logs, "--source-url", BASE)
    study.submit(study.a, Item.objects.get(split="manual", number=1), [4])
    report = load({f"{seat}/manual/1": seat_file(f"{BASE}/Hand-Crafted/1.json", 1) for seat in (1, 2)})
    assert (report["imported"], errors(report)) == (1, "seat 1 of manual/1 is held by annotator-a")


@pytest.mark.parametrize("folder", ["", "Algorithm-Generated", "Algorithm-Generated/1.json"])
@pytest.mark.parametrize("imported_first", [True, False])
def test_a_log_of_the_same_name_in_another_folder_is_no_match(run, load, logs, folder, imported_first):
    shutil.rmtree(logs / "Hand-Crafted")
    if imported_first:
        run("import_traces", "study", logs / folder, "--create")
    report = load(
        {"1/manual/1": seat_file(f"{BASE}/Hand-Crafted/1.json", 1)},
        *([] if imported_first else ["--logs", logs / folder]),
    )
    assert "no log matches" in errors(report)
    assert report["failed"][0]["file"].endswith("1/manual/1.json")


def test_console_logs_are_told_apart_by_their_folders(load, tmp_path):
    for run_name in ("aa/0", "bb/0"):
        folder = shutil.copytree(SAMPLES / "console/run-7", tmp_path / "mast" / run_name)
        (folder / "prompt.txt").write_text(run_name)
    files = {
        f"1/manual/{n}": seat_file(f"https://example.org/{name}/0/console_log.txt")
        for n, name in enumerate(["bb", "aa", "cc"])
    }
    report = load(files, "--logs", tmp_path / "mast")
    assert (task_at("manual", 0), task_at("manual", 1)) == ("bb/0", "aa/0")
    assert "cc/0/console_log.txt" in errors(report)


def test_two_different_logs_that_fit_equally_are_ambiguous(load, logs, tmp_path):
    write_json(tmp_path / "copy/Who&When/Hand-Crafted/1.json", whowhen("edited"))
    report = load(
        {"1/manual/1": seat_file(f"{BASE}/Hand-Crafted/1.json")}, "--logs", logs, "--logs", tmp_path / "copy"
    )
    assert "ambiguous" in errors(report)


def test_seats_that_point_at_different_logs_are_refused(load, logs):
    report = load(
        {f"{n}/manual/1": seat_file(f"{BASE}/Hand-Crafted/{n}.json") for n in (1, 2)}, "--logs", logs
    )
    assert (report["imported"], "different logs" in errors(report)) == (0, True)


def test_the_quirks_of_real_files_are_accepted(load, logs):
    file = seat_file(f"{BASE}/Hand-Crafted/1.json", 4, 3, 2, 1)
    file["annotation"][0] |= {"step": 4, "fail_category": "reasoning-action mismatches"}
    file["annotation"][1] |= {"fail_category": ""}
    file["annotation"][2] |= {"fail_category": "Bad Luck"}
    file["annotation"][3] |= {"fail_annotation": "0"}
    report = load({"1/manual/1": file}, "--logs", logs)
    marks = Mark.objects.order_by("position").values_list(
        "position", "category__name", "category__is_retired"
    )
    assert list(marks) == [(2, "Bad Luck", True), (3, None, None), (4, "Reasoning-Action Mismatch", False)]
    assert len(report["warnings"]) == 3


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda file: file["annotation"][0].update(step="10"), "step 10 is outside the trace"),
        (
            lambda file: file["annotation"][0].update(step="1.5"),
            "annotation[0].step: expected a whole number",
        ),
        (lambda file: file["annotation"][0].update(step="2"), "marked twice"),
        (lambda file: file.pop("annotation"), "annotation: is missing"),
        (lambda file: file.pop("log_source"), "log_source: is missing"),
    ],
)
def test_a_bad_file_takes_no_seat_and_the_others_go_in(load, logs, change, cause):
    good, bad = (seat_file(f"{BASE}/Hand-Crafted/1.json", 1, 2) for _ in range(2))
    change(bad)
    assert cause in errors(load({"1/manual/1": good, "2/manual/1": bad}, "--logs", logs))
    assert list(Assignment.objects.values_list("seat", flat=True)) == [1]
    assert Member.objects.count() == 1


def test_a_corrected_file_is_a_new_revision(load, logs):
    for step in (1, 2):
        load({"1/manual/1": seat_file(f"{BASE}/Hand-Crafted/1.json", step)}, "--logs", logs)
    assert sorted(Mark.objects.values_list("submission__revision", "position")) == [(1, 1), (2, 2)]
    assert Assignment.objects.get().latest.revision == 2


def test_the_panel_grows_for_a_tree_only_before_any_work(load, logs):
    source = f"{BASE}/Hand-Crafted/1.json"
    load({"4/manual/1": seat_file(source)}, "--logs", logs)
    assert "no seat 5" in errors(load({"5/manual/1": seat_file(source)}))
    assert Project.objects.get().panel_size == 4


def test_only_fetch_downloads(load):
    requests = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *arguments):
            requests.append(self.path)

    with http.server.HTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=SAMPLES)) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            paths = ("console/run-7/console_log.txt", "whowhen.json", "absent.json")
            files = {
                f"1/manual/{n}": seat_file(f"http://127.0.0.1:{server.server_port}/{path}", 1)
                for n, path in enumerate(paths)
            }
            assert (load(files)["imported"], requests) == (0, [])
            report = load(files, "--fetch")
        finally:
            server.shutdown()
    assert (report["imported"], errors(report).endswith("absent.json: HTTP 404")) == (2, True)
    assert Item.objects.get(number=0).trace.expected_answer == "13:35"


def test_fetch_reads_no_local_file(load):
    assert "not a web address" in errors(
        load({"1/manual/1": seat_file((SAMPLES / "whowhen.json").as_uri())}, "--fetch")
    )


def test_a_github_page_becomes_the_address_of_its_bytes():
    assert (
        raw_address("https://github.com/o/r/tree/main/Who&When/a b.json")
        == "https://raw.githubusercontent.com/o/r/main/Who&When/a%20b.json"
    )


def test_a_folder_with_no_tree_makes_no_project(run, logs):
    with pytest.raises(CommandError, match="holds no MP-Bench tree"):
        run("import_annotations", "study", logs, "--create")
    assert not Project.objects.exists()


def test_a_stray_seat_does_not_grow_the_panel(load, logs):
    files = {f"{seat}/manual/1": seat_file(f"{BASE}/Hand-Crafted/1.json") for seat in (1, 2, 3, 7)}
    report = load(files | {"4/manual/9": seat_file(f"{BASE}/Hand-Crafted/absent.json")}, "--logs", logs)
    assert (report["imported"], len(report["failed"]), Project.objects.get().panel_size) == (3, 2, 3)
