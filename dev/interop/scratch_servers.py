"""Throwaway MongoDB and MySQL servers, and raw dumps of them that share no code with Unrecall."""

import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import pymongo
import pymysql

from scratch import directory, line

SERVERS_SCRIPT = Path(__file__).parent.parent / "servers" / "servers.sh"


def programs(name: str) -> Path:
    """Installs a server on first use, and returns the directory of its programs."""
    return Path(
        subprocess.run([SERVERS_SCRIPT, "extra", name], stdout=subprocess.PIPE, text=True, check=True).stdout.strip()
    )


def serve(stack: ExitStack, *command: str | Path) -> int:
    """Runs a server on a free port of loopback until the stack closes, and returns the port."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port: int = free.getsockname()[1]
    log = directory(stack) / "log"
    output = stack.enter_context(log.open("w"))
    server = stack.enter_context(subprocess.Popen([*command, f"--port={port}"], stdout=output, stderr=output))
    stack.callback(server.kill)
    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as client:
            if client.connect_ex(("127.0.0.1", port)) == 0:
                return port
        time.sleep(0.1)
    raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()[-4000:]}")


class MongoDB:
    """Its URL names no database, since LangGraph chooses its own."""

    def __init__(self, stack: ExitStack) -> None:
        mongod = programs("mongodb") / "mongod"
        port = serve(stack, mongod, "--bind_ip=127.0.0.1", "--nounixsocket", f"--dbpath={directory(stack)}")
        self.url = f"mongodb://127.0.0.1:{port}"
        self.client: pymongo.MongoClient[Any] = stack.enter_context(pymongo.MongoClient(self.url))
        self.destination = {"kind": "mongodb", "url": self.url}

    def dump(self) -> list[str]:
        return [
            line(name, document)
            for database in set(self.client.list_database_names()) - {"admin", "config", "local"}
            for name in self.client[database].list_collection_names()
            for document in self.client[database][name].find()
        ]


class MySQL:
    def __init__(self, stack: ExitStack) -> None:
        installed, data = programs("mysql"), directory(stack) / "data"
        shutil.copytree(installed.parent / "empty", data)
        options = [f"--datadir={data}", "--bind-address=127.0.0.1", "--socket=socket", "--pid-file=pid"]
        port = serve(stack, installed / "server", *options)
        self.connection = stack.enter_context(
            closing(pymysql.connect(host="127.0.0.1", port=port, user="root", autocommit=True))
        )
        self.query("CREATE DATABASE app")
        self.query("USE app")
        self.url = f"mysql://root@127.0.0.1:{port}/app"
        self.destination = {"kind": "mysql", "url": self.url}

    def query(self, statement: str, *values: str) -> list[Any]:
        with self.connection.cursor() as cursor:
            cursor.execute(statement, values)
            return list(cursor.fetchall())

    def dump(self) -> list[str]:
        return [line(table, row) for (table,) in self.query("SHOW TABLES") for row in self.query(f"SELECT * FROM `{table}`")]
