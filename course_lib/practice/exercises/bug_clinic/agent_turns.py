"""What an agent's model is sent, and how often its tools run."""

from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage, trim_messages
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, interrupt

from course_lib.models import ScriptedModel
from course_lib.practice import Case, Exercise
from whiteboard import Trace, record


def _chat(look_ups: int, small_talk: int, question: str) -> Case:
    """A first turn with this many tool calls, more turns without any, and then the question."""
    calls = [{"name": "stock", "args": {"shelf": shelf}, "id": f"call-{shelf}"} for shelf in range(look_ups)]
    messages: list[AnyMessage] = [HumanMessage("Have you any mugs?")]
    if calls:
        messages += [
            AIMessage("", tool_calls=calls),
            *(ToolMessage("3", tool_call_id=call["id"]) for call in calls),
        ]
    messages.append(AIMessage("We have."))
    for _ in range(small_talk):
        messages += [HumanMessage("Good."), AIMessage("Anything else?")]
    return Case({"messages": [*messages, HumanMessage(question)]})


def _sent(trace: Trace) -> list[str]:
    return [
        f"{message['role']}: {message['content']}" for call in trace.model_calls for message in call["prompt"]
    ]


@Exercise.from_solution(
    "Mend the short memory",
    graph=lambda build: build(ScriptedModel(["They are 8 dollars."])),
    cases=[
        _chat(1, 0, "How much are they?"),
        _chat(0, 0, "Are they blue?"),
        _chat(0, 1, "And cups?"),
        _chat(2, 1, "Thanks."),
        Case(
            {
                "messages": [
                    HumanMessage("Hello."),
                    HumanMessage("Any mugs?"),
                    AIMessage("Yes."),
                    HumanMessage("Blue?"),
                ]
            }
        ),
    ],
    keys=[],
    measures={
        "what the model was sent": _sent,
        "the number of messages kept": lambda trace: len(trace.result["messages"]),
    },
    new_cases=lambda dice: [_chat(look_ups, 0, f"Can I have {dice.randint(2, 99)}?") for look_ups in (0, 2)],
    hints=[
        "Open the model call. Which message comes first, and what does it answer?",
        '`trim_messages` takes `start_on="human"`, which drops whatever comes before the first human message.',
    ],
)
def mend_window() -> object:
    def build_window(model: BaseChatModel) -> CompiledStateGraph:
        def reply(state: MessagesState) -> dict:
            recent = trim_messages(
                state["messages"],
                max_tokens=3,
                token_counter=len,  # each message counts as one token
                start_on="human",  # blank:
            )
            return {"messages": [model.invoke(recent)]}

        builder = StateGraph(MessagesState)
        builder.add_node("reply", reply)
        builder.add_edge(START, "reply")
        builder.add_edge("reply", END)
        return builder.compile()

    return build_window


_PAID: WeakKeyDictionary[Trace, list[int]] = WeakKeyDictionary()  # money leaves no mark in the state


def _refunds(*amounts: int, refused: int | None = None) -> Case:
    calls = [{"name": "refund", "args": {"amount": amount}, "id": f"call-{amount}"} for amount in amounts]
    note = f"with {refused} refused" if refused else "with every refund approved"
    return Case({"messages": [AIMessage("", tool_calls=calls)]}, args=(refused,), note=note)


def _answer_every_question(build: Any, case: Case, max_steps: int) -> list[Trace]:
    """One trace for the whole exchange, since a right answer may ask its questions together or in turn."""
    payments: list[int] = []
    graph = build(payments.append)
    thread: Any = {"configurable": {"thread_id": "refunds"}}
    inputs, refusal = case.turns[0].inputs, f"Refund ${case.args[0]}?"
    trace = record(graph, inputs, thread, max_steps=max_steps)
    while trace.status == "paused" and len(trace.steps) < max_steps:
        questions = trace.result.get("__interrupt__", ())
        answers = {question.id: question.value != refusal for question in questions}
        trace = record(graph, Command(resume=answers), thread, after=trace, max_steps=max_steps)
    _PAID[trace] = sorted(payments)
    return [trace]


@Exercise.from_solution(
    "Mend the two refunds",
    run=_answer_every_question,
    cases=[_refunds(40, 50), _refunds(8, 24, refused=8), _refunds(5, 12, 30, refused=12)],
    keys=[],
    measures={
        "the list of payments": _PAID.__getitem__,
        "the number of tool results": lambda trace: sum(
            message.type == "tool" for message in trace.result["messages"]
        ),
    },
    new_cases=lambda dice: [_refunds(dice.randint(51, 70), dice.randint(71, 99))],
    hints=[
        "Each resume runs `run_tools` from its first line. What has already happened when the second question is "
        "asked?",
        "Move `interrupt` out of the tool. In `run_tools`, first ask about every call, and only then run those that "
        "were approved.",
    ],
)
def mend_refunds() -> object:
    def build_refunds(pay: Callable[[int], None]) -> CompiledStateGraph:
        @tool
        def refund(amount: int) -> str:
            """Pay money back to the customer."""
            # blank: if not interrupt(f"Refund ${amount}?"):
            # blank:     return "Refused."
            pay(amount)
            return "Refunded."

        def run_tools(state: MessagesState) -> dict:
            calls = state["messages"][-1].tool_calls  # type: ignore[union-attr]
            # begin solution
            approved = [interrupt(f"Refund ${call['args']['amount']}?") for call in calls]
            results = [
                refund.invoke(call) if yes else ToolMessage("Refused.", tool_call_id=call["id"])
                for call, yes in zip(calls, approved, strict=True)
            ]
            # blank: results = [refund.invoke(call) for call in calls]
            # end solution
            return {"messages": results}

        builder = StateGraph(MessagesState)
        builder.add_node("run_tools", run_tools)
        builder.add_edge(START, "run_tools")
        builder.add_edge("run_tools", END)
        return builder.compile(checkpointer=InMemorySaver())

    return build_refunds
