"""The whole command, start-up included, for the 184 Who&When traces."""

import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.installation import Installation


def measure(installation: Installation, whowhen: Path) -> None:
    for title, has_schema in (
        ("into a new installation, schema included", False),
        ("into an existing one", True),
    ):
        seconds = []
        for _ in range(5):
            with tempfile.TemporaryDirectory() as folder, closing(Installation(Path(folder))) as fresh:
                if has_schema:
                    fresh.run("migrate")
                start = time.perf_counter()
                fresh.run("import_traces", "study", whowhen, "--create")
                seconds.append(time.perf_counter() - start)
        print(f"Who&When {title}: {statistics.median(seconds):.2f} s")
