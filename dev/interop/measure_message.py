"""Deletes one message in a framework, given as module.Class, and prints its row of the table."""

import importlib
import json
import sys
from contextlib import ExitStack
from typing import Any

import model
import unrecall
from measure import expect, finds
from story import BYSTANDER, FORGOTTEN, HERS, HIS_OWN, SAME, SUBJECT


class Extractor(model.Server):
    """Extracts facts in other words than the message's."""

    def remembered(self) -> str:
        return self.turn.facts[0].sentence


def seeded(kind: Any, stack: ExitStack, server: model.Server) -> tuple[Any, set[str]]:
    """Returns the scenario, and the bystander's records that say the same as her message."""
    scenario = kind(stack, server)
    for turn in (HIS_OWN, SAME):
        scenario.add(turn)
    early = set(scenario.dump())
    for turn in HERS:
        scenario.add(turn)
    return scenario, {record for record in copies(scenario, set()) if record in early or BYSTANDER in record}


def copies(scenario: Any, his: set[str]) -> list[str]:
    return [record for record in scenario.dump() if "zennorwick" in record.lower() and record not in his]


def main() -> None:
    module, name = sys.argv[1].split(".")
    kind, server = getattr(importlib.import_module(module), name), Extractor()
    with ExitStack() as stack:
        scenario, his = seeded(kind, stack, server)
        written = len(copies(scenario, his))
        scenario.delete_message(FORGOTTEN)
        own = len(copies(scenario, his))
    with ExitStack() as stack:
        scenario, his = seeded(kind, stack, server)
        embedder = {"url": server.url, "model": model.NAME}
        unrecall.forget({"embedder": embedder, "destinations": scenario.destinations}, SUBJECT, *scenario.name(FORGOTTEN))
        left = copies(scenario, his)
        expect(not left, "a raw dump has traces:\n" + "\n".join(record[:600] for record in left))
        expect(his and his <= set(scenario.dump()), "a record of the bystander's, who said the same, has changed")
        expect(finds(scenario, BYSTANDER, SAME.text, "Zennorwick"), "the framework no longer recalls it for the bystander")
        expect("Zennorwick" not in json.dumps(scenario.search(SUBJECT, FORGOTTEN.text)), "the framework still recalls it")
        for turn, word in ((HERS[0], "marzipan"), (HERS[2], "theremin")):
            expect(finds(scenario, SUBJECT, turn.text, word), "another message of hers is lost")
    print(f"| {kind.title} | {kind.message_call} | {written} | {own} | {len(left)} |")


if __name__ == "__main__":
    main()
