"""Random graphs whose nodes keep their own log of what they saw and where they sent the run."""

import operator
import random
from dataclasses import dataclass, field, make_dataclass
from enum import Enum
from typing import Annotated, TypedDict

from langgraph.func import task
from langgraph.graph import END, START, StateGraph
from langgraph.managed import RemainingSteps
from langgraph.types import Command, Send
from pydantic import BaseModel, create_model


class State(TypedDict):
    log: Annotated[list, operator.add]


class ManagedState(State):
    remaining_steps: RemainingSteps


class Subscriptable:
    def __getitem__(self, key):
        return getattr(self, key)


@dataclass
class DataclassState(Subscriptable):
    log: Annotated[list, operator.add]


class PydanticState(BaseModel, Subscriptable):
    log: Annotated[list, operator.add]


@task
def helper(name):
    return str.__str__(name)


def named(rng, names):
    """Plain names, or the members of an enum of text."""
    return (
        list(Enum("Step", {name.upper(): name for name in names}, type=str)) if rng.random() < 0.3 else names
    )


@dataclass
class Witness:
    """Written by the nodes themselves, with no help from the recorder."""

    runs: list = field(default_factory=list)  # (depth, step, node, input)
    arrows: list = field(default_factory=list)  # (depth, step, source, target)


def tangled(seed, witness, depth=0):
    """Any mix of edges, routers, loops, joins, deferred nodes, Send, Command, tasks and subgraphs."""
    rng = random.Random(seed)
    names = named(rng, [f"n{depth}{letter}" for letter in "abcdefg"[: rng.randint(2, 7)]])
    rng.shuffle(names)
    builder = StateGraph(rng.choice([State, ManagedState, DataclassState, PydanticState]))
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
        calls_task = rng.random() < 0.15

        def run(state, config):
            witness.runs.append((depth, config["metadata"]["langgraph_step"], name, list(state["log"])))
            note(config, name, fixed[name])
            if inner:
                inner.invoke({"log": []})
            update = {"log": [helper(name).result() if calls_task else str.__str__(name)]}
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

    class Last(TypedDict):
        last: str
        remaining_steps: RemainingSteps

    keys = Blocks.__annotations__
    schemas = [
        Blocks,
        make_dataclass("Blocks", [(key, kind, None) for key, kind in keys.items()], bases=(Subscriptable,)),
        create_model("Blocks", __base__=PydanticState, laps=(keys["laps"], 0), last=(str, "")),
    ]
    builder, names = StateGraph(rng.choice(schemas)), iter(named(rng, [f"n{index}" for index in range(100)]))

    def add(action=None, **options):
        name = next(names)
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

    def calling(source):
        builder.add_edge(source, name := add(lambda state: {"log": [helper("called").result()]}))
        return name

    def handoff(source):
        def leave(state):
            return Command(graph=Command.PARENT, goto=exit_, update={**state, "last": "handed over"})

        exit_, inner = add(), StateGraph(Last).add_node(leave).add_edge(START, "leave").compile()
        builder.add_edge(source, add(inner, destinations=(exit_,)))
        return exit_

    last = chain(START, 1)
    for _ in range(rng.randint(1, 4)):
        last = rng.choice([fork, branch, command, loop, fan_out, calling, handoff, *[nested] * (depth < 1)])(
            last
        )
    return builder.add_edge(last, END)
