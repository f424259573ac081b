"""Workshop 2: the exercises and the quiz."""

import re
from random import Random
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import (
    ModelRequest,
    ModelResponse,
    SummarizationMiddleware,
    dynamic_prompt,
    wrap_model_call,
)
from langchain.tools import ToolRuntime, tool
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    RemoveMessage,
    ToolMessage,
    trim_messages,
)
from langchain_core.messages.utils import count_tokens_approximately
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore

from course_lib.graphs.approval_agent import Customer
from course_lib.models import ScriptedModel, call_tool
from course_lib.practice import Case, Exercise, Turn, load_quiz, made_up
from whiteboard import Trace

quiz = load_quiz("long_conversations")


def _conversation(*earlier: str | int, now: str) -> Case:
    """Earlier turns, and then a new message. A number stands for a turn in which that order is looked up."""
    messages: list[BaseMessage] = []
    for turn in earlier:
        if isinstance(turn, str):
            messages += [HumanMessage(turn), AIMessage("I see.")]
            continue
        call = {"name": "order_status", "args": {"order_number": turn}, "id": f"call_{turn}"}
        messages += [
            HumanMessage(f"Where is order {turn}?"),
            AIMessage("", tool_calls=[call]),
            ToolMessage("It is with the courier.", tool_call_id=f"call_{turn}"),
            AIMessage("It arrives on Friday."),
        ]
    return Case({"messages": [*messages, HumanMessage(now)]})


def _new_conversations(dice: Random) -> list[Case]:
    turns: list[str | int] = [f"I am {made_up.first_name(dice)}.", dice.randint(2000, 9000)]
    return [_conversation("Hello.", *order, now="Thanks!") for order in (turns, turns[::-1])]


def _tidying(node: Any) -> CompiledStateGraph:
    return StateGraph(MessagesState).add_node("tidy", node).add_edge(START, "tidy").compile()


@Exercise.from_solution(
    "Mend the tidying node",
    graph=_tidying,
    cases=[
        _conversation("I am Ada.", "I like tea.", now="Is the mug in stock?"),
        _conversation("I am Omar.", 1042, now="Thanks!"),
        _conversation(now="Hello!"),
    ],
    new_cases=_new_conversations,
    keys=["messages"],
    hints=[
        "`add_messages` merges a shorter list into the old one. What must you return to delete a message?",
        "List the places of the human messages. Everything before the last but one of them must go.",
        "A conversation may have only one turn. Then nothing is deleted.",
    ],
)
def mend_tidy_node() -> object:
    def tidy(state: MessagesState) -> dict:
        messages = state["messages"]
        # begin solution
        # blank: return {"messages": messages[-3:]}
        starts = [place for place, message in enumerate(messages) if message.type == "human"]
        cut = min(starts[-2:])
        return {"messages": [RemoveMessage(id=str(message.id)) for message in messages[:cut]]}
        # end solution

    return tidy


def _sent(trace: Trace) -> list[str]:
    return [f"{message['role']}: {message['content']}" for message in trace.model_calls[-1]["prompt"]]


@Exercise.from_solution(
    "Complete the trimming middleware",
    graph=lambda wrapper: create_agent(
        ScriptedModel(["Of course."]), system_prompt="Be brief.", middleware=[wrapper]
    ),
    cases=[
        _conversation("I am Ada.", 1042, "I like tea.", now="Is the mug in stock?"),
        _conversation("I am Omar.", now="It leaks. " * 16 + "Help me."),  # 60 tokens in all
        _conversation("I am Omar.", now="It leaks. " * 17),  # 61
        _conversation("I am Mei.", now="It leaks. " * 30),
    ],
    new_cases=_new_conversations,
    keys=["messages"],
    measures={"the prompt": _sent},
    hints=[
        "Work out which messages to keep, and then return `handler(request.override(messages=kept))`.",
        '`trim_messages` needs `start_on="human"`. What does it return when nothing fits?',
    ],
)
def complete_trim_wrapper() -> object:
    @wrap_model_call
    def trim(request: ModelRequest, handler: Any) -> ModelResponse:
        # begin solution
        messages = request.messages
        kept: list = trim_messages(
            messages, max_tokens=60, token_counter=count_tokens_approximately, start_on="human"
        )
        asked = max(place for place, message in enumerate(messages) if message.type == "human")
        return handler(request.override(messages=kept or messages[asked:]))
        # end solution

    return trim


