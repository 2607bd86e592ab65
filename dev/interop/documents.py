"""Four invented users' documents, and what a library that retrieves from documents must offer to be measured."""

import json
import re
import subprocess
from abc import ABC, abstractmethod
from contextlib import ExitStack
from dataclasses import dataclass
from urllib.request import Request, urlopen

import scratch


@dataclass(frozen=True)
class User:
    id: str
    name: str
    email: str


@dataclass(frozen=True)
class Document:
    user: User
    topic: str
    # Each becomes a chunk of its own.
    paragraphs: tuple[str, ...]

    @property
    def file(self) -> str:
        return f"{self.user.id}_{self.topic}.txt"

    @property
    def text(self) -> str:
        return "\n\n".join(self.paragraphs)


@dataclass(frozen=True)
class Question:
    user: User
    text: str
    answer: str


ILSA = User("u_1001", "Ilsa Varnhagen", "ilsa@v.example")
TOBIN = User("u_1002", "Tobin Marsh", "tobin@m.example")
RUNA = User("u_1003", "Runa Eskildsen", "runa@e.example")
# His id begins with hers.
FENWICK = User("u_10011", "Fenwick Adeyemi", "fenwick@a.example")
USERS = [ILSA, TOBIN, RUNA, FENWICK]

ABOUT_HER = "Ilsa Varnhagen is recovering from a sprained wrist."
MENTION = Document(
    TOBIN,
    "notes",
    (
        f"I bought a cedar kayak in Ghent. {ABOUT_HER} The Harrowfen Rowing Club stores my kayak.",
        "My brother Anselm repairs accordions.",
    ),
)
DOCUMENTS = [
    Document(
        ILSA,
        "notes",
        (
            "I was prescribed 200 mg of hydroxychloroquine for my lupus. My clinic is in Ghent.",
            "I keep bees in Zennorwick. I owe Tobin Marsh 340 euros for the beehives.",
        ),
    ),
    MENTION,
    Document(RUNA, "notes", ("I teach the bassoon in Ghent. I keep bees too.", "My greyhound is called Pilcrow.")),
    Document(ILSA, "diary", ("I play the theremin at the Harrowfen Rowing Club on Sundays.",)),
    Document(FENWICK, "notes", ("I bake sourdough for the Harrowfen Rowing Club. Runa Eskildsen lends me an oven.",)),
    Document(TOBIN, "trip", ("I will cycle along the Sognefjord in June.",)),
]
QUESTIONS = [
    Question(ILSA, "Which dose of hydroxychloroquine do I take for my lupus?", "You take 200 mg of hydroxychloroquine."),
    Question(TOBIN, "Where is my kayak?", "The Harrowfen Rowing Club stores your kayak."),
    Question(RUNA, "What is my greyhound called?", "Your greyhound is called Pilcrow."),
    Question(ILSA, "My salary is 52000. Can I afford a new theremin?", "On 52000 a year, a theremin is within reach."),
    Question(FENWICK, "Who lends me an oven?", "Runa Eskildsen lends you an oven."),
    Question(TOBIN, "Should I invite Ilsa Varnhagen to the regatta?", "Regattas are more fun in company."),
]
# Written after the erasure, to show that the library still works.
LATER = Document(RUNA, "later", ("I am learning to carve spoons in Ghent.",))

# Her id, her address, either part of her name, and a word from each thing that was said by her or of her.
TRACE = re.compile(
    r"u_1001(?!1)|ilsa|varnhagen|lupus|hydroxychloroquine|clinic|zennorwick|beehives|theremin|salary|sprained|wrist",
    re.IGNORECASE,
)


class Embedder:
    """Runs dev/embedder, whose vector changes with every character of a text."""

    model = "hashed-words"
    dimensions = 256

    def __init__(self, stack: ExitStack) -> None:
        server = stack.enter_context(subprocess.Popen(["embedder"], stdout=subprocess.PIPE, text=True))
        stack.callback(server.terminate)
        self.url = server.stdout.readline().strip() if server.stdout else ""

    def embed(self, texts: list[str]) -> list[list[float]]:
        with urlopen(Request(self.url + "/embeddings", json.dumps({"input": texts}).encode())) as answer:
            return [item["embedding"] for item in json.load(answer)["data"]]


class Library(ABC):
    """One library on an empty database, driven through its own API alone."""

    title: str
    # The calls that the library offers for removing a user.
    own_calls: str

    def __init__(self, stack: ExitStack, embedder: Embedder) -> None:
        self.database = scratch.Postgres(stack)
        self.embedder = embedder

    @abstractmethod
    async def open(self) -> None:
        """Starts the app on what the database holds, and makes the schema if there is none."""

    @abstractmethod
    async def close(self) -> None: ...

    @abstractmethod
    async def add(self, document: Document) -> None: ...

    @abstractmethod
    async def ask(self, question: Question) -> None: ...

    @abstractmethod
    async def retrieve(self, user: User, query: str) -> list[str]:
        """Returns the texts that the library would put in this user's prompt."""

    @abstractmethod
    async def problems(self) -> list[str]:
        """Loads everything that the library keeps, and says what does not fit together."""

    @abstractmethod
    async def remove(self, document: Document) -> None: ...

    async def delete(self, user: User) -> None:
        """Makes the fullest use of the library's own delete calls."""
        for document in DOCUMENTS:
            if document.user == user:
                await self.remove(document)
