"""What one call of a panel's function came to."""

import traceback
from collections.abc import Callable
from itertools import chain
from typing import Any

from IPython.utils.capture import capture_output

from whiteboard.display.exhibit import Exhibit, preformatted
from whiteboard.display.playback import Playback
from whiteboard.plain_trace import PlainTrace


class Outcome(Exhibit):
    """One call of the function: all that it printed, displayed, returned or raised."""

    def __init__(self, fn: Callable[..., Any], values: dict[str, Any]) -> None:
        self.result, self.error = None, ""
        with capture_output() as captured:
            try:
                self.result = fn(**values)
            except Exception as error:
                self.error = "".join(traceback.format_exception_only(error))
        self.printed, self.displayed = captured.stdout + captured.stderr, captured.outputs
        shown = Playback(self.result) if isinstance(self.result, PlainTrace) else self.result
        self.exhibit = shown if isinstance(shown, Exhibit) else None

    def _words(self) -> str:
        returned = "" if self.exhibit or self.result is None else repr(self.result)
        return self.printed + returned + self.error

    def __repr__(self) -> str:
        displayed = [f"{output.data.get('text/plain', '')}\n" for output in self.displayed]
        return "".join([*displayed, self._words(), repr(self.exhibit) if self.exhibit else ""]).rstrip()

    def statuses(self) -> list[str]:
        displayed = [output.metadata.get("whiteboard", {}).get("statuses", []) for output in self.displayed]
        own = self.exhibit.statuses() if self.exhibit else ["failed"] if self.error else []
        return [*chain(*displayed), *own]

    def scene(self) -> dict[str, Any]:
        return self.exhibit.scene() if self.exhibit else {"kind": "text", "text": repr(self)}

    def still(self) -> str:
        if not self.exhibit:
            return preformatted(repr(self))
        return (preformatted(self.printed) if self.printed else "") + self.exhibit.still()

    def outputs(self) -> tuple[dict[str, Any], ...]:
        """The same, as an Output widget holds it."""
        bundles = [(output.data, output.metadata) for output in self.displayed]
        bundles += [self.exhibit._repr_mimebundle_()] if self.exhibit else []
        stream = {"output_type": "stream", "name": "stderr" if self.error else "stdout"}
        words = [stream | {"text": self._words()}] if self._words() else []
        return (*words, *({"output_type": "display_data", "data": d, "metadata": m} for d, m in bundles))
