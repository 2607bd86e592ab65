"""What each framework must offer to be measured."""

from abc import ABC, abstractmethod
from contextlib import ExitStack
from typing import Any, Protocol

import model
from story import Turn


class Place(Protocol):
    def dump(self) -> list[str]: ...


class Scenario(ABC):
    """One framework on empty stores, driven through its own API alone."""

    title: str
    # The calls that the framework offers for removing a user.
    own_calls: str
    # False where a bystander's record that mentions the subject cannot be edited, and goes whole.
    redactable = True
    # True of a cache, where everyone's entries go.
    flushed = False
    # True where the framework stores no owner, so that the request must list the conversations.
    needs_conversations = False

    def __init__(self, stack: ExitStack, server: model.Server) -> None:
        self.server = server
        self.places: list[Place] = []
        self.destinations: dict[str, dict[str, Any]] = {}
        self.open(stack)

    def use(self, name: str, place: Any, preset: str | list[str], **names: str) -> None:
        self.places.append(place)
        self.destinations[name] = {**place.destination, "preset": preset, "names": names}

    def dump(self) -> list[str]:
        return [record for place in self.places for record in place.dump()]

    @abstractmethod
    def open(self, stack: ExitStack) -> None: ...

    @abstractmethod
    def add(self, turn: Turn) -> None: ...

    @abstractmethod
    def search(self, user: str, query: str) -> list[str]: ...

    @abstractmethod
    def delete_subject(self) -> None:
        """Makes the fullest use of the framework's own delete calls."""
