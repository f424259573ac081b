"""Memory and pauses that did not work as meant."""

from collections.abc import Iterator

from ...schema import Run
from ...timeline import PlacedRun, all_runs
from ...values import listing, show
from ..finding import Candidate, mistake_if
from ..messages import is_conversation
from ..run_view import RunView
from ..wording import code, codes
from .reducers import is_empty


def _thread_of(run: Run) -> str | None:
    return run["setup"].get("thread") if "setup" in run else None


def _last_on_thread(view: RunView) -> PlacedRun | None:
    """The run before this one on the same thread."""
    earlier = view.placed.previous
    while earlier and _thread_of(earlier.run) != _thread_of(view.run):
        earlier = earlier.previous
    return earlier


def _same_input(view: RunView, earlier: PlacedRun | None) -> bool:
    return earlier is not None and earlier.run["opening"].get("value") == view.opening.get("value")


def checkpointer_missing(view: RunView) -> Iterator[Candidate]:
    setup, previous = view.run.get("setup"), view.placed.previous
    if setup is None or setup["checkpointer"]:
        return
    fix = "Compile it with one, such as compile(checkpointer=InMemorySaver())"
    resumes_in_vain = view.opening["kind"] != "input" or view.ending["status"] == "failed"
    paused = previous if previous and resumes_in_vain else view.placed
    if paused.run["ending"]["status"] == "paused":
        place = codes(paused.run["ending"].get("next", [])) or "a breakpoint"
        text = (
            f"The run paused at {place}, but the graph has no checkpointer, so nothing was saved to resume from. "
            f"{fix}, and pass a `thread_id`."
        )
        yield Candidate("mistake", paused.last, text, "checkpointer")
    elif "thread" in setup:
        forgot = _last_on_thread(view)
        harm = "this run remembers nothing of the last one" if forgot else "nothing will be remembered"
        text = f"The config has a `thread_id`, but the graph has no checkpointer, so {harm}. {fix}."
        yield Candidate(mistake_if(forgot), view.start, text, "checkpointer")


def restart_instead_of_resume(view: RunView) -> Iterator[Candidate]:
    waiting = view.opening.get("abandoned")
    if not waiting or view.outer:
        return
    earlier = _last_on_thread(view)
    paused = earlier.run if earlier else view.run
    questions = paused["ending"].get("interrupts")
    same_pause = view.ending["status"] == "paused" and not set(waiting).isdisjoint(
        view.ending.get("next", ())
    )
    same_question = questions and questions == view.ending.get("interrupts")
    inner_runs = list(all_runs([paused]))[1:]
    inside = [
        node
        for run in inner_runs
        if run["ending"]["status"] == "paused"
        for node in run["ending"].get("next", ())
    ]
    text = (
        f"The thread was waiting to run {codes(waiting)}{f' (at {codes(inside)})' if inside else ''}, and new input "
        f"started it again from START{', up to the same pause' if same_pause else ''}. To go on from where it was, "
        f"pass {'Command(resume=answer)' if questions else 'None'} as the input."
    )
    got_nowhere = same_pause and (same_question or _same_input(view, earlier))
    yield Candidate(mistake_if(got_nowhere), view.start, text, tuple(waiting))


def resume_with_no_question(view: RunView) -> Iterator[Candidate]:
    setup = view.run.get("setup")
    # At a breakpoint there is no question either, and a resume simply goes on.
    if "unasked" not in view.opening or not setup or not setup["checkpointer"] or _at_breakpoint(view):
        return
    previous = view.placed.previous
    wrong_thread = (
        previous and "interrupts" in previous.run["ending"] and _last_on_thread(view) is not previous
    )
    text = (
        "Command(resume=...) gave an answer, but no interrupt() was waiting for one on this thread. Resume with the "
        "`thread_id` of the run that paused."
    )
    yield Candidate(mistake_if(wrong_thread), view.start, text, "unasked")


def _at_breakpoint(view: RunView) -> bool:
    earlier = _last_on_thread(view)
    return earlier is not None and earlier.run["ending"]["status"] == "paused"


def side_effect_before_interrupt(view: RunView) -> Iterator[Candidate]:
    for number, task in view.tasks:
        if effects := task.get("repeated"):
            deeds = listing(_deed(effect["name"]) for effect in effects)
            text = (
                f"A resume runs {code(task['node'])} again from its first line, so what it does ahead of interrupt() "
                f"happened twice: it {deeds} again. Move that after the interrupt, or into a node of its own."
            )
            yield Candidate(
                mistake_if(any(effect["matters"] for effect in effects)), number, text, task["node"]
            )


def model_call_before_interrupt(view: RunView) -> Iterator[Candidate]:
    earlier = _last_on_thread(view) if view.opening["kind"] == "resume" else None
    if not earlier or not earlier.run["steps"] or not view.run["steps"]:
        return
    askers = {
        task["node"] for task in earlier.run["steps"][-1]["tasks"] if "calls" in task and "interrupts" in task
    }
    for task in view.run["steps"][0]["tasks"]:
        if task["node"] in askers and "calls" in task and "repeated" not in task:
            text = (
                f"A resume runs {code(task['node'])} again from its first line, so it called the model again ahead "
                "of interrupt(), and the new reply need not be the one that was approved. Call the model in a node "
                "of its own."
            )
            yield Candidate("note", view.start, text, task["node"])


def _deed(name: str) -> str:
    if name.endswith("()"):
        return f"called {code(name.removesuffix('()'))}"
    return f"changed {code(name)}" if name.isidentifier() else f"wrote to {name}"


def state_carried_over(view: RunView) -> Iterator[Candidate]:
    """Remembering is what a thread is for, so only a sign that a fresh start was meant draws a note."""
    opening, given = view.opening, view.opening.get("value")
    if opening["kind"] != "input" or "abandoned" in opening or view.outer or not isinstance(given, dict):
        return
    board = view.placed.opening_board
    carried = [key for key in opening.get("carried", ()) if board.get(key) and not is_empty(board[key])]
    if kept := [key for key in carried if key in given and is_empty(given[key])]:
        empty = show(given[kept[0]])
        text = (
            f"The input sets {codes(kept)} to {empty}, but input goes through the reducer too, so the thread's "
            f"earlier value is still there. For a fresh start use a new `thread_id`, or pass Overwrite({empty})."
        )
        yield Candidate("note", view.start, text, "carried", keys=kept)
    elif stale := _swayed_a_rerun(view, [key for key in carried if board[key] != given.get(key)]):
        text = (
            f"The same input gave another result, because the thread still held {codes(stale)} from the last run. "
            "If each run should start afresh, use a new `thread_id`."
        )
        yield Candidate("note", view.start, text, "carried", keys=stale)


def _swayed_a_rerun(view: RunView, carried: list[str]) -> list[str]:
    """Those of the carried keys that a node read, in a repeat of the last run that ended differently."""
    earlier = _last_on_thread(view) if carried else None
    if not earlier or not _same_input(view, earlier) or earlier.final_board() == view.final_board:
        return []
    if any(map(is_conversation, view.final_board.values())):
        return []
    read: set[str] = set()
    replaced: set[str] = set()
    for _, task in view.tasks:
        read |= view.own_reads(task["node"]) - replaced
        replaced |= {key for key, _ in task.get("writes", ()) if not view.reducers.get(key)}
        read |= view.reads(task["node"]) - replaced
    return [key for key in carried if key in read]
