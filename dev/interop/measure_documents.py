"""Measures one library that retrieves from documents, given as module.Class, and prints its row of the table."""

import asyncio
import hashlib
import importlib
import re
import sys
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager

import psycopg

import unrecall
from documents import ABOUT_HER, DOCUMENTS, ILSA, LATER, MENTION, QUESTIONS, TRACE, USERS, Embedder, Library
from measure_chats import expect

NAME_HASH = hashlib.md5(ILSA.name.encode()).hexdigest()


def copies(library: Library) -> list[str]:
    return [record for record in library.database.dump() if TRACE.search(record) or NAME_HASH in record]


@asynccontextmanager
async def running(library: Library) -> AsyncIterator[None]:
    await library.open()
    try:
        yield
    finally:
        await library.close()


async def seed(library: Library, with_users: bool) -> None:
    if with_users:
        with psycopg.connect(library.database.url) as db, db.cursor() as cursor:
            db.execute("CREATE TABLE users (id text PRIMARY KEY, name text NOT NULL, email text NOT NULL UNIQUE)")
            cursor.executemany("INSERT INTO users VALUES (%s, %s, %s)", [(u.id, u.name, u.email) for u in USERS])
    async with running(library):
        for document in DOCUMENTS:
            await library.add(document)
        for question in QUESTIONS:
            await library.ask(question)
        await check_others(library)
        recalled = await library.retrieve(ILSA, QUESTIONS[0].text)
        expect(any(TRACE.search(text) for text in recalled), "the library never recalled her")


async def check_others(library: Library) -> None:
    problems = await library.problems()
    expect(not problems, "the library's data does not fit together:\n" + "\n".join(problems))
    for document in DOCUMENTS:
        for sentence in re.split(r"(?<=\.)\s+", document.text):
            if document.user != ILSA and sentence != ABOUT_HER:
                found = await library.retrieve(document.user, sentence)
                expect(any(sentence in text for text in found), f"{document.user.name} has lost: {sentence}")


async def check_still_works(library: Library) -> None:
    await library.add(LATER)
    expect(LATER.text in await library.retrieve(LATER.user, LATER.text), "the library no longer stores and retrieves")
    await library.remove(MENTION)
    expect(not await library.problems(), "the library's data does not fit together after a delete")
    left = await library.retrieve(MENTION.user, MENTION.paragraphs[1])
    expect(MENTION.paragraphs[1] not in left, "the library no longer deletes the document that was redacted")


async def erase(library: Library, with_users: bool) -> None:
    before, written = library.database.dump(), copies(library)
    flags = ["--postgres", library.database.url, "--embedder", library.embedder.url, "--embedder-model", Embedder.model]
    subject = {"emails": [ILSA.email]} if with_users else {"id": ILSA.id, "name": ILSA.name}
    status, _ = unrecall.init_and_erase(flags, subject)
    left = copies(library)
    expect(not left, "a raw dump has traces:\n" + "\n".join(record[:600] for record in left))
    expect(status["state"] == "erased", f"the case has exceptions: {status.get('exceptions')}")
    lost = set(before) - set(written) - set(library.database.dump())
    harmed = [record for record in lost if any(re.search(user.id + r"(?!\d)", record) for user in USERS if user != ILSA)]
    expect(not harmed, "others' records have changed:\n" + "\n".join(record[:600] for record in harmed))
    async with running(library):
        await check_others(library)
        await check_still_works(library)
    expect(not copies(library), "the library has brought her back")


async def main() -> None:
    module, name = sys.argv[1].split(".")
    kind = getattr(importlib.import_module(module), name)
    with ExitStack() as stack:
        embedder = Embedder(stack)
        library = kind(stack, embedder)
        await seed(library, False)
        written = len(copies(library))
        async with running(library):
            await library.delete(ILSA)
        own = len(copies(library))
        # An app may keep its users beside the library's tables, or in another database.
        for with_users in True, False:
            library = kind(stack, embedder)
            await seed(library, with_users)
            await erase(library, with_users)
        print(f"| {kind.title} | {kind.own_calls} | {written} | {own} | {len(copies(library))} |")


if __name__ == "__main__":
    asyncio.run(main())
