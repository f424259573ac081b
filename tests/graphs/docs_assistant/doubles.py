"""Stand-ins that force a graph down one branch."""

from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableLambda

PAGE = {"source": "tuning.md", "text": "Raise `hnsw.ef_search` to improve recall."}


class Scripted:
    """A model that gives these replies in turn, then repeats the last. It keeps its prompts."""

    def __init__(self, *replies):
        self.replies, self.prompts = replies, []

    def invoke(self, messages):
        self.prompts.append("\n".join(message.text for message in messages))
        reply = self.replies[min(len(self.prompts), len(self.replies)) - 1]
        return AIMessage(reply) if isinstance(reply, str) else reply

    def with_structured_output(self, schema):
        return RunnableLambda(lambda messages: schema(**self.invoke(messages)))


def path(graph, question):
    """The nodes that ran, in order, and the last one's update."""
    updates = list(graph.stream({"question": question}, stream_mode="updates"))
    return [name for update in updates for name in update], next(iter(updates[-1].values()))
