"""Potato, set up for the same job on the same trace."""

import json
import os
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

COMMAND = Path(os.environ.get("POTATO", Path(__file__).parent / ".potato/bin/potato")).absolute()
STEPS = ".turn-anno-slot"


@contextmanager
def serving(trace: Path, folder: Path) -> Iterator[str]:
    record = json.loads(trace.read_bytes())
    turns = [{"speaker": turn["role"], "text": turn["content"]} for turn in record["history"]]
    folder.mkdir()
    (folder / "data.jsonl").write_text(json.dumps({"id": "1", "text": record["question"], "turns": turns}))
    categories = json.loads((Path(__file__).parent.parent / "fixtures/categories/mpbench.json").read_bytes())
    schemes: list[dict[str, object]] = [
        {"annotation_type": "radio", "name": "fails", "labels": ["yes", "no"]},
        {"annotation_type": "select", "name": "category", "labels": [entry["name"] for entry in categories]},
        {"annotation_type": "text", "name": "reason"},
        {"annotation_type": "text", "name": "ideal_action"},
    ]
    per_turn = {"turn_level": True, "turn_binding": {"field": "turns"}}
    config = {
        "annotation_task_name": "Failure attribution",
        "task_dir": ".",
        "output_annotation_dir": "out",
        "data_files": ["data.jsonl"],
        "item_properties": {"id_key": "id", "text_key": "text"},
        "user_config": {"allow_all_users": True},
        "instance_display": {
            "fields": [{"key": "text", "type": "text"}, {"key": "turns", "type": "multi_agent_discussion"}]
        },
        "annotation_schemes": [{**scheme, "description": scheme["name"], **per_turn} for scheme in schemes],
    }
    (folder / "config.yaml").write_text(json.dumps(config))  # JSON is YAML
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [str(COMMAND), "start", "config.yaml", "--host", "127.0.0.1", "-p", str(port)]
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as server,
    ):
        try:
            for _ in range(600):
                with socket.socket() as client:
                    if server.poll() is not None or client.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            if server.poll() is not None:
                raise RuntimeError(f"Potato did not start:\n{(folder / 'log').read_text()[-2000:]}")
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()
