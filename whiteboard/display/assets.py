"""The JavaScript modules and the CSS, joined into scripts that stand alone, so that users need no build step."""

import hashlib
import json
import re
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

_HERE = Path(__file__).parent
# The only two forms that the modules use. ESLint refuses the others.
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./(\w+)\.js";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:const|function|class) (\w+))", re.MULTILINE)


def _read(path: Path) -> str:
    lines = (line.strip() for line in path.read_text(encoding="utf-8").splitlines())
    return "\n".join(line for line in lines if line and not line.startswith("//"))


@cache
def _module(name: str) -> str:
    return _read(_HERE / "script" / f"{name}.js")


def _scoped(name: str) -> str:
    """A module as a function of its own, which sees only what it imports."""
    exports = ", ".join(exported for _, exported in _EXPORT.findall(_module(name)))
    body = _IMPORT.sub(r"const \1 = $\2;", _EXPORT.sub(r"\1", _module(name)))
    return f"const ${name} = (() => {{\n{body}\nreturn {{ {exports} }};\n}})();"


@cache
def bundle(entry: str) -> str:
    """A JavaScript expression whose value holds the exports of the module `entry`."""
    imports: dict[str, list[str]] = {}
    waiting = [entry]
    while waiting:
        name = waiting.pop()
        imports[name] = [imported for _, imported in _IMPORT.findall(_module(name))]
        waiting += [imported for imported in imports[name] if imported not in imports]
    modules = "\n".join(map(_scoped, TopologicalSorter(imports).static_order()))
    return f'(() => {{\n"use strict";\n{modules}\nreturn ${entry};\n}})()'


@cache
def stylesheet(pattern: str) -> str:
    return "\n".join(map(_read, sorted(_HERE.glob(pattern))))


@cache
def element_name() -> str:
    """A page keeps the first definition of a name, so each version of the player has its own."""
    source = bundle("element") + stylesheet("style/*.css")
    return f"whiteboard-player-{hashlib.sha256(source.encode()).hexdigest()[:8]}"


def player_script() -> str:
    """JavaScript that defines the player's element. Running it twice does no harm."""
    name, style = json.dumps(element_name()), json.dumps(stylesheet("style/*.css"))
    return f"if (!customElements.get({name})) {bundle('element')}.define({name}, {style});"
