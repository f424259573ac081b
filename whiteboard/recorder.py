"""`record` and `arecord`: run a graph once, exactly as `invoke` would, and keep what happened."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from langchain_core.runnables import RunnableConfig

from .adapter import errors
from .adapter.ending import StepLimit
from .adapter.hooks import listening
from .adapter.session import EarlierRuns, Session
from .adapter.shape import require_compiled
from .boards import differences
from .codec import encode
from .display.progress import working
from .schema import FORMAT, VERSION, Ending, Opening, Run, Setup, TraceData
from .trace import Trace
from .values import count


def record(
    graph: Any,
    inputs: Any,
    config: RunnableConfig | None = None,
    context: Any = None,
    after: Trace | None = None,
    max_steps: int | None = 200,
    **options: Any,
) -> Trace:
    """Run a compiled graph once and return its `Trace`. A run that fails gives a trace too.

    `inputs`, `config`, `context` and `options` such as `interrupt_before` go to `invoke`. `after` continues an
    earlier trace's timeline. The run stops after `max_steps` supersteps; None sets no limit.
    """
    call = _Call(graph, inputs, config, after, max_steps, options)
    with call.recording():
        call.result = graph.invoke(inputs, config, context=context, **options)
    return call.trace()


async def arecord(
    graph: Any,
    inputs: Any,
    config: RunnableConfig | None = None,
    context: Any = None,
    after: Trace | None = None,
    max_steps: int | None = 200,
    **options: Any,
) -> Trace:
    """`record` for a graph with async nodes. It runs the graph with `ainvoke`."""
    call = _Call(graph, inputs, config, after, max_steps, options)
    with call.recording():
        call.result = await graph.ainvoke(inputs, config, context=context, **options)
    return call.trace()


@dataclass
class _Call:
    graph: Any
    inputs: Any
    config: Any
    after: Trace | None
    max_steps: int | None
    options: dict[str, Any]
    result: Any = None
    error: Exception | None = None

    def __post_init__(self) -> None:
        require_compiled(self.graph)
        if self.config is not None and not isinstance(self.config, dict):
            raise TypeError('config must be a dict, such as {"configurable": {"thread_id": "1"}}.')
        if self.after is not None and not isinstance(self.after, Trace):
            raise TypeError("after= takes the trace that an earlier record(...) returned.")
        if self.max_steps is not None and (type(self.max_steps) is not int or self.max_steps < 1):
            raise ValueError("max_steps must be a whole number from 1 up, or None for no limit.")
        if unknown := self.options.keys() - {"interrupt_before", "interrupt_after", "durability"}:
            raise TypeError(
                f"record does not take {min(unknown)}=. Of invoke's options it passes on interrupt_before, "
                "interrupt_after and durability."
            )
        self.past = self.after._past() if self.after else EarlierRuns([], {}, 0, {})

    @contextmanager
    def recording(self) -> Iterator[None]:
        with working() as show_working:
            self.session = Session(self.past, self.max_steps, show_working)
            try:
                with listening(self.session):
                    yield
            except StepLimit:
                self.result = self.session.top.final_state if self.session.top else None
            except Exception as error:
                self.error = error

    def trace(self) -> Trace:
        session = self.session
        run = session.top.entry if session.top else self._run_that_never_began()
        ending = run["ending"]
        if self.error is not None:
            ending["status"] = "failed"
            ending.setdefault("error", errors.summary(self.error, "run" if session.top else "input"))
            if ending["error"].get("where") == "limit":
                ending["error"] = errors.summary(self.error, "limit")
        elif session.halted:  # even if a node caught the stop of a subgraph inside it
            ending["status"] = "stopped"
        run["setup"] = self._setup()
        if session.unfiled_calls:
            unfiled = count(session.unfiled_calls, "model call")
            run.setdefault("unseen", []).append(f"{unfiled} could not be tied to a node.")
        earlier = self.after.data["runs"] if self.after else []
        threads = {each.get("setup", {}).get("thread") for each in (*earlier[-1:], run)}
        if len(threads) > 1 and run["opening"].get("carried"):
            run["opening"]["switched"] = True
        data = TraceData(format=FORMAT, version=VERSION, graphs=session.shapes.all, runs=[*earlier, run])
        return Trace(data, self.result, self.error, session.marks)

    def _run_that_never_began(self) -> Run:
        opening = Opening(kind="input", changes=differences(self.past.board, {}), value=encode(self.inputs))
        return Run(
            graph=self.session.shapes.index_of(self.graph),
            opening=opening,
            steps=[],
            ending=Ending(status="failed"),
        )

    def _setup(self) -> Setup:
        configs = [self.graph.config or {}, self.config or {}]
        configurable = {
            key: value for config in configs for key, value in (config.get("configurable") or {}).items()
        }
        setup = Setup(checkpointer=bool(self.graph.checkpointer))
        if (thread := configurable.get("thread_id", configs[1].get("thread_id"))) is not None:
            setup["thread"] = str(thread)
        if "recursion_limit" in configurable and not any("recursion_limit" in config for config in configs):
            setup["ignored_limit"] = encode(configurable["recursion_limit"])
        if self.max_steps is not None:
            setup["max_steps"] = self.max_steps
        return setup
