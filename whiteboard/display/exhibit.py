"""What every cell value of the whiteboard has in common, and the three forms it is displayed in."""

import json
import os
from abc import ABC, abstractmethod
from html import escape
from typing import Any

from whiteboard.display.assets import element_name, player_script

Scene = dict[str, Any]  # what the element is given to show; script/element.js lists the kinds
Bundle = tuple[dict[str, Any], dict[str, Any]]

SETTING = "WHITEBOARD_DISPLAY"


def current_form() -> str:
    """live: plays at once. still: plain tags only. export: for a page that brings the script itself."""
    form = os.environ.get(SETTING) or "live"
    if form not in ("live", "still", "export"):
        raise ValueError(f"{SETTING} is {form!r}. Set it to 'still' or 'export', or unset it.")
    return form


def preformatted(text: str) -> str:
    return f'<pre style="white-space:pre-wrap">{escape(text, quote=False)}</pre>'


def element(scene: Scene, fallback: str) -> str:
    """The player's tag. Where scripts do not run, the fallback inside it shows instead."""
    data = escape(json.dumps(scene, separators=(",", ":")), quote=False).replace("'", "&#39;")
    return f"<{element_name()} class=\"whiteboard\" data-scene='{data}'>{fallback}</{element_name()}>"


class Exhibit(ABC):
    """Something to end a cell with. Its repr is its plain text, the same in every form."""

    @abstractmethod
    def scene(self) -> Scene: ...

    def still(self) -> str:
        return preformatted(repr(self))

    def statuses(self) -> list[str]:
        return []

    def html(self, form: str) -> str:
        if form == "still":
            return self.still()
        tag = element(self.scene(), self.still())
        return tag if form == "export" else f"{tag}<script>{player_script()}</script>"

    def _repr_mimebundle_(self, **_: Any) -> Bundle:
        data = {"text/html": self.html(current_form()), "text/plain": repr(self)}
        # A lone surrogate, such as an undecodable file name leaves, cannot be sent or saved as UTF-8.
        data = {kind: text.encode(errors="backslashreplace").decode() for kind, text in data.items()}
        return data, {"whiteboard": {"statuses": self.statuses()}}
