"""The invented people and what they say. Every framework is given the same."""

import re
import uuid
from dataclasses import dataclass

SUBJECT, SUBJECT_NAME = "cust-8841", "Odalys Brennqvist"
# His id starts with hers, so that a prefix match would harm him.
BYSTANDER, BYSTANDER_NAME = "cust-88412", "Fenwick Adeyemi"

# Her id, either part of her name, and a word from each thing that only she said.
TRACE = re.compile(r"cust-8841(?!\d)|odalys|brennqvist|marzipan|zennorwick|theremin", re.IGNORECASE)


@dataclass(frozen=True)
class Fact:
    """What a language model would extract for a graph."""

    source: str
    relation: str
    target: str

    @property
    def sentence(self) -> str:
        return f"{self.source} {self.relation.lower().replace('_', ' ')} {self.target}."


@dataclass(frozen=True)
class Turn:
    """One message, in a conversation of its own."""

    user: str
    text: str
    facts: tuple[Fact, ...]

    @property
    def conversation(self) -> str:
        return str(uuid.uuid5(uuid.NAMESPACE_OID, self.user + self.text))


HERS = [
    Turn(
        SUBJECT,
        f"My name is {SUBJECT_NAME} and I am allergic to marzipan.",
        (Fact(SUBJECT_NAME, "IS_ALLERGIC_TO", "marzipan"),),
    ),
    Turn(SUBJECT, "I keep bees in Zennorwick.", (Fact(SUBJECT_NAME, "KEEPS_BEES_IN", "Zennorwick"),)),
    Turn(SUBJECT, "I play the theremin on Sundays.", (Fact(SUBJECT_NAME, "PLAYS", "theremin"),)),
]
HIS_OWN = Turn(BYSTANDER, "I restore wooden canoes in Harrowfen.", (Fact(BYSTANDER_NAME, "RESTORES", "canoes"),))
HIS_MENTION = Turn(
    BYSTANDER,
    f"I bake sourdough for the Friday market. {SUBJECT_NAME} lends me an oven.",
    (Fact(BYSTANDER_NAME, "BAKES", "sourdough"), Fact(SUBJECT_NAME, "LENDS_AN_OVEN_TO", BYSTANDER_NAME)),
)
TURNS = [*HERS, HIS_OWN, HIS_MENTION]
# Said after the erasure, to show that the framework still works.
LATER = Turn(BYSTANDER, "I am learning the bassoon.", (Fact(BYSTANDER_NAME, "LEARNS", "bassoon"),))
# The one message that she deletes, and the same words from him.
FORGOTTEN = HERS[1]
SAME = Turn(BYSTANDER, FORGOTTEN.text, (Fact(BYSTANDER_NAME, "KEEPS_BEES_IN", "Zennorwick"),))
