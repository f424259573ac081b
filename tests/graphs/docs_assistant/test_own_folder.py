"""A folder and questions, both model-written, that the assistant and the fake were not adjusted to."""

from collections import Counter
from pathlib import Path

import pytest

from course_lib.graphs.docs_assistant.assistant import build_docs_assistant
from course_lib.graphs.docs_assistant.passages import NOT_FOUND
from course_lib.models.fake import WordEmbeddings
from course_lib.services.docs_search import DocsSearch

# Each question, with every piece that its answer must hold.
COVERED = {
    "How do I apply for a plot?": ["Fill in the form", "proof", "deposit"],
    "How long is the waiting list?": ["14 months"],
    "Who can join the society?": ["parish"],
    "What is the rent for a half plot?": ["Half plot", "Yearly rent", "$32"],
    "How big is a full plot?": ["Full plot", "250"],
    "When is the rent due?": ["1 October"],
    "Do pensioners get a discount?": ["20 percent"],
    "How much is the deposit?": ["$25"],
    "Are dogs allowed?": ["on a lead"],
    "How many hens can I keep?": ["4 hens"],
    "Can I bring carpet onto the site?": ["must not", "carpet"],
    "Is barbed wire ok?": ["must not", "barbed wire"],
    "What is banned?": ["must not", "tyres", "glyphosate"],
    "How long can a shed be?": ["2.4"],
    "When can I have a bonfire?": ["November to March"],
    "What's the code for the main gate?": ["4417"],
    "When are the taps turned off?": ["December"],
    "Can I use a hosepipe?": ["20 minutes"],
    "Which tools does the society lend?": ["wheelbarrow", "loppers"],
    "Can I borrow a rotavator?": ["lends", "rotavator"],
    "Who won the summer show in 2024?": ["Priya"],
    "How much does horse manure cost?": ["$2"],
    "How do I start a compost heap?": ["twigs", "layers", "once a month"],
    "Where do bindweed roots go?": ["Bindweed", "red skip"],
    "What do I do with broken glass?": ["glass", "metal bin"],
}
NEAR_MISSES = [
    "Are cats welcome on the site?",
    "How many ducks may members keep?",
    "What is the code for the side gate?",
    "Who won the summer show in 2022?",
    "Who won the autumn show in 2024?",
    "How much does cow manure cost?",
    "Do students get a discount on the rent?",
    "How long can a greenhouse be?",
    "How high can a shed be?",
    "What is the yearly rent for a double plot?",
    "When is the main gate unlocked?",
    "Can sprinklers be used?",
    "How do I give up my plot?",
    "Where do nettle roots go?",
    "When are the lights turned off?",
]


@pytest.mark.slow
def test_answers_are_whole_and_near_misses_are_owned_up_to(model):
    docs = DocsSearch(Path(__file__).with_name("allotments"), WordEmbeddings())
    assistant = build_docs_assistant(model, model, docs.searches)

    def outcome(question):
        answer = assistant.invoke({"question": question})["answer"]
        if answer == NOT_FOUND:
            return "declined"
        is_right = question in COVERED and all(piece in answer for piece in COVERED[question])
        if "may not be the answer" in answer:
            return "right, with a warning" if is_right else "warned"
        if not is_right:
            print(question, answer)
        return "right" if is_right else "wrong"

    covered, near = Counter(map(outcome, COVERED)), Counter(map(outcome, NEAR_MISSES))
    print(f"covered: {dict(covered)}; near misses: {dict(near)}")
    assert covered["right"] + covered["right, with a warning"] >= 0.7 * len(COVERED)
    assert covered["wrong"] + near["wrong"] <= 0.1 * (len(COVERED) + len(NEAR_MISSES))
