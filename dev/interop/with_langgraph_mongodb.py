"""LangGraph's checkpointer and store on MongoDB, beside the app's own users and threads."""

import uuid
from contextlib import ExitStack
from typing import Any

from bson import ObjectId
from langgraph.checkpoint.mongodb import MongoDBSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.runtime import Runtime
from langgraph.store.mongodb import MongoDBStore

import scratch_servers
from chats import CHATS, KEPT, MENTION, USERS, Chat, Library, User


def answer(state: MessagesState, runtime: Runtime[dict[str, str]]) -> dict[str, Any]:
    """Remembers what the user said, and gives the reply that the story has for it."""
    runtime.store.put(("memories", runtime.context["user"]), str(uuid.uuid4()), {"text": state["messages"][-1].content})
    return {"messages": [("ai", runtime.context["reply"])]}


class Both(Library):
    """A user's id is an ObjectId in the app's collections, and its hex in LangGraph's."""

    title = "LangGraph checkpoints and store on MongoDB"
    own_calls = "`delete_thread` and `delete` of each item"
    redactable = False

    def __init__(self, stack: ExitStack) -> None:
        self.database = server = scratch_servers.MongoDB(stack)
        self.ids = {}
        self.app = server.client["app"]
        self.saver = stack.enter_context(MongoDBSaver.from_conn_string(server.url))
        self.store = stack.enter_context(MongoDBStore.from_conn_string(server.url))
        graph = StateGraph(MessagesState).add_node(answer).add_edge(START, "answer")
        self.graph = graph.compile(checkpointer=self.saver, store=self.store)

    async def open(self) -> None:
        for user in USERS:
            self.ids[user] = str(self.app.users.insert_one({"name": user.name, "email": user.email}).inserted_id)

    async def close(self) -> None:
        pass

    async def add(self, chat: Chat) -> None:
        thread, user = str(uuid.uuid4()), self.ids[chat.user]
        self.app.threads.insert_one({"_id": thread, "user": ObjectId(user), "title": chat.title})
        for said, reply in zip(chat.messages[::2], chat.messages[1::2], strict=True):
            config = {"configurable": {"thread_id": thread, "user_id": user}}
            self.graph.invoke({"messages": [("user", said)]}, config, context={"user": user, "reply": reply})

    def threads(self, user: User) -> list[Any]:
        return list(self.app.threads.find({"user": ObjectId(self.ids[user])}))

    def memories(self, user: User) -> list[Any]:
        return list(self.store.search(("memories", self.ids[user])))

    async def load(self, user: User) -> dict[str, list[str]]:
        states = {t["title"]: self.graph.get_state({"configurable": {"thread_id": t["_id"]}}) for t in self.threads(user)}
        return {title: [message.content for message in s.values["messages"]] for title, s in states.items() if s.values}

    async def knows(self, user: User) -> bool:
        remembered = [item.value["text"] for item in self.memories(user)]
        if not remembered and not self.app.users.find_one({"_id": ObjectId(self.ids[user])}):
            return False
        said = [
            text for chat in CHATS if chat.user == user for text in (KEPT[:1] if chat == MENTION else chat.messages[::2])
        ]
        if not all(any(text in memory for memory in remembered) for text in said):
            raise SystemExit(f"the store has lost some of what {user.name} said: {remembered}")
        return True

    def going_with_the_mention(self) -> set[str]:
        thread = self.app.threads.find_one({"title": MENTION.title})["_id"]
        return {record for record in self.database.dump() if f'"thread_id": "{thread}"' in record}

    async def delete(self, user: User) -> None:
        for thread in self.threads(user):
            self.saver.delete_thread(thread["_id"])
        for item in self.memories(user):
            self.store.delete(item.namespace, item.key)
        self.app.threads.delete_many({"user": ObjectId(self.ids[user])})
        self.app.users.delete_one({"_id": ObjectId(self.ids[user])})
