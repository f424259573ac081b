"""The player as an ipywidgets widget, so that Python can read and move its step."""

import json
from typing import Any

import anywidget
import traitlets

from whiteboard.display.assets import element_name, player_script
from whiteboard.display.exhibit import Bundle, current_form
from whiteboard.display.playback import Playback
from whiteboard.plain_trace import PlainTrace

_MOUNT = """
export default {
  render({ model, el }) {
    const player = document.createElement("%s");
    player.className = "whiteboard";
    player.dataset.scene = model.get("_scene");
    el.append(player);
    const follow = () => { player.position = model.get("step"); };
    follow();
    model.on("change:step", follow);
    player.addEventListener("seek", (event) => {
      model.set("step", event.detail.position);
      model.save_changes();
    });
    return () => model.off("change:step", follow);
  },
};
"""


class PlayerWidget(anywidget.AnyWidget):
    """`step` is 0 for the input and n after step n."""

    _esm = player_script() + _MOUNT % element_name()
    _scene = traitlets.Unicode().tag(sync=True)
    step = traitlets.Int(0).tag(sync=True)

    def __init__(self, trace: PlainTrace) -> None:
        self._playback = Playback(trace)
        self._last = len(trace.steps)
        super().__init__(_scene=json.dumps(self._playback.scene()))

    @traitlets.validate("step")
    def _within_the_run(self, proposal: Any) -> int:
        return max(0, min(proposal["value"], self._last))

    def __repr__(self) -> str:
        return repr(self._playback)

    def _repr_mimebundle_(self, **options: Any) -> Bundle:
        if current_form() != "live":
            return self._playback._repr_mimebundle_()
        data, _ = super()._repr_mimebundle_(**options) or ({}, {})
        return data | {"text/plain": repr(self)}, {"whiteboard": {"statuses": self._playback.statuses()}}


def widget(trace: PlainTrace) -> PlayerWidget:
    return PlayerWidget(trace)
