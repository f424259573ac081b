"""Every kind of mistake on differently built graphs, and no alarm on correct ones."""

import re
import runpy
from collections import Counter
from importlib import import_module
from pathlib import Path

import pytest

from tests.whiteboard.findings.example import Example, run

HERE = Path(__file__).parent

# What the files in reported/ do not say themselves.
INTENT_UNKNOWN = {
    "checkpointer_missing",
    "list_overwritten_no_reducer",
    "reducer_list_not_cleared",
    "state_leaks_between_runs",
    "list_replaced_on_purpose",
    "nothing_new_to_add",
    "static_plus_router_on_purpose",
    "thread_remembers_on_purpose",
}
INVOLVED = {
    "join_never_fires": ("card",),
    "join_runs_twice": ("tea", "butter"),
    "route_to_unknown_node": ("repair",),
    "subgraph_key_not_shared": ("print_label",),
    "tool_call_unanswered": ("plan",),
}


def reported(path):
    def play():
        file = runpy.run_path(path)
        again = [file["inputs"]] if file.get("RUN_TWICE") else []
        return run(file["graph"], file["inputs"], file["config"], then=again)

    culprits = runpy.run_path(path)["CULPRITS"]
    level = "note" if path.stem in INTENT_UNKNOWN else "mistake" if culprits else None
    kind = path.stem if culprits else None
    return Example(path.stem, play, kind, culprits, INVOLVED.get(path.stem, ()), level)


def written(path):
    module = import_module(f"tests.whiteboard.findings.examples.{path.stem}")
    return [example for example in vars(module).values() if isinstance(example, Example)]


EXAMPLES = [reported(path) for path in sorted(HERE.glob("reported/*/*.py"))]
EXAMPLES += [example for path in sorted(HERE.glob("examples/*.py")) for example in written(path)]
FAULTY = [example for example in EXAMPLES if example.culprits]
CORRECT = [example for example in EXAMPLES if not example.culprits]


def names(text, name):
    return re.search(rf"\b{re.escape(name)}\b", text)


@pytest.mark.parametrize("example", FAULTY, ids=lambda example: example.name)
def test_a_mistake_is_explained(example):
    trace = example.play()
    texts = [finding.text for finding in trace.findings]
    said = " ".join(texts)
    assert [culprit for culprit in example.culprits if not names(said, culprit)] == [], said
    assert len(texts) <= 3, said
    assert all(any(names(text, culprit) for culprit in example.culprits) for text in texts), said
    ran = {node for step in trace.steps for node in step.nodes}
    bystanders = ran - {*example.culprits, *example.involved}
    assert [node for node in bystanders if re.search(f'[`"]{node}[`"]', said)] == [], said
    if example.level == "mistake" or trace.error:
        assert "mistake" in [finding.level for finding in trace.findings], said


@pytest.mark.parametrize("example", CORRECT, ids=lambda example: example.name)
def test_a_correct_graph_is_left_in_peace(example):
    trace = example.play()
    assert trace.status in ("finished", "paused"), trace.error
    assert [finding.text for finding in trace.findings if finding.level != example.level] == []


def test_every_kind_has_two_graphs_and_a_look_alike():
    graphs = Counter(example.kind for example in FAULTY)
    assert min(graphs.values()) >= 2
    assert set(graphs) == {example.kind for example in CORRECT} - {None}
