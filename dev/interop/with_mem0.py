"""Mem0, with its history in SQLite."""

from contextlib import ExitStack
from typing import Any
from unittest.mock import patch

from mem0 import Memory

import model
import scratch
import scratch_nosql
from scenario import Scenario
from story import SUBJECT, Turn


class Mem0(Scenario):
    own_calls = "`delete_all(user_id)`"
    message_call = "`delete(memory_id)`"

    def start(self, stack: ExitStack, provider: str, store: dict[str, Any], **more: Any) -> None:
        self.ids: dict[Turn, list[str]] = {}
        history = scratch.SQLite(stack)
        self.use("history", history, "mem0")
        api = {"api_key": "none", "openai_base_url": self.server.url}
        self.memory = Memory.from_config(
            {
                "vector_store": {"provider": provider, "config": {"embedding_model_dims": model.DIMENSIONS, **store}},
                "embedder": {"provider": "openai", "config": {"model": model.NAME, **api}},
                "llm": {"provider": "openai", "config": {"model": "scripted", **api}},
                "history_db_path": history.path,
                **more,
            }
        )

    def add(self, turn: Turn) -> None:
        self.server.turn = turn
        added = self.memory.add([{"role": "user", "content": turn.text}], user_id=turn.user)
        self.ids[turn] = [memory["id"] for memory in added["results"]]

    def search(self, user: str, query: str) -> list[str]:
        return [hit["memory"] for hit in self.memory.search(query, filters={"user_id": user}, threshold=0)["results"]]

    def delete_subject(self) -> None:
        self.memory.delete_all(user_id=SUBJECT)

    def delete_message(self, turn: Turn) -> None:
        self.memory.delete(self.ids[turn][0])

    def name(self, turn: Turn) -> tuple[list[str], str]:
        return ["--in", "memories/public.mem0", "--key", self.ids[turn][0]], turn.text


class OnPostgres(Mem0):
    title = "Mem0 on pgvector"

    def open(self, stack: ExitStack) -> None:
        database = scratch.Postgres(stack)
        self.use("memories", database, "mem0")
        self.start(stack, "pgvector", {"connection_string": database.url})


class OnWeaviate(Mem0):
    title = "Mem0 on Weaviate"

    def open(self, stack: ExitStack) -> None:
        place = scratch_nosql.Weaviate(stack)
        self.use("memories", place, "mem0", collection=place.name)
        # Mem0 has no setting for the gRPC port, so it is handed a client for our server.
        for connect in ("connect_to_custom", "connect_to_local"):
            stack.enter_context(patch("weaviate." + connect, return_value=place.client))
        self.start(stack, "weaviate", {"collection_name": place.name, "cluster_url": place.destination["url"]})


class WithGraph(Mem0):
    title = "Mem0 1.x on pgvector and Neo4j"

    def open(self, stack: ExitStack) -> None:
        database, graph = scratch.Postgres(stack), scratch_nosql.Neo4j(stack)
        self.use("memories", database, "mem0")
        self.use("graph", graph, "mem0")
        login = {"url": graph.url, "username": graph.user, "password": graph.password, "database": "neo4j"}
        graph_store = {"provider": "neo4j", "config": login}
        self.start(stack, "pgvector", {"connection_string": database.url}, graph_store=graph_store)

    def search(self, user: str, query: str) -> list[str]:
        found = self.memory.search(query, user_id=user)
        return [hit["memory"] for hit in found["results"]] + [str(edge) for edge in found["relations"]]
