"""The whiteboard's own failures. They are reported as its own, and never stop the user's graph."""

import logging
import traceback
from pathlib import Path

# To see a fault's whole traceback, set this logger to DEBUG. The project's tests fail on any record in it.
log = logging.getLogger("whiteboard.faults")
_PACKAGE = Path(__file__).parent


def report(doing: str, error: Exception) -> str:
    """The sentence that tells of a fault. `doing` ends the phrase "The whiteboard failed while ..."."""
    log.debug("failed while %s", doing, exc_info=error)
    ours = [
        f"{frame.name} in {Path(frame.filename).relative_to(_PACKAGE.parent).as_posix()}"
        for frame in traceback.extract_tb(error.__traceback__)
        if Path(frame.filename).is_relative_to(_PACKAGE)
    ]
    place = f" at {ours[-1]}" if ours else ""
    # The error's text is left out, since it may quote a secret from the state.
    return (
        f"The whiteboard failed while {doing} ({type(error).__name__}{place}). "
        "This is a fault in the whiteboard, not in your graph."
    )
