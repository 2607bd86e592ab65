"""Throwaway SQL databases and directories, and raw dumps of them that share no code with Unrecall."""

import json
import os
import secrets
import sqlite3
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import urlsplit

import psycopg
from psycopg import sql


def fresh_name() -> str:
    return "interop" + secrets.token_hex(4)


def directory(stack: ExitStack) -> Path:
    return Path(stack.enter_context(tempfile.TemporaryDirectory()))


def as_text(value: Any) -> str:
    """Bytes are shown as they are: in hex, no name would be found."""
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)


def line(*parts: Any) -> str:
    return json.dumps(parts, default=as_text, sort_keys=True)


class Database(Protocol):
    url: str
    destination: dict[str, str]

    def dump(self) -> list[str]:
        """Returns a line for each record."""


class Postgres:
    def __init__(self, stack: ExitStack) -> None:
        name = fresh_name()
        admin = stack.enter_context(psycopg.connect(os.environ["POSTGRES_URL"], autocommit=True))
        admin.execute(sql.SQL("CREATE DATABASE {}").format(sql.Identifier(name)))
        stack.callback(admin.execute, sql.SQL("DROP DATABASE {} WITH (FORCE)").format(sql.Identifier(name)))
        self.url = urlsplit(os.environ["POSTGRES_URL"])._replace(path=name).geturl()
        self.destination = {"kind": "postgres", "url": self.url}

    def dump(self) -> list[str]:
        with psycopg.connect(self.url) as db:
            tables = db.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall()
            return [
                line(table, row)
                for (table,) in tables
                for row in db.execute(sql.SQL("SELECT * FROM {}").format(sql.Identifier(table)))
            ]


class SQLite:
    def __init__(self, stack: ExitStack, path: Path | None = None) -> None:
        self.url = self.path = str(path or directory(stack) / "history.db")
        self.destination = {"kind": "sqlite", "url": self.path}

    def dump(self) -> list[str]:
        with closing(sqlite3.connect(self.path)) as db:
            return list(db.iterdump())
