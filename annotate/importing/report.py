from dataclasses import dataclass, field


@dataclass(frozen=True)
class Failure:
    file: str
    error: str


@dataclass(frozen=True)
class Notice:
    file: str
    message: str


@dataclass
class Report:
    imported: int = 0
    duplicates: int = 0
    failed: list[Failure] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)

    def fail(self, file: str, error: object) -> None:
        self.failed.append(Failure(file, str(error)))

    def warn(self, file: str, *messages: str) -> None:
        self.warnings += [Notice(file, message) for message in messages]


@dataclass
class TraceReport(Report):
    steps: int = 0
    splits: dict[str, int] = field(default_factory=dict)


@dataclass
class AnnotationReport(Report):
    """`imported` and `duplicates` count annotation files."""

    marks: int = 0
    traces_added: int = 0
