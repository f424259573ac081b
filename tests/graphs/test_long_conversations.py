"""Workshop 2's builders, and what it says about the libraries without showing it."""

from random import Random

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import SummarizationMiddleware
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.messages.utils import count_tokens_approximately
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.base import InvalidNamespaceError
from langgraph.store.memory import InMemoryStore

from course_lib.graphs.approval_agent import Customer
from course_lib.graphs.remembering_agent import build_remembering_agent, facts_of
from course_lib.graphs.running_summary import build_summary_agent, build_summary_chat
from course_lib.graphs.trimming import build_deleting_chat, build_trimming_chat, older, recent
from course_lib.models import ScriptedModel, call_tool
from course_lib.models.fake import WordEmbeddings
from course_lib.services.storage import open_store

THREAD = {"configurable": {"thread_id": "1"}}


def conversation(dice):
    messages = []
    for turn in range(dice.randint(1, 6)):
        messages.append(HumanMessage("word " * dice.randint(1, 30)))
        ids = [f"{turn}-{place}" for place in range(dice.randint(0, 3))]
        messages.append(AIMessage("Well.", tool_calls=[{"name": "look", "args": {}, "id": id} for id in ids]))
        messages += [ToolMessage("found " * dice.randint(1, 20), tool_call_id=id) for id in ids]
    return messages


def unanswered_or_orphaned(messages):
    calls = {call["id"] for message in messages for call in getattr(message, "tool_calls", [])}
    return calls ^ {message.tool_call_id for message in messages if message.type == "tool"}


def test_recent_keeps_as_many_whole_turns_as_fit_and_at_least_one():
    dice = Random(0)
    for _ in range(200):
        messages, budget = conversation(dice), dice.randint(0, 400)
        tails = [messages[place:] for place, message in enumerate(messages) if message.type == "human"]
        fitting = [tail for tail in tails if count_tokens_approximately(tail) <= budget]
        assert recent(messages, budget) == (fitting[0] if fitting else tails[-1])
        assert older(messages, budget) + recent(messages, budget) == messages


@pytest.mark.parametrize("build", [build_summary_chat, build_summary_agent])
def test_a_summary_never_parts_a_call_from_its_result(build):
    dice = Random(1)
    for _ in range(15):
        model = ScriptedModel(["Yes."])
        graph = build(model, InMemorySaver(), dice.randint(2, 200), ScriptedModel(["They talked."]))
        graph.invoke({"messages": [*conversation(dice), HumanMessage("And?")]}, THREAD)
        assert not unanswered_or_orphaned(model.prompts[0])
        assert model.prompts[0][-1].text == "And?"


def test_trimming_and_deleting_send_the_same_prompts_and_keep_different_states():
    sent, kept = [], []
    for build in [build_trimming_chat, build_deleting_chat]:
        model = ScriptedModel(["I see."] * 6)
        graph = build(model, InMemorySaver(), 25)
        states = [graph.invoke({"messages": [f"Turn {number}."]}, THREAD) for number in range(6)]
        sent.append([[message.text for message in prompt] for prompt in model.prompts])
        kept.append(len(states[-1]["messages"]))
    assert sent[0] == sent[1]
    assert kept == [12, 4]


@pytest.mark.parametrize("build", [build_summary_chat, build_summary_agent])
def test_each_summary_builds_on_the_last_and_reaches_the_prompt(build):
    model, summariser = ScriptedModel(["I see."] * 9), ScriptedModel([f"Summary {n}." for n in range(9)])
    graph = build(model, InMemorySaver(), 60, summariser)
    for number in range(9):
        graph.invoke({"messages": [f"This is turn number {number}."]}, THREAD)
    assert "Summary 0." in str(summariser.prompts[1])
    assert f"Summary {len(summariser.prompts) - 1}." in str(model.prompts[-1])


def test_the_middleware_never_summarises_without_a_trigger():
    summaries = SummarizationMiddleware(ScriptedModel([]), keep=("messages", 2))
    agent = create_agent(ScriptedModel(["Yes."]), middleware=[summaries])
    assert len(agent.invoke({"messages": ["word " * 500] * 100})["messages"]) == 101


def test_facts_are_saved_corrected_found_and_forgotten_for_one_customer_only(either_database):
    def visit(customer, text, *calls):
        model = ScriptedModel([*calls, "Noted."])
        agent = build_remembering_agent(model, InMemorySaver(), store)
        state = agent.invoke({"messages": [text]}, THREAD, context=Customer(customer))
        return model.prompts[-1][0].text, state["messages"][-2].text

    with open_store(WordEmbeddings()) as store:
        facts = [("city", "I live in Oslo."), *((f"tea{n}", f"I own {n} teapots.") for n in range(4))]
        visit("ada", "Hello.", [call_tool("remember", topic=topic, fact=fact) for topic, fact in facts])
        visit("adam", "Hello.", call_tool("remember", topic="city", fact="I live in Cairo."))
        visit("ada", "Hello.", call_tool("remember", topic="city", fact="I live in Bergen."))
        prompt, _ = visit("ada", "Where do I live?")
        assert "Bergen" in prompt and "Oslo" not in prompt and "Cairo" not in prompt
        assert prompt.count("\n- ") == 3
        assert "Bergen" not in visit("ada", "Where do I live?", call_tool("forget", topic="city"))[0]
        assert "Nothing is saved" in visit("ada", "Hello.", call_tool("forget", topic="city"))[1]
        assert "Cairo" in visit("adam", "Where do I live?")[0]


def test_a_search_covers_a_prefix_and_lists_ten_and_a_namespace_has_no_full_stop():
    store = InMemoryStore()
    for number in range(12):
        store.put(facts_of(Customer(str(number))), "key", {})
    assert len(store.search(("customers",))) == 10
    with pytest.raises(InvalidNamespaceError):
        store.put(facts_of(Customer("ada@shop.example")), "key", {})
