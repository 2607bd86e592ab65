"""LightRAG with all four of its storages on Postgres, and one graph that the users share."""

import json
import os
from contextlib import ExitStack
from typing import Any
from urllib.parse import urlsplit

import numpy
from lightrag import LightRAG, QueryParam
from lightrag.kg.shared_storage import finalize_share_data
from lightrag.utils import EmbeddingFunc, Tokenizer, compute_mdhash_id

import scratch
from documents import QUESTIONS, Document, Embedder, Library, Question, User

CLUB = "Harrowfen Rowing Club"
# What a model would extract where a chunk has these words: two entities with their descriptions, and how they are related.
EXTRACTED = {
    "hydroxychloroquine": (
        ("Hydroxychloroquine", "A medicine that the author takes at a dose of 200 mg."),
        ("Lupus", "An illness that the author has."),
        "Hydroxychloroquine treats the author's lupus.",
    ),
    "My clinic": (
        ("Clinic", "The place where the author is treated."),
        ("Ghent", "The city of the author's clinic."),
        "The clinic is in Ghent.",
    ),
    "Zennorwick": (
        ("Zennorwick", "The place where the author has an apiary."),
        ("Bees", "Insects that the author keeps in Zennorwick."),
        "The bees are kept in Zennorwick.",
    ),
    "340 euros": (
        ("Tobin Marsh", "Tobin Marsh is owed 340 euros for beehives."),
        ("Beehives", "Equipment that has not been paid for."),
        "Tobin Marsh supplied the beehives.",
    ),
    "theremin": (
        ("Theremin", "An instrument that the author plays on Sundays."),
        (CLUB, "A venue where the theremin is played."),
        "The theremin is played at the club.",
    ),
    "cedar kayak": (
        ("Kayak", "A boat made of cedar."),
        ("Ghent", "The city where the kayak was bought."),
        "The kayak was bought in Ghent.",
    ),
    "sprained wrist": (
        ("Ilsa Varnhagen", "Ilsa Varnhagen is recovering from a sprained wrist."),
        ("Tobin Marsh", "Tobin Marsh owns a kayak."),
        "Tobin Marsh knows of Ilsa Varnhagen's sprained wrist.",
    ),
    "recovering": (
        ("Sprained Wrist", "An injury that heals slowly."),
        ("Ghent", "A city on the Scheldt."),
        "The sprained wrist may be treated in Ghent.",
    ),
    "is recovering from": (
        ("Cedar", "The kayak is made of cedar. Ilsa Varnhagen cannot paddle it."),
        ("Kayak", "A light boat."),
        "The kayak is built of cedar.",
    ),
    "stores my kayak": (
        (CLUB, "A club that stores boats."),
        ("Kayak", "A boat that is kept at the club."),
        "The club stores the kayak.",
    ),
    "accordions": (("Anselm", "The author's brother."), ("Accordions", "Instruments."), "Anselm repairs accordions."),
    "bassoon": (
        ("Bassoon", "An instrument that the author teaches."),
        ("Ghent", "The city where the bassoon is taught."),
        "The bassoon is taught in Ghent.",
    ),
    "bees too": (("Bees", "Insects that a teacher keeps."), ("Ghent", "A city with gardens."), "Bees live in Ghent."),
    "Pilcrow": (("Pilcrow", "The author's dog."), ("Greyhound", "A breed of dog."), "Pilcrow is a greyhound."),
    "sourdough": (
        ("Sourdough", "Bread that the author bakes."),
        (CLUB, "A customer for sourdough."),
        "The club buys the sourdough.",
    ),
    "an oven": (("Runa Eskildsen", "Runa Eskildsen lends an oven."), ("Oven", "A borrowed oven."), "The oven is lent."),
    "Sognefjord": (("Sognefjord", "A fjord."), ("Cycling", "A plan for June."), "The ride follows the Sognefjord."),
    "spoons": (("Spoons", "Things to carve."), ("Ghent", "A city with carving lessons."), "Spoons are carved in Ghent."),
}


async def scripted_model(prompt: str, history_messages: list[Any] | None = None, **options: Any) -> str:
    _, extracting, chunk = prompt.rpartition("---Input Text---")
    if extracting or history_messages:
        rows: list[tuple[str, ...]] = []
        for words, (source, target, relation) in EXTRACTED.items():
            if words in chunk and not history_messages:
                rows += [("entity", name, "concept", description) for name, description in (source, target)]
                rows.append(("relation", source[0], target[0], "related", relation))
        return "\n".join(["<|#|>".join(row) for row in rows] + ["<|COMPLETE|>"])
    question = next(question for question in QUESTIONS if question.text in prompt)
    if "high_level_keywords" in prompt:
        return json.dumps({"high_level_keywords": [question.text], "low_level_keywords": question.text.split()[-2:]})
    return question.answer


