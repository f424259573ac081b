from langchain.agents import create_agent
from langchain_core.messages import AIMessage
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command

from course_lib.practice.exercises import agents
from course_lib.practice.exercises.agents import build_capped_agent, complete_agent_loop, mend_tools_node
from course_lib.services.stockroom import check_stock, order_status
from tests.practice.answers import edited, exercise_tests, right, wrong


def tools_given_whole_calls(state):
    tools = {tool.name: tool for tool in (order_status, check_stock)}
    return {"messages": [tools[call["name"]].invoke(call) for call in state["messages"][-1].tool_calls]}


def capped_by_counting_replies(model, tools, max_rounds):
    def ask(state):
        if sum(message.type == "ai" for message in state["messages"]) == max_rounds:
            return Command(update={"messages": [AIMessage("I will ask a colleague.")]}, goto=END)
        reply = model.bind_tools(tools).invoke(state["messages"])
        return Command(update={"messages": [reply]}, goto="act" if reply.tool_calls else END)

    builder = StateGraph(MessagesState).add_node(ask).add_node("act", ToolNode(tools))
    return builder.add_edge(START, "ask").add_edge("act", "ask").compile()


TestExercises = exercise_tests(
    agents,
    right(mend_tools_node, tools_given_whole_calls),
    wrong(
        mend_tools_node,
        edited('"messages": results', '"messages": results[-1:]'),
        says="list of tool results",
    ),
    wrong(mend_tools_node, edited('call["id"]', 'call["name"]'), says="calls with no result"),
    right(complete_agent_loop, create_agent),
    wrong(complete_agent_loop, edited(".bind_tools(tools)", ""), says="`messages`"),
    wrong(complete_agent_loop, edited('builder.add_edge("tools", "think")', ""), says="`messages`"),
    right(build_capped_agent, capped_by_counting_replies),
    wrong(build_capped_agent, edited(">= max_rounds", "> max_rounds"), says="`messages`"),
    wrong(build_capped_agent, edited('state.get("rounds", 0) + 1', "1"), says="stopped"),
    wrong(build_capped_agent, edited(">= max_rounds", ">= 2"), says="`messages`"),
)
