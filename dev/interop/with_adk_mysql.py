"""Google ADK's session store on MySQL, beside the app's own table of users."""

from contextlib import ExitStack
from typing import Any, ClassVar

import scratch_servers
from chats import User
from with_adk import OnPostgres


class OnMySQL(OnPostgres):
    title = "Google ADK's sessions on MySQL"
    # With a table of users, `starter init` can write the config.
    layout: ClassVar[dict[str, Any]] = {}

    def __init__(self, stack: ExitStack) -> None:
        self.database = self.server = scratch_servers.MySQL(stack)
        self.url = self.server.url.replace("mysql:", "mysql+aiomysql:", 1)

    async def open(self) -> None:
        await super().open()
        self.server.query("CREATE TABLE members (id varchar(36) PRIMARY KEY, full_name text, email text)")
        for user, id in self.ids.items():
            self.server.query("INSERT INTO members VALUES (%s, %s, %s)", id, user.name, user.email)

    async def delete(self, user: User) -> None:
        await super().delete(user)
        self.server.query("DELETE FROM members WHERE id = %s", self.ids[user])
