from typing import Any

from django.core.management.base import CommandParser

from analytics.agreement.report import agreement_report
from analytics.agreement.terminal import report_text
from annotate import command
from annotate.projects.services import find_project


class Command(command.Command):
    help = "Show how far the annotators agree."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("--split", help="only this split")
        parser.add_argument("--json", action="store_true", help="print the report as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        project = find_project(options["project"])
        report = agreement_report(project, project.items.all(), options["split"])
        if options["json"]:
            self.say_json(report.as_json())
        else:
            self.say(report_text(report))
