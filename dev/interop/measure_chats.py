"""Measures one library that stores chats, given as module.Class, and prints its row of the table."""

import asyncio
import importlib
import sys
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from typing import Any

import unrecall
from chats import CHATS, KEPT, LATER, MENTION, ODALYS, TRACE, USERS, Library, User


def expect(holds: object, problem: str) -> None:
    if not holds:
        raise SystemExit(f"FAIL {sys.argv[1]}: {problem}")


def copies(library: Library) -> list[str]:
    return [record for record in library.database.dump() if TRACE.search(record) or library.ids[ODALYS] in record]


def written_by(user: User) -> dict[str, list[str]]:
    return {chat.title: list(chat.messages) for chat in CHATS if chat.user == user}


@asynccontextmanager
async def seeded(kind: type[Library]) -> AsyncIterator[Library]:
    with ExitStack() as stack:
        library = kind(stack)
        try:
            await library.open()
            for chat in CHATS:
                await library.add(chat)
            for user in USERS:
                expect(await library.knows(user), f"the library never knew {user.name}")
                expect(await library.load(user) == written_by(user), f"the library never loaded the chats of {user.name}")
            yield library
        finally:
            await library.close()


def erase(library: Library) -> Any:
    subject, destination = {"emails": [ODALYS.email]}, library.database.destination
    may_delete = not library.redactable
    if not library.layout:
        return unrecall.init_and_erase(["--" + destination["kind"], destination["url"]], subject, may_delete=may_delete)[0]
    config = {
        "directory": {"destination": "chats", "query": library.directory},
        "destinations": {"chats": destination | library.layout},
    }
    return unrecall.erase(config, subject, may_delete)


async def check_erased(library: Library) -> None:
    expect(
        not await library.knows(ODALYS) and not await library.load(ODALYS), "the library still has her, or a chat of hers"
    )
    for user in USERS[1:]:
        loaded, written = await library.load(user), written_by(user)
        if user == MENTION.user:
            del written[MENTION.title]
        if user == MENTION.user and library.redactable:
            shared = loaded.pop(MENTION.title, [])
            kept = len(shared) == len(KEPT) and all(rest in message for rest, message in zip(KEPT, shared, strict=True))
            expect(kept, f"the rest of the chat that mentions her is lost: {shared}")
        expect(await library.knows(user) and loaded == written, f"the chats of {user.name} have changed: {loaded}")
    await library.add(LATER)
    expect(LATER.title in await library.load(LATER.user), "the library no longer stores and loads")


async def main() -> None:
    module, name = sys.argv[1].split(".")
    kind = getattr(importlib.import_module(module), name)
    async with seeded(kind) as library:
        written = len(copies(library))
        await library.delete(ODALYS)
        own = len(copies(library))
        # With her chats gone, these are the records that have nothing to do with her.
        going = library.going_with_the_mention() - set(copies(library))
        others = len(library.database.dump()) - own - len(going)
    async with seeded(kind) as library:
        expect(len(copies(library)) == written, "the library wrote other data the second time")
        innocent = set(library.database.dump()) - set(copies(library))
        status = erase(library)
        left = copies(library)
        expect(not left, "a raw dump has traces:\n" + "\n".join(record[:600] for record in left))
        expect(status["state"] == "erased", f"the case has exceptions: {status.get('exceptions')}")
        unchanged = len(innocent & set(library.database.dump()))
        expect(unchanged == others, f"{unchanged} records are as they were, and {others} have nothing to do with her")
        await check_erased(library)
    print(f"| {kind.title} | {kind.own_calls} | {written} | {own} | {len(left)} |")


if __name__ == "__main__":
    asyncio.run(main())
