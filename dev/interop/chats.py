"""Four invented users' chats, and what a library that stores chats must offer to be measured."""

import re
from abc import ABC, abstractmethod
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, ClassVar

import scratch


@dataclass(frozen=True)
class User:
    name: str
    email: str


@dataclass(frozen=True)
class Chat:
    user: User
    # The user's messages and the assistant's replies, by turns.
    messages: tuple[str, ...]
    # Without one, the title is the first message, as chat apps have it.
    named: str = ""

    @property
    def title(self) -> str:
        return self.named or self.messages[0]


# Her address does not spell her name, and Runa's ends with hers.
ODALYS = User("Odalys Brennqvist", "beekeeper@example.com")
FENWICK = User("Fenwick Adeyemi", "fenwick@example.com")
RUNA = User("Runa Eskildsen", "runa.beekeeper@example.com")
TOBIN = User("Tobin Okwuosa", "tobin@example.com")
USERS = [ODALYS, FENWICK, RUNA, TOBIN]

MENTION = Chat(
    FENWICK,
    (
        "I bake sourdough for the Friday market. Odalys Brennqvist lends me an oven.",
        "It is kind of Odalys Brennqvist to lend it. Preheat the stone for an hour.",
    ),
    "Market baking",
)
CHATS = [
    Chat(
        ODALYS,
        (
            "Thanks, Fenwick Adeyemi! I was diagnosed with lupus in March.",
            "I am sorry to hear about the lupus. Would a list of questions for the doctor help?",
            "Yes please. I am also allergic to marzipan.",
            "Noted: no marzipan.",
        ),
    ),
    Chat(FENWICK, ("I restore wooden canoes in Harrowfen.", "Cedar strips suit canoes of that age.")),
    Chat(
        ODALYS,
        (
            "Say hello to Runa Eskildsen for me. I keep bees in Zennorwick.",
            "I will. Runa Eskildsen may like honey from Zennorwick.",
            "Hi Tobin! I play the theremin on Sundays.",
            "A theremin takes steady hands.",
        ),
        "Hives",
    ),
    MENTION,
    Chat(RUNA, ("Thanks, Tobin Okwuosa! I keep bees too.", "Check the hives before the first frost.")),
    Chat(TOBIN, ("Plan a week of cycling in the fjords.", "Start in the south, and ride with the wind."), "Holiday"),
]
# Of the chat that mentions her, these must stay.
KEPT = ["I bake sourdough for the Friday market.", "Preheat the stone for an hour."]
# Written after the erasure, to show that the library still works.
LATER = Chat(FENWICK, ("I am learning the bassoon.", "Start with a soft reed."))

# Her address, either part of her name, and a word from each thing that only she said.
TRACE = re.compile(r"(?<!\.)beekeeper@|odalys|brennqvist|lupus|diagnosed|marzipan|zennorwick|theremin", re.IGNORECASE)


class Library(ABC):
    """One library on an empty database, driven through its own API alone."""

    title: str
    # The calls that the library offers for removing a user.
    own_calls: str
    # The directory's query and the destination's collections, where `starter init` cannot tell who the users are.
    directory: str
    layout: ClassVar[dict[str, Any]] = {}
    # False if a chat cannot be edited. The reviewer then deletes the one that mentions her.
    redactable = True

    def __init__(self, stack: ExitStack) -> None:
        self.database: scratch.Database = scratch.Postgres(stack)
        self.url = self.database.url.replace("postgres:", "postgresql+asyncpg:", 1)
        # The id that each user has in the library.
        self.ids: dict[User, str] = {}

    @abstractmethod
    async def open(self) -> None:
        """Makes the schema, and gives every user an id."""

    @abstractmethod
    async def close(self) -> None: ...

    @abstractmethod
    async def add(self, chat: Chat) -> None: ...

    @abstractmethod
    async def load(self, user: User) -> dict[str, list[str]]:
        """Returns the messages of each of the user's chats, by its title."""

    @abstractmethod
    async def knows(self, user: User) -> bool: ...

    def going_with_the_mention(self) -> set[str]:
        """Returns the dump's records of the chat that mentions her, if that cannot be redacted."""
        return set()

    @abstractmethod
    async def delete(self, user: User) -> None:
        """Makes the fullest use of the library's own delete calls."""
