import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langgraph.errors import GraphRecursionError
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode

from course_lib.graphs.agent import build_agent, run_tool
from course_lib.graphs.tool_node_agent import build_tool_node_agent
from course_lib.models import ScriptedModel
from course_lib.models.fake import FakeChatModel
from course_lib.services.stockroom import check_stock, order_status

TOOLS = [order_status, check_stock]
BOTH = {"messages": ["Where is order 1042, and is the teapot in stock?"]}
both_builders = pytest.mark.parametrize("build", [build_agent, build_tool_node_agent])


def asking_for(name, **args):
    return AIMessage("", tool_calls=[{"name": name, "args": args, "id": "call"}])


@both_builders
def test_one_tools_step_answers_both_calls(build):
    asked, ran, answered = build(FakeChatModel(), TOOLS).stream(BOTH)
    calls, results = asked["agent"]["messages"][0].tool_calls, ran["tools"]["messages"]
    assert [result.name for result in results] == ["order_status", "check_stock"]
    assert [result.tool_call_id for result in results] == [call["id"] for call in calls]
    assert all(fact in answered["agent"]["messages"][0].text for fact in ("Friday", "4 left"))


@both_builders
def test_a_greeting_is_a_single_agent_update(build):
    assert [list(event) for event in build(FakeChatModel(), TOOLS).stream({"messages": ["Hello!"]})] == [
        ["agent"]
    ]


@pytest.mark.parametrize(("tools", "used"), [([], []), ([check_stock], ["check_stock"])])
def test_a_tool_that_is_switched_off_is_not_used(tools, used):
    messages = build_agent(FakeChatModel(), tools).invoke(BOTH)["messages"]
    assert [message.name for message in messages if message.type == "tool"] == used
    assert "Friday" not in messages[-1].text


@both_builders
def test_a_tools_error_goes_back_to_the_model(build):
    *_, result, answer = build(FakeChatModel(), TOOLS).invoke({"messages": ["Where is order 9999?"]})[
        "messages"
    ]
    assert result.status == "error"
    assert "no order 9999" in answer.text


@both_builders
@pytest.mark.parametrize("call", [asking_for("order_status"), asking_for("order_pizza", size=12)])
def test_a_broken_call_goes_back_to_the_model(build, call):
    model = ScriptedModel([call, "Sorry."])
    *_, result, answer = build(model, TOOLS).invoke(BOTH)["messages"]
    assert (result.status, answer.text) == ("error", "Sorry.")


def test_a_bug_in_a_tool_stops_the_run_unless_it_raises_value_error():
    @tool
    def divide(by: str) -> float:
        """Divide one by a number."""
        return 1 / int(by)

    with pytest.raises(ZeroDivisionError):
        run_tool(asking_for("divide", by="0").tool_calls[0], [divide])
    assert "invalid literal" in run_tool(asking_for("divide", by="two").tool_calls[0], [divide]).text


@both_builders
def test_a_model_that_never_stops_asking_meets_the_limit(build):
    calls = [asking_for("check_stock", product="mug") for _ in range(20)]
    with pytest.raises(GraphRecursionError, match="12"):
        build(ScriptedModel(calls), TOOLS).invoke(BOTH)


def test_by_default_the_ready_made_parts_let_a_tools_exception_end_the_run():
    bare = StateGraph(MessagesState).add_node(ToolNode(TOOLS)).add_edge(START, "tools").compile()
    assert bare.invoke({"messages": [asking_for("order_status")]})["messages"][-1].status == "error"
    with pytest.raises(ValueError, match="no order 9999"):
        bare.invoke({"messages": [asking_for("order_status", order_number=9999)]})
    with pytest.raises(ValueError, match="no order 9999"):
        create_agent(FakeChatModel(), TOOLS).invoke({"messages": ["Where is order 9999?"]})


def test_the_streams_agree_with_invoke():
    agent = build_agent(FakeChatModel(), TOOLS)
    texts = [message.text for message in agent.invoke(BOTH)["messages"]]
    *_, last_state = agent.stream(BOTH, stream_mode="values")
    pieces = [
        p.text
        for p, where in agent.stream(BOTH, stream_mode="messages")
        if where["langgraph_node"] == "agent"
    ]
    assert [message.text for message in last_state["messages"]] == texts
    assert len(pieces) > 5
    assert "".join(pieces) == texts[-1]