class Characters:
    """Stands in for tiktoken, which downloads its tables."""

    def encode(self, content: str) -> list[int]:
        return [ord(character) for character in content]

    def decode(self, tokens: list[int]) -> str:
        return "".join(map(chr, tokens))


class OnPostgres(Library):
    title = "LightRAG on Postgres and pgvector"
    own_calls = "`adelete_by_doc_id` of each document"

    def __init__(self, stack: ExitStack, embedder: Embedder) -> None:
        super().__init__(stack, embedder)
        self.directory = scratch.directory(stack)
        self.ids: dict[Document, str] = {}

    async def open(self) -> None:
        async def embed(texts: list[str]) -> Any:
            return numpy.array(self.embedder.embed(texts))

        url = urlsplit(self.database.url)
        place = {"HOST": url.hostname, "PORT": url.port, "DATABASE": url.path[1:]}
        place |= {"USER": url.username, "PASSWORD": url.password}
        os.environ.update({f"POSTGRES_{name}": str(value) for name, value in place.items()})
        self.rag = LightRAG(
            working_dir=str(self.directory),
            kv_storage="PGKVStorage",
            vector_storage="PGVectorStorage",
            graph_storage="PGTableGraphStorage",
            doc_status_storage="PGDocStatusStorage",
            llm_model_func=scripted_model,
            embedding_func=EmbeddingFunc(Embedder.dimensions, embed, model_name=Embedder.model),
            tokenizer=Tokenizer("characters", Characters()),
        )
        await self.rag.initialize_storages()

    async def close(self) -> None:
        await self.rag.finalize_storages()
        finalize_share_data()

    async def add(self, document: Document) -> None:
        track = await self.rag.ainsert(document.text, "\n\n", split_by_character_only=True, file_paths=document.file)
        ((self.ids[document], status),) = (await self.rag.aget_docs_by_track_id(track)).items()
        if status.status != "processed":
            raise RuntimeError(f"LightRAG did not take {document.file}: {status.error_msg}")

    async def ask(self, question: Question) -> None:
        await self.rag.aquery(question.text, QueryParam(mode="mix", enable_rerank=False))

    async def retrieve(self, user: User, query: str) -> list[str]:
        how = QueryParam(mode="mix", hl_keywords=[query], ll_keywords=[query], enable_rerank=False)
        found = (await self.rag.aquery_data(query, how)).get("data", {})
        facts = found.get("entities", []) + found.get("relationships", [])
        return [chunk["content"] for chunk in found.get("chunks", [])] + [fact["description"] for fact in facts]

    async def problems(self) -> list[str]:
        rag, problems = self.rag, []
        graph = rag.chunk_entity_relation_graph
        names = set(await graph.get_all_labels())
        for part in [*await graph.get_all_nodes(), *await graph.get_all_edges()]:
            chunks = part["source_id"].split("<SEP>")
            if not part["description"] or None in await rag.text_chunks.get_by_ids(chunks):
                problems.append(f"a part of the graph has no description, or a chunk that is gone: {part}")
        for edge in await graph.get_all_edges():
            ends = sorted([edge["source"], edge["target"]])
            if not await rag.relationships_vdb.get_by_id(compute_mdhash_id("".join(ends), prefix="rel-")):
                problems.append(f"the relation {ends} has no vector")
        for name in names:
            if not await rag.entities_vdb.get_by_id(compute_mdhash_id(name, prefix="ent-")):
                problems.append(f"the entity {name} has no vector")
        for key in self.ids.values():
            if not await rag.full_docs.get_by_id(key):
                continue
            problems += await self.missing_descriptions((await rag.full_docs.get_by_id(key))["content"])
            pairs = (await rag.full_relations.get_by_id(key))["relation_pairs"]
            entities = (await rag.full_entities.get_by_id(key))["entity_names"]
            if not all(len(pair) == 2 for pair in pairs) or not names >= {*entities, *(n for pair in pairs for n in pair)}:
                problems.append(f"a document lists what the graph does not have: {entities} {pairs}")
        return problems

    async def missing_descriptions(self, text: str) -> list[str]:
        """Says which entities lack what a document's present text says of them."""
        missing = []
        for words, (source, target, _) in EXTRACTED.items():
            for name, description in (source, target) if words in text else ():
                node = await self.rag.chunk_entity_relation_graph.get_node(name) or {}
                vector = await self.rag.entities_vdb.get_by_id(compute_mdhash_id(name, prefix="ent-")) or {}
                if description not in node.get("description", "") or description not in vector.get("content", ""):
                    missing.append(f"the entity {name} has lost: {description}")
        return missing

    async def remove(self, document: Document) -> None:
        result = await self.rag.adelete_by_doc_id(self.ids[document], delete_llm_cache=True)
        if result.status != "success":
            raise RuntimeError(f"LightRAG did not delete {document.file}: {result.message}")
