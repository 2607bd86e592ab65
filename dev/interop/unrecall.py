"""Runs the real worker and starter, as an operator and a reviewer would."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest import mock

import scratch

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


def erase(config: dict[str, Any], subject: dict[str, Any], may_delete: bool = True) -> Any:
    """Runs a case to its end on a casefile of its own, and returns its last status."""
    with ExitStack() as stack:
        config = {"casefile": {"url": scratch.Postgres(stack).url}, "task_queue": scratch.fresh_name(), **config}
        file = scratch.directory(stack) / "subject.json"
        file.write_text(json.dumps(subject))
        with working(json.dumps(config)):
            starter("doctor")
            return review(starter("erase", "--subject", str(file), "--trigger", "gdpr", "--requested-by", "dpo"), may_delete)


def forget(config: dict[str, Any], owner: str, scope: list[str], text: str) -> None:
    """Forgets what the flags in scope name, on a casefile of its own."""
    with ExitStack() as stack:
        config = {"casefile": {"url": scratch.Postgres(stack).url}, "task_queue": scratch.fresh_name(), **config}
        file = scratch.directory(stack) / "said.txt"
        file.write_text(text)
        with working(json.dumps(config)):
            forget_now(owner, *scope, *(["--text-file", str(file)] if text else []))


def forget_now(owner: str, *scope: str) -> None:
    """It sits behind a button, so nothing may wait for a reviewer."""
    status = starter("forget", "--id", owner, *scope)
    if status["state"] != "erased":
        raise RuntimeError(
            f"the case did not end erased: {json.dumps(status, indent=1)}\n{run('items', status['case']).stdout}"
        )


@contextmanager
def drafted(stores: list[str]) -> Iterator[None]:
    """Runs a worker on the config that `starter init` writes."""
    with ExitStack() as stack:
        work = scratch.directory(stack)
        given = dict(zip(stores[::2], stores[1::2], strict=True))
        # Each flag defaults to a variable, which the config then refers to.
        variables = {"CASEFILE_URL": scratch.Postgres(stack).url}
        for flag in ("postgres", "weaviate", "neo4j", "redis", "chroma", "mongodb", "mysql", "embedder"):
            variables[flag.upper() + "_URL"] = given.get("--" + flag, "")
        stack.enter_context(mock.patch.dict(os.environ, variables))
        starter("init", "--config", str(work / "draft.yaml"), *stores)
        # The task queue keeps this worker apart from others on the same Temporal.
        with working((work / "draft.yaml").read_text() + f"task_queue: {scratch.fresh_name()}\n"):
            starter("doctor")
            yield


def init_and_erase(
    stores: list[str], subject: dict[str, Any], shared: tuple[str, ...] = (), may_delete: bool = False
) -> tuple[Any, set[str]]:
    """Runs a case on that config. It returns the last status, and the tables that were reviewed."""
    with ExitStack() as stack, drafted(stores):
        file = scratch.directory(stack) / "subject.json"
        file.write_text(json.dumps(subject))
        started = starter("erase", "--subject", str(file), "--trigger", "gdpr", "--requested-by", "dpo")
        reviewed: set[str] = set()
        return review(started, may_delete, shared, reviewed), reviewed


def review(status: Any, may_delete: bool = True, shared: tuple[str, ...] = (), reviewed: set[str] | None = None) -> Any:
    """Redacts every item that waits, but anonymizes those of the shared tables. One that refuses is deleted, if that is allowed."""
    case = status["case"]
    tried: set[str] = set()
    for _ in range(10):
        if status["state"] != "awaiting_review":
            break
        for waiting in starter("items", case, "--pending"):
            item, table = waiting["id"], waiting["collection"].removeprefix("public.")
            if reviewed is not None:
                reviewed.add(table)
            decision = ["anonymize", "--accept-risk"] if table in shared else ["redact"]
            decide = ["review", case, item, "--reviewer", "interop", "--decision"]
            refused = item in tried or run(*decide, *decision).returncode not in (0, NEEDS_A_PERSON)
            if refused and may_delete:
                run(*decide, "delete")  # it may have gone with its conversation meanwhile
            tried.add(item)
        status = starter("status", case, "--wait")
    if status["state"] not in ("erased", "erased_with_exceptions"):
        items = run("items", case).stdout
        run("cancel", case)
        raise RuntimeError(f"the case did not end erased: {json.dumps(status, indent=1)}\n{items}")
    return status


def run(*args: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["starter", *args], capture_output=True, text=True, timeout=120, check=False)


def starter(*args: str) -> Any:
    done = run(*args, "--json")
    if done.returncode in (1, 2):
        raise RuntimeError(f"starter {args[0]} exited {done.returncode}: {done.stdout}{done.stderr}")
    return json.loads(done.stdout)
