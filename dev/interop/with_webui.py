"""What four users do in Open WebUI, through its API alone."""

import uuid
from typing import Any

import httpx

from chats import CHATS, FENWICK, ODALYS, RUNA, TOBIN, USERS, Chat, User
from webui import MODEL

PASSWORD = "An-invented-password-7"
MEMORIES = {
    ODALYS: "User has lupus.",
    FENWICK: "User restores canoes.",
    RUNA: "User sells honey.",
    TOBIN: "User cycles to work.",
}
UPLOADS = {
    ODALYS: ("results.txt", "The blood test confirms lupus."),
    FENWICK: ("canoe.txt", "Varnish the hull twice."),
    RUNA: ("hives.txt", "Feed syrup in autumn."),
    TOBIN: ("route.txt", "Take the ferry at noon."),
}
# She made the knowledge base and the channel, and the others use them.
KNOWLEDGE = {
    ODALYS: ("diet.txt", "Keep marzipan out of the office kitchen."),
    FENWICK: ("printer.txt", "The printer takes blue toner."),
}
CHANNEL = [
    (FENWICK, "Standup moves to ten."),
    (ODALYS, "I will be away, playing the theremin in Zennorwick."),
    (RUNA, "Enjoy the theremin in Zennorwick! The release is ready."),
    (TOBIN, "Lunch is at noon."),
]
CHANNEL_KEPT = ["Standup moves to ten.", "The release is ready.", "Lunch is at noon."]


class Office:
    """The users of one installation. Tobin is its admin."""

    def __init__(self) -> None:
        self.url = ""
        self.ids: dict[User, str] = {}
        self.tokens: dict[User, str] = {}
        self.keys: dict[User, str] = {}

    def send(self, token: str, method: str, path: str, **given: Any) -> httpx.Response:
        headers = {"Authorization": "Bearer " + token} if token else {}
        return httpx.request(method, f"{self.url}/api/{path}", headers=headers, timeout=120, **given)

    def call(self, user: User, path: str, body: Any = None, method: str = "", **given: Any) -> Any:
        method = method or ("GET" if body is None else "POST")
        response = self.send(self.tokens.get(user, ""), method, "v1/" + path, json=body, **given)
        if response.is_error:
            raise RuntimeError(f"{method} {path}: {response.status_code} {response.text[:500]}")
        return response.json()

    def sign_in(self, user: User) -> bool:
        response = self.send("", "POST", "v1/auths/signin", json={"email": user.email, "password": PASSWORD})
        if response.is_success:
            self.tokens[user] = response.json()["token"]
        return response.is_success

    def key_works(self, user: User) -> bool:
        return self.send(self.keys[user], "GET", "models").is_success

    def sign_up(self) -> None:
        for user in reversed(USERS):
            account = {"name": user.name, "email": user.email, "password": PASSWORD, "role": "user"}
            self.ids[user] = self.call(TOBIN, "auths/signup" if user == TOBIN else "auths/add", account)["id"]
            self.sign_in(user)

    def fill(self) -> None:
        self.sign_up()
        for user in reversed(USERS):
            self.keys[user] = self.call(user, "auths/api_key", {})["api_key"]
            self.call(user, "memories/add", {"content": MEMORIES[user]})
            self.upload(user, *UPLOADS[user])
            self.call(user, "notes/create", {"title": "reminder", "data": {"content": {"md": MEMORIES[user]}}})
        for chat in CHATS:
            self.chat(chat)
        others = [self.ids[user] for user in USERS[1:]]
        grants = [
            {"principal_type": "user", "principal_id": id, "permission": p} for id in others for p in ("read", "write")
        ]
        base = {"name": "handbook", "description": "how the office works", "access_grants": grants}
        self.knowledge = self.call(ODALYS, "knowledge/create", base)["id"]
        for user, file in KNOWLEDGE.items():
            self.call(user, f"knowledge/{self.knowledge}/file/add", {"file_id": self.upload(user, *file)})
        self.channel = self.call(ODALYS, "channels/create", {"name": "general", "type": "group", "user_ids": others})["id"]
        for user, text in CHANNEL:
            self.call(user, f"channels/{self.channel}/messages/post", {"content": text})

    def upload(self, user: User, name: str, text: str) -> str:
        files = {"file": (name, text.encode(), "text/plain")}
        return str(self.call(user, "files/?process_in_background=false", method="POST", files=files)["id"])

    def chat(self, chat: Chat) -> None:
        """Has the model answer each message, and saves the chat as the app's own page does."""
        messages: list[dict[str, Any]] = []
        for said in chat.messages[::2]:
            asked = [{"role": m["role"], "content": m["content"]} for m in messages] + [{"role": "user", "content": said}]
            answer = self.call(chat.user, "chat/completions", {"model": MODEL, "messages": asked, "stream": False})
            for turn in (asked[-1], answer["choices"][0]["message"]):
                message = {"id": str(uuid.uuid4()), "role": turn["role"], "content": turn["content"], "childrenIds": []}
                message |= {"parentId": messages[-1]["id"] if messages else None, "timestamp": 1_790_000_000 + len(messages)}
                if messages:
                    messages[-1]["childrenIds"].append(message["id"])
                messages.append(message)
        history = {"messages": {m["id"]: m for m in messages}, "currentId": messages[-1]["id"]}
        saved = {"title": chat.title, "models": [MODEL], "messages": messages, "history": history}
        self.call(chat.user, "chats/new", {"chat": saved})

    def chats(self, user: User) -> dict[str, list[str]]:
        opened = [self.call(user, "chats/" + listed["id"]) for listed in self.call(user, "chats/list")]
        return {chat["title"]: [m["content"] for m in chat["chat"]["messages"]] for chat in opened}

    def channel_messages(self, user: User) -> list[str]:
        self.call(user, f"channels/{self.channel}")
        return [m["content"] for m in reversed(self.call(user, f"channels/{self.channel}/messages"))]

    def search(self, user: User, query: str) -> list[str]:
        self.call(user, f"knowledge/{self.knowledge}")
        found = self.call(user, "retrieval/query/doc", {"collection_name": self.knowledge, "query": query, "k": 5})
        return list(found["documents"][0])

    def recall(self, user: User) -> list[str]:
        return list(self.call(user, "memories/query", {"content": MEMORIES[user], "k": 5})["documents"][0])

    def delete(self, user: User) -> None:
        self.call(TOBIN, "users/" + self.ids[user], method="DELETE")
