"""One plain sentence for each part of a trace: what happened, and why."""

from collections import Counter
from typing import Any

from .schema import END, START, Edge, Error, Run, Step, Task, TraceData, Waiting
from .values import count, listing, name_of, printable, show


def narrated(data: TraceData) -> dict[str, Any]:
    """A copy of the data in which each opening, step and ending has a `say`."""
    return {**data, "runs": [_narrated_run(run, later=index > 0) for index, run in enumerate(data["runs"])]}


def _narrated_run(run: Run, later: bool = False) -> dict[str, Any]:
    def told(task: Task) -> Any:
        return (
            {**task, "inner": [_narrated_run(inner) for inner in task["inner"]]} if "inner" in task else task
        )

    ending = {key: value for key, value in run["ending"].items() if key not in ("checkpoint", "arrows")}
    return {
        **{key: value for key, value in run.items() if key != "result"},
        "opening": {**run["opening"], "say": say_opening(run, later)},
        "steps": [
            {**step, "tasks": [told(task) for task in step["tasks"]], "say": say_step(step)}
            for step in run["steps"]
        ],
        "ending": {**ending, "say": say_ending(run, later)},
    }


def say_opening(run: Run, later: bool) -> str:
    sentence = _how_it_began(run, later)
    return (
        f"On another thread, {sentence[0].lower()}{sentence[1:]}"
        if run["opening"].get("switched")
        else sentence
    )


def _how_it_began(run: Run, later: bool) -> str:
    opening = run["opening"]
    edited = ", as edited by update_state" if opening.get("edited") else ""
    on_edited = ", on a state that update_state edited" if edited else ""
    match opening["kind"]:
        case "resume" if opening.get("unasked"):
            return f"The run is given the answer {show(opening.get('value'), 60)}, but nothing was waiting for one."
        case "resume":
            return f"The run is resumed with the answer {show(opening.get('value'), 60)}{on_edited}."
        case "continue":
            return f"The run goes on from its saved state{edited}."
        case "fork":
            origin = opening.get("from_step")
            place = (
                "an earlier checkpoint"
                if origin is None
                else f"the state after step {origin}"
                if origin
                else "the input"
            )
            given = f", and is given {show(opening['value'], 60)}" if "value" in opening else ""
            return f"A fork: the run starts again from {place}{edited}{given}."
    if run["ending"].get("error", {}).get("where") in ("input", "reducer", "router") and not run["steps"]:
        return "The run could not start on this input."
    if opening.get("carried"):
        return f"New input joins what the thread remembers{edited}."
    if later:
        return "A new run starts on a fresh state."
    return "The input is in the state." if opening["changes"] else "The run starts."


def names_of(nodes: list[str]) -> str:
    """`a and worker ×3`."""
    return listing(name if times == 1 else f"{name} ×{times}" for name, times in Counter(nodes).items())


def say_step(step: Step) -> str:
    groups: dict[tuple[str, str], list[str]] = {}
    calls: dict[str, list[str]] = {}
    for task in step["tasks"]:
        if is_call(task):
            calls.setdefault(task["via"][0]["source"], []).append(task["node"])
        else:
            groups.setdefault((task["status"], _reason(task)), []).append(task["node"])
    clauses = [_clause(status, reason, nodes) for (status, reason), nodes in groups.items()]
    if len(clauses) > 4:
        clauses = [
            f"{names_of([node for nodes in groups.values() for node in nodes])} were in this step together"
        ]
    return (
        "; ".join([*clauses, *(f"{caller} called {names_of(nodes)}" for caller, nodes in calls.items())])
        + "."
    )


def is_call(task: Task) -> bool:
    """A @task. Those of one step need not overlap in time, since their caller may wait for each."""
    return any(edge["kind"] == "call" for edge in task["via"])


def _clause(status: str, reason: str, nodes: list[str]) -> str:
    who = names_of(nodes)
    match status:
        case "kept":
            return f"the earlier update from {who} is kept, with no second run"
        case "cached":
            return f"the cache answered for {who}{reason}"
        case "paused":
            return f"{who} started{reason}, and paused"
        case "failed":
            return f"{who} started{reason}, and failed"
        case "unfinished":
            return f"{who} did not finish"
    return f"{who} ran{' together' if len(nodes) > 1 else ''}{reason}"


