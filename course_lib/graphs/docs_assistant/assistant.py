"""The whole assistant: a router, around an orchestrator, around corrective-RAG workers."""

from langchain_core.language_models import BaseChatModel
from langgraph.graph.state import CompiledStateGraph

from .corrective_rag import build_corrective_rag
from .orchestrator import build_orchestrator
from .parallel import fuse
from .passages import Passage, Search
from .routing import build_router


def build_docs_assistant(
    smart: BaseChatModel, fast: BaseChatModel, searches: dict[str, Search]
) -> CompiledStateGraph:
    def search(query: str) -> list[Passage]:
        return fuse(one(query) for one in searches.values())

    researcher = build_corrective_rag(smart, fast, search)
    orchestrator = build_orchestrator(smart, researcher)
    return build_router(fast, orchestrator, search)
