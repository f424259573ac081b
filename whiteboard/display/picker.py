"""A choice among things already recorded, which therefore needs no kernel."""

from collections.abc import Mapping
from html import escape

from whiteboard.display.displayable import Displayable, Payload


class Picker(Displayable):
    def __init__(self, choices: Mapping[str, Displayable], title: str = "Run") -> None:
        self._choices, self._title = choices, title

    def __repr__(self) -> str:
        return "\n\n".join(f"== {label} ==\n{choice!r}" for label, choice in self._choices.items())

    def statuses(self) -> list[str]:
        return [status for choice in self._choices.values() for status in choice.statuses()]

    def payload(self) -> Payload:
        choices = [{"label": label, "payload": choice.payload()} for label, choice in self._choices.items()]
        return {"kind": "picker", "title": self._title, "choices": choices}

    def still(self) -> str:
        return "".join(f"<p><b>{escape(label)}</b></p>{it.still()}" for label, it in self._choices.items())
