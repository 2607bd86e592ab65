"""Graphiti, with a group for each user, sagas and communities."""

import asyncio
import json
import re
from contextlib import ExitStack
from datetime import UTC, datetime
from typing import Any

from graphiti_core import Graphiti
from graphiti_core.cross_encoder.client import CrossEncoderClient
from graphiti_core.embedder.client import EmbedderClient
from graphiti_core.llm_client.client import LLMClient
from graphiti_core.search.search_config_recipes import COMBINED_HYBRID_SEARCH_RRF
from graphiti_core.utils.maintenance.graph_data_operations import clear_data

import model
import scratch_nosql
from scenario import Scenario
from story import BYSTANDER_NAME, HIS_OWN, LATER, SUBJECT, SUBJECT_NAME, TURNS, Turn


class Embedder(EmbedderClient):
    async def create(self, input_data: Any) -> list[float]:
        return model.embed(input_data if isinstance(input_data, str) else input_data[0])

    async def create_batch(self, input_data_list: list[str]) -> list[list[float]]:
        return [model.embed(text) for text in input_data_list]


class KeepOrder(CrossEncoderClient):
    async def rank(self, query: str, passages: list[str]) -> list[tuple[str, float]]:
        return [(passage, 1.0) for passage in passages]


class Script(LLMClient):
    """Extracts the current turn's facts, and summarizes by repeating the facts that it is shown."""

    turn = HIS_OWN

    async def _generate_response(self, messages: list[Any], response_model: Any, *_: Any, **__: Any) -> dict[str, Any]:
        prompt, facts = messages[-1].content, self.turn.facts
        shown = [fact.sentence for turn in (*TURNS, LATER) for fact in turn.facts if fact.sentence in prompt]
        match response_model.__name__:
            case "ExtractedEntities":
                names = dict.fromkeys(name for fact in facts for name in (fact.source, fact.target))
                return {"extracted_entities": [{"name": name, "entity_type_id": 0} for name in names]}
            case "ExtractedEdges":
                keys = ("source_entity_name", "relation_type", "target_entity_name", "fact")
                rows = [(fact.source, fact.relation, fact.target, fact.sentence) for fact in facts]
                return {"edges": [dict(zip(keys, row, strict=True)) for row in rows]}
            case "NodeResolutions":
                asked = json.loads(re.split("</?ENTITIES>", prompt)[1])
                new = [{"id": node["id"], "name": node["name"], "duplicate_candidate_id": -1} for node in asked]
                return {"entity_resolutions": new}
            case "EdgeDuplicate":
                return {"duplicate_facts": [], "contradicted_facts": []}
            case "EdgeTimestamps":
                return {"valid_at": None, "invalid_at": None}
            case "Summary":
                return {"summary": " ".join(shown)}
            case "SummaryDescription":
                return {"description": shown[0]}
        raise NotImplementedError(f"the script has no answer for {response_model.__name__}")


class OnNeo4j(Scenario):
    title = "Graphiti on Neo4j"
    own_calls = "`clear_data(group_ids)`"
    message_call = "`remove_episode(uuid)`"

    def open(self, stack: ExitStack) -> None:
        graph = scratch_nosql.Neo4j(stack)
        self.use("graph", graph, "graphiti")
        self.run = stack.enter_context(asyncio.Runner()).run
        self.script = Script(None)
        self.episodes: dict[Turn, str] = {}
        self.graphiti = Graphiti(graph.url, graph.user, graph.password, self.script, Embedder(), KeepOrder())
        stack.callback(lambda: self.run(self.graphiti.close()))
        self.run(self.graphiti.build_indices_and_constraints())
        graph.query("CALL db.awaitIndexes()")

    def add(self, turn: Turn) -> None:
        self.script.turn = turn
        body = f"{SUBJECT_NAME if turn.user == SUBJECT else BYSTANDER_NAME}: {turn.text}"
        added = self.run(self.graphiti.add_episode("chat", body, "app", datetime.now(UTC), group_id=turn.user, saga="chats"))
        self.episodes[turn] = added.episode.uuid
        self.run(self.graphiti.build_communities([turn.user]))

    def search(self, user: str, query: str) -> list[str]:
        found = self.run(self.graphiti.search_(query, COMBINED_HYBRID_SEARCH_RRF, [user]))
        summaries = [f"{node.name}: {node.summary}" for node in found.nodes + found.communities]
        return summaries + [edge.fact for edge in found.edges] + [episode.content for episode in found.episodes]

    def delete_subject(self) -> None:
        self.run(clear_data(self.graphiti.driver, [SUBJECT]))

    def delete_message(self, turn: Turn) -> None:
        self.run(self.graphiti.remove_episode(self.episodes[turn]))

    def name(self, turn: Turn) -> tuple[list[str], str]:
        return ["--in", "graph/Episodic", "--key", self.episodes[turn]], ""