def _visits(*visits: tuple[str, str, str | None]) -> Case:
    """Each visit is a traveller, a thread, and the seat that they ask for, if any."""
    turns: list[Turn] = []
    replies: list = []
    for who, thread, seat in visits:
        text = f"I like seat {seat}." if seat else "Book me a flight."
        turns.append(Turn({"messages": [HumanMessage(text)]}, thread=thread, context=Customer(who)))
        replies += [call_tool("save_seat", seat=seat), "Noted."] if seat else ["Where to?"]
    return Case(*turns, args=[replies])


def _travel_agent(build: Any, replies: list) -> CompiledStateGraph:
    summariser = ScriptedModel(["The traveller wants a flight."] * 9, model_name="summariser")
    return build(ScriptedModel(replies), InMemorySaver(), InMemoryStore(), summariser)


def _seats_in_prompt(trace: Trace) -> list[str]:
    prompt = trace.model_calls[-1]["prompt"]
    system = " ".join(str(message["content"]) for message in prompt if message["role"] == "system")
    return sorted(set(re.findall(r"\b\d+[A-F]\b", system)))


@Exercise.from_solution(
    "Build a travel agent that remembers",
    graph=_travel_agent,
    cases=[
        _visits(("ada", "monday", "14C"), ("ada", "friday", None)),
        _visits(("ada", "monday", "14C"), ("omar", "friday", None)),
        _visits(("ada", "monday", "14C"), ("ada", "tuesday", "3F"), ("ada", "friday", None)),
        _visits(*[("mei", "monday", None)] * 4),
    ],
    new_cases=lambda dice: [_visits(("mei", "monday", f"{dice.randint(20, 99)}B"), ("mei", "friday", None))],
    keys=[],
    measures={
        "the list of seats in the system prompt": _seats_in_prompt,
        "the number of summaries": lambda trace: sum(c["model"] == "summariser" for c in trace.model_calls),
        "the number of messages in the state": lambda trace: len(trace.result["messages"]),
    },
    hints=[
        "Save the seat under a namespace that holds `runtime.context.id`, and always under the same key.",
        "A `@dynamic_prompt` function can read `request.runtime.store`. `get` returns `None` if nothing is saved.",
        'Add `SummarizationMiddleware(summariser, trigger=("messages", 6), keep=("messages", 2))`.',
    ],
)
def build_travel_desk() -> object:
    # begin solution
    def build_travel_agent(
        model: BaseChatModel, checkpointer: BaseCheckpointSaver, store: BaseStore, summariser: BaseChatModel
    ) -> CompiledStateGraph[Any, Customer]:
        @tool
        def save_seat(seat: str, runtime: ToolRuntime[Customer]) -> str:
            """Save the traveller's favourite seat."""
            store.put(("travellers", runtime.context.id), "seat", {"seat": seat})
            return "Saved."

        @dynamic_prompt
        def with_seat(request: ModelRequest[Customer]) -> str:
            item = store.get(("travellers", request.runtime.context.id), "seat")
            return "You book flights." + (f" The traveller likes seat {item.value['seat']}." if item else "")

        summaries: Any = SummarizationMiddleware(summariser, trigger=("messages", 6), keep=("messages", 2))
        return create_agent(
            model,
            [save_seat],
            middleware=[with_seat, summaries],
            context_schema=Customer,
            checkpointer=checkpointer,
            store=store,
        )

    # end solution
    return build_travel_agent