def _reason(task: Task) -> str:
    via = task["via"]
    if task.get("resumed"):
        return " again from the first line, now with the answer"
    if not via or any(edge["kind"] != "fixed" for edge in via):
        return f", because {listing(map(_cause, via))}" if via else ""
    sources = [edge["source"] for edge in via]
    return ", straight from START" if sources == [START] else f" after {listing(map(name_of, sources))}"


def _cause(edge: Edge) -> str:
    source = name_of(edge["source"])
    match edge["kind"]:
        case "conditional":
            return f"{_chooser(edge)} chose {_answer(edge)}"
        case "command":
            return "the input's Command said so" if edge["source"] == START else f"{source}'s Command said so"
        case "send":
            return f"{_chooser(edge)} used Send"
        case "join":
            sources = edge.get("join", [source])
            return f"{listing(sources)} had {'both' if len(sources) == 2 else 'all'} finished"
        case "error":
            return f"{source} failed"
    return f"an edge leads there from {source}"


def _chooser(edge: Edge) -> str:
    router, source = edge.get("router"), name_of(edge["source"])
    if router is None and edge["kind"] == "send":
        return source
    return router if router and router != "the router" else f"the router after {source}"


def _answer(edge: Edge) -> str:
    label = edge.get("label", edge["target"])
    return name_of(label) if label in (END, "True", "False", "None") or label.isdigit() else show(label, 40)


def say_waiting(waiting: Waiting) -> str:
    if waiting["needs"]:
        has, needs = listing(waiting["has"]), listing(waiting["needs"])
        return f"{waiting['node']} has heard from {has} and still waits for {needs}."
    return f"{waiting['node']} is deferred until nothing else is left to run."


def say_error(error: Error, width: int = 300) -> str:
    text = printable(" ".join(error["text"].split()))
    text = text if len(text) <= width else text[: width - 1] + "…"
    return f"{error['type']}: {text}" if text else error["type"]


def say_ending(run: Run, later: bool) -> str:
    ending = run["ending"]
    due = ending.get("next", [])
    cut_short = bool(run["steps"] and run["steps"][-1].get("unmerged"))
    match ending["status"]:
        case "paused" if "interrupts" in ending:
            asked = listing(show(question, 120) for question in ending["interrupts"])
            return f"Paused: {names_of(due) or 'the run'} {'ask' if len(due) > 1 else 'asks'} {asked}"
        case "paused":
            place = f", {'inside' if cut_short else 'before'} {names_of(due)}" if due else ""
            return f"Paused at a breakpoint{place}."
        case "stopped" if ending.get("abandoned"):
            return "Stopped here, because the stream was not read to its end."
        case "stopped":
            limit = run.get("setup", {}).get("max_steps")
            reason = f"{' inside a subgraph,' if cut_short else ''} at max_steps={limit}," if limit else ""
            return f"Stopped{reason} with {names_of(due) or 'more'} still to run."
        case "failed":
            return f"Failed {_where(run, ending['error'])}: {say_error(ending['error'])}"
    return _say_finish(run, later)


def _say_finish(run: Run, later: bool) -> str:
    if not run["steps"]:
        chosen = [edge for edge in run["opening"].get("ends", ()) if edge["kind"] != "fixed"]
        return f"No node ran, because {listing(map(_cause, chosen)) or 'nothing was left to do'}."
    steps, last = count(len(run["steps"]), "more step" if later else "step"), run["steps"][-1]["tasks"]
    if handing := [task["node"] for task in last if task.get("to_parent")]:
        return f"Ended after {steps}: {listing(handing)} handed a Command to the parent graph."
    if chosen := [edge for task in last for edge in task.get("ends", ()) if edge["kind"] != "fixed"]:
        return f"Finished after {steps}, because {listing(map(_cause, chosen))}."
    return f"Finished after {steps}."


def _where(run: Run, error: Error) -> str:
    tasks = [task for step in run["steps"][-1:] for task in step["tasks"] if task.get("error") == error]
    # A @task's error passes through its caller too.
    failed = [task["node"] for task in list(filter(is_call, tasks)) or tasks]
    match error.get("where"):
        case "router":
            return f"in the router after {listing(failed) or 'START'}"
        case "reducer":
            return f"in the reducer of {error.get('key')}"
        case "merge":
            return f"while merging {error.get('key')}"
        case "saver":
            return "in the checkpointer"
        case "limit":
            return "at the recursion limit"
    return f"in {listing(failed)}" if failed else "between steps" if run["steps"] else "before any node ran"
