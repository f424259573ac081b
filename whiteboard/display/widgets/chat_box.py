"""A text box for chat. The one in ipywidgets also sends when it loses the focus, and must be cleared by the
kernel, which wipes out whatever was typed in the meantime."""

from collections.abc import Callable
from typing import Any

import anywidget
import traitlets

from whiteboard.display.assets import bundle


class ChatBox(anywidget.AnyWidget):
    _esm = f"export default {bundle('chat_box')};"
    description = traitlets.Unicode().tag(sync=True)
    value = traitlets.Unicode().tag(sync=True)
    placeholder = traitlets.Unicode().tag(sync=True)
    button = traitlets.Unicode().tag(sync=True)
    clears = traitlets.Bool().tag(sync=True)

    def __init__(self, on_send: Callable[[str], object], **traits: Any) -> None:
        super().__init__(**traits)
        self._on_send = on_send
        self.on_msg(lambda _widget, content, _buffers: self.submit(content["text"]))

    def submit(self, text: str) -> None:
        """What Enter does."""
        if text.strip():
            self._on_send(text)
