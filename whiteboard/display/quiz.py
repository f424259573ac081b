"""A short quiz with feedback for every option. It needs no kernel."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from string import ascii_lowercase

from whiteboard.display.displayable import Displayable, Payload


@dataclass(frozen=True)
class Option:
    text: str
    feedback: str
    correct: bool = False


@dataclass(frozen=True)
class Question:
    text: str
    options: Sequence[Option]

    def __post_init__(self) -> None:
        if not 2 <= len(self.options) <= len(ascii_lowercase):
            raise ValueError(f"Give {self.text!r} from 2 to {len(ascii_lowercase)} options.")
        if not any(option.correct for option in self.options):
            raise ValueError(f"Mark the right option of {self.text!r} with correct=True.")


class Quiz(Displayable):
    """Text between `backticks` shows as code."""

    def __init__(self, questions: Sequence[Question]) -> None:
        if not questions:
            raise ValueError("A quiz needs at least one Question.")
        self.questions = list(questions)

    def __repr__(self) -> str:
        lines = ["Quiz (run the cell to answer)"]
        for number, question in enumerate(self.questions, 1):
            lines += ["", f"{number}. {question.text}"]
            lines += [f"   {ascii_lowercase[n]}) {option.text}" for n, option in enumerate(question.options)]
        return "\n".join(lines)

    def payload(self) -> Payload:
        return {"kind": "quiz", "questions": [asdict(question) for question in self.questions]}
