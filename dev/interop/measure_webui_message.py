"""Deletes one message in Open WebUI, given as a class of webui.py, and prints its row of the table."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import model
import unrecall
import webui
from chats import CHATS, FENWICK, ODALYS, Chat
from measure_chats import expect
from with_webui import MEMORIES, Office

CHAT = CHATS[0]
MEMORY = "User is allergic to marzipan."


@contextmanager
def filled(models: webui.StandIn) -> Iterator[tuple[webui.Installation, Office, ExitStack, str, str]]:
    """Gives a running installation in which two users said the same, and the ids of her chat and her message."""
    with ExitStack() as stack:
        app, office = getattr(webui, sys.argv[1])(stack, models), Office()
        running = stack.enter_context(ExitStack())
        office.url = running.enter_context(app.running())
        office.sign_up()
        for chat in (CHAT, Chat(FENWICK, CHAT.messages[2:])):
            office.chat(chat)
            for memory in (MEMORIES[chat.user], MEMORY):
                office.call(chat.user, "memories/add", {"content": memory})
        chat_id = office.call(ODALYS, "chats/list")[0]["id"]
        yield app, office, running, chat_id, office.call(ODALYS, "chats/" + chat_id)["chat"]["messages"][2]["id"]


def copies(app: webui.Installation, office: Office) -> tuple[list[str], set[str]]:
    """Returns the records with the word that are hers, and those that are his."""
    found = [record for record in app.dump() if "marzipan" in record]
    his = {record for record in found if office.ids[FENWICK] in record}
    return [record for record in found if record not in his], his


def main() -> None:
    models = webui.StandIn()
    with filled(models) as (app, office, running, chat_id, message_id):
        office.call(ODALYS, f"chats/{chat_id}/messages/{message_id}", method="DELETE")
        running.close()
        with app.stopped():
            own, _ = copies(app, office)
    with filled(models) as (app, office, running, chat_id, message_id):
        running.close()
        with app.stopped() as stores:
            written, his = copies(app, office)
            with unrecall.drafted([*stores, "--embedder", models.url, "--embedder-model", model.NAME]):
                table = "sqlite/chat_message" if "--sqlite" in stores else "postgres/public.chat_message"
                unrecall.forget_now(office.ids[ODALYS], "--in", table, "--key", f"{chat_id}-{message_id}")
            left, his_now = copies(app, office)
        expect(not left, "a raw dump has traces:\n" + "\n".join(record[:1500] for record in left))
        expect(his and his == his_now, "a record of the bystander's, who said the same, has changed")
        with app.running() as office.url:
            expect(office.chats(ODALYS)[CHAT.title][:2] == list(CHAT.messages[:2]), "her other messages are lost")
            expect(office.recall(ODALYS) == [MEMORIES[ODALYS]], "her memories are not her other one alone")
            expect(MEMORY in office.recall(FENWICK), "his memory is lost")
    print(f"| {app.title} | `DELETE /chats/{{id}}/messages/{{id}}` | {len(written)} | {len(own)} | {len(left)} |")


if __name__ == "__main__":
    main()
