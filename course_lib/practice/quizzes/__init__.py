"""Each notebook's quiz, kept as a TOML file in this folder."""

import tomllib
from pathlib import Path

from whiteboard.display.quiz import Option, Question, Quiz


def load_quiz(name: str) -> Quiz:
    """The quiz in `<name>.toml`."""
    data = tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))
    return Quiz([_question(**question) for question in data["question"]])


def _question(ask: str, answer: str, options: dict[str, str]) -> Question:
    if answer not in options:
        raise ValueError(f"The answer to {ask!r} must be one of its options, word for word.")
    return Question(ask, [Option(text, feedback, text == answer) for text, feedback in options.items()])
