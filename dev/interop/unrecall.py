"""Runs the real worker and starter, as an operator and a reviewer would."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import model
import scratch
from scenario import Scenario
from story import HERS, SUBJECT, SUBJECT_NAME

NEEDS_A_PERSON = 3


@contextmanager
def working(config: str) -> Iterator[None]:
    """Runs a worker with this config, which is starter's too until the block ends."""
    with ExitStack() as stack:
        work = scratch.directory(stack)
        (work / "unrecall.yaml").write_text(config)
        os.environ["UNRECALL_CONFIG"] = str(work / "unrecall.yaml")
        log = stack.enter_context((work / "worker.log").open("w"))
        worker = stack.enter_context(subprocess.Popen(["worker"], stdout=log, stderr=log))
        stack.callback(worker.terminate)
        try:
            yield
        except (RuntimeError, subprocess.SubprocessError):
            print((work / "worker.log").read_text()[-4000:], file=sys.stderr)
            raise


def erase(scenario: Scenario) -> None:
    with ExitStack() as stack:
        config = {
            "casefile": {"url": scratch.Postgres(stack).url},
            "task_queue": scratch.fresh_name(),
            "embedder": {"url": scenario.server.url, "model": model.NAME},
            "destinations": scenario.destinations,
        }
        subject: dict[str, Any] = {"id": SUBJECT, "name": SUBJECT_NAME}
        if scenario.needs_conversations:
            subject["conversations"] = [turn.conversation for turn in HERS]
        file = scratch.directory(stack) / "subject.json"
        file.write_text(json.dumps(subject))
        with working(json.dumps(config)):
            starter("doctor")
            review(starter("erase", "--subject", str(file), "--trigger", "gdpr", "--requested-by", "dpo"))


def review(status: Any) -> None:
    """Redacts every item that waits, and deletes only those that refuse it."""
    case = status["case"]
    tried: set[str] = set()
    for _ in range(10):
        if status["state"] != "awaiting_review":
            break
        item_ids = [item["id"] for item in starter("items", case, "--pending")]
        for item in item_ids:
            decide = ["review", case, item, "--reviewer", "interop", "--decision"]
            if item in tried or run(*decide, "redact").returncode not in (0, NEEDS_A_PERSON):
                run(*decide, "delete")  # it may have gone with its conversation meanwhile
            tried.add(item)
        status = starter("status", case, "--wait")
    if status["state"] not in ("erased", "erased_with_exceptions"):
        items = run("items", case).stdout
        run("cancel", case)
        raise RuntimeError(f"the case did not end erased: {json.dumps(status, indent=1)}\n{items}")


def run(*args: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["starter", *args], capture_output=True, text=True, timeout=120, check=False)


def starter(*args: str) -> Any:
    done = run(*args, "--json")
    if done.returncode in (1, 2):
        raise RuntimeError(f"starter {args[0]} exited {done.returncode}: {done.stdout}{done.stderr}")
    return json.loads(done.stdout)
