from datetime import date
from enum import Enum
from typing import Literal, TypedDict

import pytest
from pydantic import BaseModel, Field, create_model

from course_lib.models.fake.prompt import NO_RULE
from tests.models.fake.asking import ask


def field(text, **definition):
    return ask(text, schema=create_model("Form", **definition)).model_dump()


class Size(Enum):
    SMALL = "small"
    LARGE = "large"


@pytest.mark.parametrize(
    ("text", "name", "kind", "value"),
    [
        ("Write to ada@mail.example today", "email", str, "ada@mail.example"),
        ("Grace Hill is forty-two years old", "name", str, "Grace Hill"),
        ("Grace Hill is forty-two years old", "age", int, 42),
        ("It cost $1,250.50 for 3", "price", float, 1250.5),
        ("Book it in New York on Friday", "city", str, "New York"),
        ("Book it in New York on Friday", "date", str, "Friday"),
        ("Order AB-1042 is late", "order_id", str, "AB-1042"),
        ("My blood type is AB, I think", "blood_type", str, "AB"),
        ("Paint it green", "colour", str, "green"),
        ("The kettle, it leaks", "product", str, "kettle"),
        ("A big one", "size", Size, Size.LARGE),
        ("Any one", "size", Size | None, None),
        ("Fix it immediately", "is_urgent", bool, True),
        ("No hurry", "is_urgent", bool, False),
        ("This is not urgent", "is_urgent", bool, False),
        ("Set it to 2", "level", Literal[1, 2, 3], 2),
        ("France in 2020", "population", int | None, None),
        ("About 1e400", "count", int | None, None),
        ("France in 2020", "year", int, 2020),
        ("Due on 2030-05-03", "day", date, date(2030, 5, 3)),
        ("Orders 7, 8 and 9", "order_numbers", list[int], [7, 8, 9]),
        ("Nothing here", "email", str | None, None),
        ("Nothing here", "species", str, NO_RULE),
    ],
)
def test_a_field_is_filled_by_its_name_and_type(text, name, kind, value):
    assert field(text, **{name: (kind, ...)}) == {name: value}


def test_numbers_go_to_the_field_that_they_stand_beside():
    assert field("Add 3 to order 1042", order=(int, ...), quantity=(int, ...)) == {
        "order": 1042,
        "quantity": 3,
    }


def test_of_two_listed_choices_it_takes_the_one_asked_about():
    tree = (str, Field("", description="The tree to fell, one of oak, ash or elm"))
    assert field("The oak is fine. Should the elms go?", tree=tree) == {"tree": "elm"}
    assert field("Nice day", tree=tree) == {"tree": ""}


def test_a_required_number_is_never_invented():
    with pytest.raises(ValueError, match="no value for the field 'age'.*COURSE_MODEL"):
        field("Nothing here", age=(int, ...))


def test_typed_dicts_json_schemas_and_nesting():
    class Joke(TypedDict):
        setup: str
        punchline: str

    class Person(BaseModel):
        name: str

    class Letter(BaseModel):
        sender: Person
        tone: Literal["positive", "negative"]

    assert "owls" in ask("Tell a joke about owls", schema=Joke)["setup"]
    assert ask("I'm Ada and I hate it", schema=Letter) == Letter(sender=Person(name="Ada"), tone="negative")
    schema = {"title": "Age", "type": "object", "properties": {"age": {"type": "integer"}}}
    assert ask("I am 9", schema=schema) == {"age": 9}


def test_an_answer_with_its_sources():
    text = "Context:\n[a.md] Owls hunt at night.\n\n[b.md] Bees dance.\n\nQuestion: When do owls hunt?"
    filled = field(text, answer=(str, ...), sources=(list[str], ...))
    assert filled == {"answer": "Owls hunt at night.", "sources": ["a.md"]}


def test_extraction_without_a_schema():
    assert ask("Mail a@one.example or b@two.example", "Extract the emails.") == "a@one.example, b@two.example"
    assert ask("Nice day", "Extract the person's name.") == NO_RULE


@pytest.mark.parametrize(
    ("text", "name", "kind", "limits"),
    [
        ("See you tomorrow", "day", date, {}),
        ("I paid 300", "floor", int, {"le": 9}),
        ("The long history of tea", "title", str, {"max_length": 10}),
        ("Nothing here", "size", tuple[int, int], {}),
    ],
)
def test_a_value_that_the_field_does_not_allow_is_no_value(text, name, kind, limits):
    assert field(text, **{name: (kind | None, Field(None, **limits))}) == {name: None}
    with pytest.raises(ValueError, match=f"no value for the field '{name}'"):
        field(text, **{name: (kind, Field(**limits))})


def test_a_choice_with_a_default_keeps_it_without_evidence():
    assert field("Weather in Oslo", unit=(Literal["c", "f"], "c")) == {"unit": "c"}


@pytest.mark.parametrize(("review", "stars"), [("Fine, three stars", 3), ("I love it", 5), ("I hate it", 1)])
def test_a_reviews_rating_follows_the_review(review, stars):
    assert field(review, rating=(int, Field(ge=1, le=5))) == {"rating": stars}


def test_a_list_of_objects_has_one_for_each_clause_that_fills_it():
    person = create_model("Person", name=(str, ...), age=(int, ...))
    assert field("Ada is 36 and Omar is 40. It rains.", people=(list[person], ...)) == {
        "people": [{"name": "Ada", "age": 36}, {"name": "Omar", "age": 40}]
    }


@pytest.mark.parametrize(
    ("text", "language"), [("Do you teach French?", "french"), ("Are you open?", "none")]
)
def test_asked_to_extract_it_takes_the_choice_that_the_text_names(text, language):
    form = create_model("Form", language=(Literal["french", "german", "none"], ...))
    instruction = "Extract the language. If the question names no language, answer none."
    assert ask(text, instruction, schema=form).language == language


def test_a_query_drops_its_first_words_to_fit_its_field():
    assert field("steel bicycle frames", query=(str, Field(max_length=15))) == {"query": "bicycle frames"}
