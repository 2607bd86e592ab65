"""Google ADK's own database session store, on Postgres."""

import uuid
from typing import Any, ClassVar

from google.adk.events import Event
from google.adk.sessions import DatabaseSessionService, Session
from google.genai import types

from chats import USERS, Chat, Library, User

APP = "helpdesk"


class OnPostgres(Library):
    title = "Google ADK's sessions on Postgres"
    own_calls = "`delete_session` of each session"
    # ADK has no table of users. The app keeps their profiles in the state that outlasts a session.
    directory = "SELECT user_id AS id, state->>'name' AS name, state->>'email' AS emails FROM user_states"
    layout: ClassVar[dict[str, Any]] = {
        "collections": [
            {"name": "user_states", "owner": "user_id"},
            {"name": "sessions", "owner": "user_id", "conversation": "id"},
            {"name": "events", "owner": "user_id", "conversation": "session_id", "order": "timestamp"},
            {"name": "app_states", "shared": True},
        ],
        "exclude": ["adk_internal_metadata"],
    }

    async def open(self) -> None:
        self.service = DatabaseSessionService(self.url)
        await self.service.prepare_tables()
        self.ids = {user: str(uuid.uuid4()) for user in USERS}

    async def close(self) -> None:
        await self.service.close()

    async def add(self, chat: Chat) -> None:
        state = {"title": chat.title, "user:name": chat.user.name, "user:email": chat.user.email}
        session = await self.service.create_session(app_name=APP, user_id=self.ids[chat.user], state=state)
        for turn, text in enumerate(chat.messages):
            author, role = ("assistant", "model") if turn % 2 else ("user", "user")
            content = types.Content(role=role, parts=[types.Part(text=text)])
            invocation = f"e-{uuid.uuid5(uuid.NAMESPACE_OID, f'{session.id} {turn // 2}')}"
            await self.service.append_event(session, Event(invocation_id=invocation, author=author, content=content))

    async def sessions(self, user: User) -> list[Session]:
        listed = await self.service.list_sessions(app_name=APP, user_id=self.ids[user])
        return [await self.service.get_session(app_name=APP, user_id=s.user_id, session_id=s.id) for s in listed.sessions]

    async def load(self, user: User) -> dict[str, list[str]]:
        return {s.state["title"]: [event.content.parts[0].text for event in s.events] for s in await self.sessions(user)}

    async def knows(self, user: User) -> bool:
        return bool(await self.service.get_user_state(app_name=APP, user_id=self.ids[user]))

    async def delete(self, user: User) -> None:
        for session in await self.sessions(user):
            await self.service.delete_session(APP, session.user_id, session.id)
