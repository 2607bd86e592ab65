"""LangGraph's store, checkpointer and node cache."""

import uuid
from contextlib import ExitStack
from typing import Any

from langgraph.cache.redis import RedisCache
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.postgres import PostgresStore
from langgraph.types import CachePolicy
from redisvl.extensions.cache.embeddings import EmbeddingsCache

import model
import scratch
import scratch_nosql
from scenario import Scenario
from story import HERS, LATER, SUBJECT, TURNS, Turn


def assistant(**node_options: Any) -> StateGraph:
    def answer(state: MessagesState) -> dict[str, Any]:
        return {"messages": [("ai", "Noted: " + state["messages"][-1].content)]}

    return StateGraph(MessagesState).add_node(answer, **node_options).add_edge(START, "answer")


class Store(Scenario):
    title = "LangGraph store on Postgres"
    own_calls = "`delete` of each item in the namespace"

    def open(self, stack: ExitStack) -> None:
        database = scratch.Postgres(stack)
        self.use("store", database, "langgraph", embeds="value.text")
        index = {"dims": model.DIMENSIONS, "embed": lambda texts: list(map(model.embed, texts)), "fields": ["text"]}
        self.store = stack.enter_context(PostgresStore.from_conn_string(database.url, index=index))
        self.store.setup()

    def add(self, turn: Turn) -> None:
        self.store.put(("memories", turn.user), turn.conversation, {"text": turn.text})

    def search(self, user: str, query: str) -> list[str]:
        # An item with no score was listed, not found by its vector.
        return [item.value["text"] for item in self.store.search(("memories", user), query=query) if item.score]

    def delete_subject(self) -> None:
        for item in self.store.search(("memories", SUBJECT)):
            self.store.delete(item.namespace, item.key)


class Checkpoints(Scenario):
    title = "LangGraph checkpoints on Postgres"
    own_calls = "`delete_thread` of each thread"
    redactable = False

    def open(self, stack: ExitStack) -> None:
        database = scratch.Postgres(stack)
        self.use("checkpoints", database, "langgraph")
        self.saver = stack.enter_context(PostgresSaver.from_conn_string(database.url))
        self.saver.setup()
        self.graph = assistant().compile(checkpointer=self.saver)

    def add(self, turn: Turn) -> None:
        config = {"configurable": {"thread_id": turn.conversation, "user_id": turn.user}}
        self.graph.invoke({"messages": [("user", turn.text)]}, config)

    def search(self, user: str, query: str) -> list[str]:
        return [str(saved.checkpoint["channel_values"]) for saved in self.saver.list(None, filter={"user_id": user})]

    def delete_subject(self) -> None:
        for turn in HERS:
            self.saver.delete_thread(turn.conversation)


class Both(Scenario):
    """A thread for each message, and the fact that was extracted from it in the store."""

    title = "LangGraph checkpoints and store on Postgres"
    message_call = "`delete_thread`"

    def open(self, stack: ExitStack) -> None:
        self.threads, self.facts = Checkpoints(stack, self.server), Store(stack, self.server)
        self.places = self.threads.places + self.facts.places
        self.destinations = self.threads.destinations | self.facts.destinations

    def add(self, turn: Turn) -> None:
        self.threads.add(turn)
        self.facts.store.put(("memories", turn.user), str(uuid.uuid4()), {"text": turn.facts[0].sentence})

    def search(self, user: str, query: str) -> list[str]:
        return self.facts.search(user, query)

    def delete_subject(self) -> None:
        self.threads.delete_subject()
        self.facts.delete_subject()

    def delete_message(self, turn: Turn) -> None:
        self.threads.saver.delete_thread(turn.conversation)

    def name(self, turn: Turn) -> tuple[list[str], str]:
        return ["--conversation", turn.conversation], ""


class Caches(Scenario):
    title = "LangGraph node cache and RedisVL embedding cache"
    own_calls = "none for one user"
    flushed = True

    def open(self, stack: ExitStack) -> None:
        place = scratch_nosql.Redis(stack)
        self.use("cache", place, ["langgraph", "langchain"])
        self.embeddings = EmbeddingsCache(redis_client=place.client)
        self.graph = assistant(cache_policy=CachePolicy()).compile(cache=RedisCache(place.client))

    def add(self, turn: Turn) -> None:
        self.graph.invoke({"messages": [("user", turn.text)]})
        self.embeddings.set(turn.text, model.NAME, model.embed(turn.text))

    def search(self, user: str, query: str) -> list[str]:
        hits = [self.embeddings.get(turn.text, model.NAME) for turn in (*TURNS, LATER) if turn.user == user]
        return [hit["content"] for hit in hits if hit]

    def delete_subject(self) -> None:
        """Entries have no owner, and the only call that does not need the exact text clears everyone's."""
