"""The player's JavaScript and CSS, joined into one script."""

import hashlib
import json
from functools import cache
from pathlib import Path

_HERE = Path(__file__).parent


def _joined(pattern: str) -> str:
    # element.js starts the player, so it follows the files that only define things.
    paths = sorted(_HERE.glob(pattern), key=lambda path: (path.name == "element.js", path.name))
    lines = (line.strip() for path in paths for line in path.read_text(encoding="utf-8").splitlines())
    return "\n".join(line for line in lines if line and not line.startswith("//"))


@cache
def _source() -> str:
    return f"const STYLE = {json.dumps(_joined('style/*.css'))};\n{_joined('script/*.js')}"


@cache
def element_name() -> str:
    """A page keeps the first definition of a name, so each version of the player has its own."""
    return f"whiteboard-player-{hashlib.sha256(_source().encode()).hexdigest()[:8]}"


def player_script() -> str:
    """JavaScript that defines the player's element. Running it twice does no harm."""
    head = f'"use strict";\nconst NAME = "{element_name()}";\nif (customElements.get(NAME)) return;'
    return f"(() => {{\n{head}\n{_source()}\n}})();"
