from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from analytics.releases.contents import left_out_sentence
from analytics.releases.copying import check_free, copy_out
from analytics.releases.cutting import check_version, cut_release, normal_base_url
from annotate import command
from annotate.errors import DomainError
from annotate.projects.services import find_project
from traces.wording import counted


class Command(command.Command):
    help = "Cut a release of the complete traces, or copy a stored one out."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("name", metavar="VERSION", help="such as v1")
        parser.add_argument("--out", metavar="PATH", type=Path, required=True, help="a new folder, or a .zip")
        parser.add_argument(
            "--base-url", metavar="URL", default="", help="where the release will be published"
        )

    def handle(self, *args: Any, name: str, out: Path, base_url: str, **options: Any) -> None:
        project = find_project(options["project"])
        if release := project.releases.filter(version=check_version(name)).first():
            if base_url and normal_base_url(base_url) != release.base_url:
                raise DomainError(f"Release {name} was cut with another base URL, and never changes.")
            self.note(f"Release {name} was cut on {release.created_at:%Y-%m-%d}; this is the stored copy.")
        else:
            check_free(out)
            release = cut_release(project, name, base_url=base_url)
        copy_out(release, out)
        self.say(f"Wrote release {name} with {counted(release.trace_count, 'trace')} to {out}.")
        self.say(left_out_sentence(release.left_out))
