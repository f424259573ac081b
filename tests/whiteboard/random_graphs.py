"""Random graphs whose nodes keep their own log of what they saw and where they sent the run."""

import operator
import random
from dataclasses import dataclass, field
from typing import Annotated, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, Send


class State(TypedDict):
    log: Annotated[list, operator.add]


@dataclass
class Witness:
    """Written by the nodes themselves, with no help from the recorder."""

    runs: list = field(default_factory=list)  # (depth, step, node, input)
    arrows: list = field(default_factory=list)  # (depth, step, source, target)


def tangled(seed, witness, depth=0):
    """Any mix of edges, routers, loops, joins, deferred nodes, Send, Command and subgraphs."""
    rng = random.Random(seed)
    names = [f"n{depth}{letter}" for letter in "abcdefg"[: rng.randint(2, 7)]]
    rng.shuffle(names)
    builder = StateGraph(State)
    fixed = {name: set() for name in names}

    def note(config, source, targets):
        step = config["metadata"]["langgraph_step"]
        witness.arrows.extend((depth, step, source, getattr(target, "node", target)) for target in targets)

    def choose(source, options, config, state):
        """The same for the same state, and backwards only early on, so that every run ends."""
        step = config["metadata"]["langgraph_step"]
        dice = random.Random(f"{seed}{source}{step}{len(state['log'])}")
        allowed = [name for name in options if step < 4 or names.index(name) > names.index(source)]
        picks = dice.sample(allowed, min(len(allowed), dice.randint(0, 2)))
        chosen = [
            Send(name, {"log": [f"for {name} {n}"]}) if dice.random() < 0.3 else name
            for n, name in enumerate(picks)
        ]
        note(config, source, chosen)
        return chosen

    def node(name, options, inner):
        def run(state, config):
            witness.runs.append((depth, config["metadata"]["langgraph_step"], name, list(state["log"])))
            note(config, name, fixed[name])
            if inner:
                inner.invoke({"log": []})
            update = {"log": [name]}
            return Command(update=update, goto=choose(name, options, config, state)) if options else update

        return run

    def router(name, options):
        return lambda state, config: choose(name, options, config, state) or END

    for index, name in enumerate(names):
        kind, options = rng.random(), rng.sample(names, rng.randint(1, 2))
        inner = (
            tangled(rng.random(), witness, depth + 1).compile() if depth < 2 and rng.random() < 0.12 else None
        )
        builder.add_node(name, node(name, options if kind < 0.2 else [], inner), defer=rng.random() < 0.15)
        if 0.2 <= kind < 0.5:
            builder.add_conditional_edges(
                name, router(name, options), [*options, END] if rng.random() < 0.5 else None
            )
        earlier = rng.sample(names[:index], min(index, rng.randint(1, 2)))
        if not earlier or rng.random() < 0.15:
            builder.add_edge(START, name)
        elif len(earlier) == 2 and rng.random() < 0.5:
            builder.add_edge(earlier, name)
        else:
            for source in earlier:
                builder.add_edge(source, name)
                fixed[source].add(name)
    return builder


def well_formed(seed, depth=0):
    """Blocks in a row, each with one way in and one way out, written the way the course teaches."""
    rng = random.Random(seed)

    class Blocks(TypedDict):
        log: Annotated[list, operator.add]
        laps: Annotated[int, operator.add]
        last: str

    builder = StateGraph(Blocks)

    def add(action=None, **options):
        name = f"n{len(builder.nodes)}"
        builder.add_node(name, action or (lambda state: {"log": [name]}), **options)
        return name

    def chain(source, length):
        for _ in range(length):
            builder.add_edge(source, source := add())
        return source

    def fork(source):
        ends, join = [chain(source, rng.randint(1, 3)) for _ in range(rng.randint(2, 3))], rng.random() < 0.5
        exit_ = add(defer=not join)
        for sources in [ends] if join else ends:
            builder.add_edge(sources, exit_)
        return exit_

    def branch(source):
        options, exit_ = [add() for _ in range(3)], add(lambda state: {"last": state["log"][-1]})
        builder.add_conditional_edges(source, lambda state: options[len(state["log"]) % 3], options)
        for option in options:
            builder.add_edge(chain(option, rng.randint(0, 2)), exit_)
        return exit_

    def command(source):
        options = [add(), add()]
        chooser = add(lambda state: Command(goto=options[len(state["log"]) % 2]), destinations=tuple(options))
        builder.add_edge(source, chooser)
        exit_ = add()
        for option in options:
            builder.add_edge(option, exit_)
        return exit_

    def loop(source):
        head, exit_ = add(lambda state: {"laps": 1}), add()
        builder.add_edge(source, head)
        tail = rng.choice([fork, branch, lambda name: chain(name, 1)])(head)
        builder.add_conditional_edges(tail, lambda state: head if state["laps"] % 3 else exit_, [head, exit_])
        return exit_

    def fan_out(source):
        worker, exit_ = add(lambda job: {"log": [job["item"]]}), add()
        builder.add_conditional_edges(
            source, lambda state: [Send(worker, {"item": n}) for n in "xyz"], [worker]
        )
        builder.add_edge(worker, exit_)
        return exit_

    def nested(source):
        inner = well_formed(rng.random(), depth + 1).compile()
        builder.add_edge(source, name := add(lambda state: {"log": inner.invoke({"log": []})["log"]}))
        return name

    last = chain(START, 1)
    for _ in range(rng.randint(1, 4)):
        last = rng.choice([fork, branch, command, loop, fan_out, *[nested] * (depth < 1)])(last)
    return builder.add_edge(last, END)
