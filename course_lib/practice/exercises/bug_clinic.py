"""The bug clinic: broken graphs to mend, the most common traps first."""

import operator
from collections.abc import Callable
from typing import Annotated, Any, TypedDict
from weakref import WeakKeyDictionary

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, StateGraph, add_messages
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, Send, interrupt

from course_lib.practice import Case, Exercise
from course_lib.whiteboard import Trace, record
from course_lib.whiteboard.display.quiz import Option, Question, Quiz

quiz = Quiz(
    [
        Question(
            "A node ran, and the key that it should have changed is as it was. Where do you look first?",
            [
                Option(
                    "At what the node returned",
                    "Only a returned key that the state declares reaches the board.",
                    correct=True,
                ),
                Option("At the edges", "The node ran, so the edges did their job."),
                Option("At the checkpointer", "It saves the board. It has no say in what lands there."),
            ],
        ),
        Question(
            "Every old entry of a list is suddenly there twice. What is the likely cause?",
            [
                Option(
                    "The key has no reducer", "Then the list would be replaced, and entries would go missing."
                ),
                Option(
                    "A node returned the old entries too",
                    "The reducer added them to those that it already had.",
                    correct=True,
                ),
                Option("The recursion limit is too high", "The limit only ends a run. It writes nothing."),
            ],
        ),
        Question(
            "A loop ends in `GraphRecursionError`. What do you do first?",
            [
                Option("Raise `recursion_limit`", "If the laps make no progress, the run only fails later."),
                Option("Add a fixed edge to `END`", "It fires beside the router, which still goes round."),
                Option(
                    "Compare two laps on the board",
                    "Does the key that the router reads move towards the way out?",
                    correct=True,
                ),
            ],
        ),
        Question(
            "A run finishes with no findings. What do you know?",
            [
                Option(
                    "The graph is right",
                    "The whiteboard cannot know what you meant. Only a test of the result can.",
                ),
                Option(
                    "This run showed none of the known traps",
                    "Another input, or your own logic, can still be wrong.",
                    correct=True,
                ),
                Option("Every node ran", "A router may rightly leave nodes out."),
            ],
        ),
    ]
)


def _coupon_blank() -> object:
    class Sale(TypedDict):
        price: int
        coupon: str
        to_pay: int

    def read_coupon(state: Sale) -> dict:
        return {"discount": 5 if state["coupon"] == "TEA5" else 0}

    def charge(state: Sale) -> dict:
        return {"to_pay": state["price"] - state.get("discount", 0)}  # type: ignore[operator]

    def build_coupon() -> CompiledStateGraph:
        builder = StateGraph(Sale)
        builder.add_node("read_coupon", read_coupon)
        builder.add_node("charge", charge)
        builder.add_edge(START, "read_coupon")
        builder.add_edge("read_coupon", "charge")
        builder.add_edge("charge", END)
        return builder.compile()

    return build_coupon


def _coupon_solved() -> object:
    class Sale(TypedDict):
        price: int
        coupon: str
        discount: int
        to_pay: int

    def read_coupon(state: Sale) -> dict:
        return {"discount": 5 if state["coupon"] == "TEA5" else 0}

    def charge(state: Sale) -> dict:
        return {"to_pay": state["price"] - state["discount"]}

    def build_coupon() -> CompiledStateGraph:
        builder = StateGraph(Sale)
        builder.add_node("read_coupon", read_coupon)
        builder.add_node("charge", charge)
        builder.add_edge(START, "read_coupon")
        builder.add_edge("read_coupon", "charge")
        builder.add_edge("charge", END)
        return builder.compile()

    return build_coupon


mend_coupon = Exercise(
    "Mend the coupon",
    blank=_coupon_blank,
    solved=_coupon_solved,
    cases=[
        Case({"price": 24, "coupon": "TEA5"}),
        Case({"price": 8, "coupon": ""}),
        Case({"price": 40, "coupon": "TEA5"}),
    ],
    keys=["to_pay"],
    hints=[
        "`read_coupon` returns the discount. Does it reach the board?",
        "The board has only the keys that `Sale` declares.",
    ],
)


def _postage_blank() -> object:
    class Package(TypedDict):
        kilos: int
        postage: int
        stamp: str

    def weigh(state: Package) -> None:
        state["postage"] = 3 + 2 * state["kilos"]

    def frank(state: Package) -> dict:
        return {"stamp": f"${state['postage']} paid"}

    def build_postage() -> CompiledStateGraph:
        builder = StateGraph(Package)
        builder.add_node("weigh", weigh)
        builder.add_node("frank", frank)
        builder.add_edge(START, "weigh")
        builder.add_edge("weigh", "frank")
        builder.add_edge("frank", END)
        return builder.compile()

    return build_postage


def _postage_solved() -> object:
    class Package(TypedDict):
        kilos: int
        postage: int
        stamp: str

    def weigh(state: Package) -> dict:
        return {"postage": 3 + 2 * state["kilos"]}

    def frank(state: Package) -> dict:
        return {"stamp": f"${state['postage']} paid"}

    def build_postage() -> CompiledStateGraph:
        builder = StateGraph(Package)
        builder.add_node("weigh", weigh)
        builder.add_node("frank", frank)
        builder.add_edge(START, "weigh")
        builder.add_edge("weigh", "frank")
        builder.add_edge("frank", END)
        return builder.compile()

    return build_postage


mend_postage = Exercise(
    "Mend the postage",
    blank=_postage_blank,
    solved=_postage_solved,
    cases=[Case({"kilos": kilos, "postage": 0}) for kilos in (2, 1, 10)],
    keys=["postage", "stamp"],
    hints=[
        "What does `weigh` return?",
        "A node gets a copy of the board. To change a key, return it in a dict.",
    ],
)


def _chat_blank() -> object:
    class Chat(TypedDict):
        messages: list[AnyMessage]

    def welcome(state: Chat) -> dict:
        return {"messages": [AIMessage("Welcome to the shop.")]}

    def confirm(state: Chat) -> dict:
        wish = state["messages"][0].text
        return {"messages": [AIMessage(f"You asked for: {wish}")]}

    def build_chat() -> CompiledStateGraph:
        builder = StateGraph(Chat)
        builder.add_node("welcome", welcome)
        builder.add_node("confirm", confirm)
        builder.add_edge(START, "welcome")
        builder.add_edge("welcome", "confirm")
        builder.add_edge("confirm", END)
        return builder.compile()

    return build_chat


def _chat_solved() -> object:
    class Chat(TypedDict):
        messages: Annotated[list[AnyMessage], add_messages]

    def welcome(state: Chat) -> dict:
        return {"messages": [AIMessage("Welcome to the shop.")]}

    def confirm(state: Chat) -> dict:
        wish = state["messages"][0].text
        return {"messages": [AIMessage(f"You asked for: {wish}")]}

    def build_chat() -> CompiledStateGraph:
        builder = StateGraph(Chat)
        builder.add_node("welcome", welcome)
        builder.add_node("confirm", confirm)
        builder.add_edge(START, "welcome")
        builder.add_edge("welcome", "confirm")
        builder.add_edge("confirm", END)
        return builder.compile()

    return build_chat


mend_chat = Exercise(
    "Mend the conversation",
    blank=_chat_blank,
    solved=_chat_solved,
    cases=[Case({"messages": [HumanMessage(wish)]}) for wish in ("A blue teapot", "Two mugs", "Green tea")],
    hints=[
        "Where is the customer's message after step 1?",
        "Give it the reducer `add_messages`, from `langgraph.graph`. `Annotated` comes from `typing`.",
    ],
)


def _bill_blank() -> object:
    class Bill(TypedDict):
        charges: Annotated[list[int], operator.add]
        wrapped: bool
        total: int

    def wrap(state: Bill) -> Bill:
        state["wrapped"] = True
        return state

    def add_up(state: Bill) -> dict:
        return {"total": sum(state["charges"])}

    def build_bill() -> CompiledStateGraph:
        builder = StateGraph(Bill)
        builder.add_node("wrap", wrap)
        builder.add_node("add_up", add_up)
        builder.add_edge(START, "wrap")
        builder.add_edge("wrap", "add_up")
        builder.add_edge("add_up", END)
        return builder.compile()

    return build_bill


def _bill_solved() -> object:
    class Bill(TypedDict):
        charges: Annotated[list[int], operator.add]
        wrapped: bool
        total: int

    def wrap(state: Bill) -> dict:
        return {"wrapped": True}

    def add_up(state: Bill) -> dict:
        return {"total": sum(state["charges"])}

    def build_bill() -> CompiledStateGraph:
        builder = StateGraph(Bill)
        builder.add_node("wrap", wrap)
        builder.add_node("add_up", add_up)
        builder.add_edge(START, "wrap")
        builder.add_edge("wrap", "add_up")
        builder.add_edge("add_up", END)
        return builder.compile()

    return build_bill


mend_bill = Exercise(
    "Mend the bill",
    blank=_bill_blank,
    solved=_bill_solved,
    cases=[Case({"charges": charges}) for charges in ([12, 5, 2], [8, 8, 8], [40])],
    keys=["total", "wrapped", "charges"],
    hints=[
        "`wrap` never mentions `charges`. Is it in the update all the same?",
        "Every returned key goes through its reducer. Return only the key that changed.",
    ],
)


def _checks_blank() -> object:
    class Order(TypedDict):
        mugs: int
        street: str
        problems: list[str]

    def check_stock(state: Order) -> dict:
        return {"problems": ["too few mugs"] if state["mugs"] > 12 else []}

    def check_address(state: Order) -> dict:
        return {"problems": [] if state["street"] else ["no street"]}

    def build_checks() -> CompiledStateGraph:
        builder = StateGraph(Order)
        builder.add_node("check_stock", check_stock)
        builder.add_node("check_address", check_address)
        builder.add_edge(START, "check_stock")
        builder.add_edge(START, "check_address")
        builder.add_edge("check_stock", END)
        builder.add_edge("check_address", END)
        return builder.compile()

    return build_checks


def _checks_solved() -> object:
    class Order(TypedDict):
        mugs: int
        street: str
        problems: Annotated[list[str], operator.add]

    def check_stock(state: Order) -> dict:
        return {"problems": ["too few mugs"] if state["mugs"] > 12 else []}

    def check_address(state: Order) -> dict:
        return {"problems": [] if state["street"] else ["no street"]}

    def build_checks() -> CompiledStateGraph:
        builder = StateGraph(Order)
        builder.add_node("check_stock", check_stock)
        builder.add_node("check_address", check_address)
        builder.add_edge(START, "check_stock")
        builder.add_edge(START, "check_address")
        builder.add_edge("check_stock", END)
        builder.add_edge("check_address", END)
        return builder.compile()

    return build_checks


mend_checks = Exercise(
    "Mend the two checks",
    blank=_checks_blank,
    solved=_checks_solved,
    cases=[
        Case({"mugs": 20, "street": ""}),
        Case({"mugs": 2, "street": ""}),
        Case({"mugs": 13, "street": "Mill Lane"}),
        Case({"mugs": 1, "street": "Mill Lane"}),
    ],
    keys=[],
    nodes=["check_stock", "check_address"],
    measures={"`problems`, sorted,": lambda trace: sorted(trace.result["problems"])},
    hints=[
        "Both checks write `problems` in one superstep. What tells LangGraph how to merge them?",
        "Declare it as `Annotated[list[str], operator.add]`, with `import operator` and `Annotated` from `typing`.",
    ],
)


def _packing_blank() -> object:
    class Packing(TypedDict):
        mugs_left: int
        boxes: int

    def fill_box(state: Packing) -> dict:
        """A box takes up to four mugs."""
        return {"boxes": state["boxes"] + 1}

    def more_to_pack(state: Packing) -> str:
        return "fill_box" if state["mugs_left"] > 0 else END

    def build_packing() -> CompiledStateGraph:
        builder = StateGraph(Packing)
        builder.add_node("fill_box", fill_box)
        builder.add_edge(START, "fill_box")
        builder.add_conditional_edges("fill_box", more_to_pack, ["fill_box", END])
        return builder.compile()

    return build_packing


def _packing_solved() -> object:
    class Packing(TypedDict):
        mugs_left: int
        boxes: int

    def fill_box(state: Packing) -> dict:
        """A box takes up to four mugs."""
        return {"boxes": state["boxes"] + 1, "mugs_left": max(state["mugs_left"] - 4, 0)}

    def more_to_pack(state: Packing) -> str:
        return "fill_box" if state["mugs_left"] > 0 else END

    def build_packing() -> CompiledStateGraph:
        builder = StateGraph(Packing)
        builder.add_node("fill_box", fill_box)
        builder.add_edge(START, "fill_box")
        builder.add_conditional_edges("fill_box", more_to_pack, ["fill_box", END])
        return builder.compile()

    return build_packing


mend_packing = Exercise(
    "Mend the packing loop",
    blank=_packing_blank,
    solved=_packing_solved,
    cases=[Case({"mugs_left": mugs, "boxes": 0}) for mugs in (10, 4, 17)],
    keys=["boxes"],
    hints=[
        "Which key does the router read? Which key does a lap change?",
        "`fill_box` must also take four from `mugs_left`.",
    ],
)


def _returns_blank() -> object:
    class Return(TypedDict):
        days: int
        letters: Annotated[list[str], operator.add]

    def receive(state: Return) -> dict:
        return {"letters": ["We have your parcel."]}

    def in_time(state: Return) -> str:
        return "refund" if state["days"] <= 30 else "decline"

    def refund(state: Return) -> dict:
        return {"letters": ["Here is your money."]}

    def decline(state: Return) -> dict:
        return {"letters": ["Sorry, it is too late."]}

    def build_returns() -> CompiledStateGraph:
        builder = StateGraph(Return)
        builder.add_node("receive", receive)
        builder.add_node("refund", refund)
        builder.add_node("decline", decline)
        builder.add_edge(START, "receive")
        builder.add_edge("receive", "refund")
        builder.add_conditional_edges("receive", in_time, ["refund", "decline"])
        builder.add_edge("refund", END)
        builder.add_edge("decline", END)
        return builder.compile()

    return build_returns


def _returns_solved() -> object:
    class Return(TypedDict):
        days: int
        letters: Annotated[list[str], operator.add]

    def receive(state: Return) -> dict:
        return {"letters": ["We have your parcel."]}

    def in_time(state: Return) -> str:
        return "refund" if state["days"] <= 30 else "decline"

    def refund(state: Return) -> dict:
        return {"letters": ["Here is your money."]}

    def decline(state: Return) -> dict:
        return {"letters": ["Sorry, it is too late."]}

    def build_returns() -> CompiledStateGraph:
        builder = StateGraph(Return)
        builder.add_node("receive", receive)
        builder.add_node("refund", refund)
        builder.add_node("decline", decline)
        builder.add_edge(START, "receive")
        builder.add_conditional_edges("receive", in_time, ["refund", "decline"])
        builder.add_edge("refund", END)
        builder.add_edge("decline", END)
        return builder.compile()

    return build_returns


mend_returns = Exercise(
    "Mend the returns desk",
    blank=_returns_blank,
    solved=_returns_solved,
    cases=[Case({"days": days}) for days in (45, 3, 30, 31)],
    hints=[
        "Count the ways out of `receive`.",
        "A router does not replace a fixed edge: both fire. Remove the fixed one.",
    ],
)


def _dispatch_blank() -> object:
    class Dispatch(TypedDict):
        item: str
        done: Annotated[list[str], operator.add]
        vans: Annotated[list[str], operator.add]

    def print_label(state: Dispatch) -> dict:
        return {"done": ["labelled"]}

    def pick(state: Dispatch) -> dict:
        return {"done": ["picked"]}

    def box(state: Dispatch) -> dict:
        return {"done": ["boxed"]}

    def call_van(state: Dispatch) -> dict:
        return {"vans": [f"{state['item']}: {', '.join(sorted(state['done']))}"]}

    def build_dispatch() -> CompiledStateGraph:
        builder = StateGraph(Dispatch)
        builder.add_node("print_label", print_label)
        builder.add_node("pick", pick)
        builder.add_node("box", box)
        builder.add_node("call_van", call_van)
        builder.add_edge(START, "print_label")
        builder.add_edge(START, "pick")
        builder.add_edge("pick", "box")
        builder.add_edge("print_label", "call_van")
        builder.add_edge("box", "call_van")
        builder.add_edge("call_van", END)
        return builder.compile()

    return build_dispatch


def _dispatch_solved() -> object:
    class Dispatch(TypedDict):
        item: str
        done: Annotated[list[str], operator.add]
        vans: Annotated[list[str], operator.add]

    def print_label(state: Dispatch) -> dict:
        return {"done": ["labelled"]}

    def pick(state: Dispatch) -> dict:
        return {"done": ["picked"]}

    def box(state: Dispatch) -> dict:
        return {"done": ["boxed"]}

    def call_van(state: Dispatch) -> dict:
        return {"vans": [f"{state['item']}: {', '.join(sorted(state['done']))}"]}

    def build_dispatch() -> CompiledStateGraph:
        builder = StateGraph(Dispatch)
        builder.add_node("print_label", print_label)
        builder.add_node("pick", pick)
        builder.add_node("box", box)
        builder.add_node("call_van", call_van)
        builder.add_edge(START, "print_label")
        builder.add_edge(START, "pick")
        builder.add_edge("pick", "box")
        builder.add_edge(["print_label", "box"], "call_van")
        builder.add_edge("call_van", END)
        return builder.compile()

    return build_dispatch


mend_dispatch = Exercise(
    "Mend the dispatch",
    blank=_dispatch_blank,
    solved=_dispatch_solved,
    cases=[Case({"item": item}) for item in ("teapot", "kettle", "mug")],
    keys=["vans"],
    measures={"the most nodes in one superstep": lambda trace: max(len(step.nodes) for step in trace.steps)},
    hints=[
        "Each plain edge starts `call_van` by itself, and the two branches end in different steps.",
        'One edge from a list waits for all of them: `add_edge(["a", "b"], "c")`.',
    ],
)


def _cards_blank() -> object:
    class Gifts(TypedDict):
        sender: str
        friends: list[str]
        cards: Annotated[list[str], operator.add]

    def one_card_each(state: Gifts) -> list[Send]:
        return [Send("write_card", {"friend": name}) for name in state["friends"]]

    def write_card(state: dict) -> dict:
        return {"cards": [f"To {state['friend']}, from {state['sender']}"]}

    def build_cards() -> CompiledStateGraph:
        builder = StateGraph(Gifts)
        builder.add_node("write_card", write_card)  # type: ignore[type-var, unused-ignore]
        builder.add_conditional_edges(START, one_card_each, ["write_card"])
        builder.add_edge("write_card", END)
        return builder.compile()

    return build_cards


def _cards_solved() -> object:
    class Gifts(TypedDict):
        sender: str
        friends: list[str]
        cards: Annotated[list[str], operator.add]

    def one_card_each(state: Gifts) -> list[Send]:
        return [Send("write_card", {"friend": name, "sender": state["sender"]}) for name in state["friends"]]

    def write_card(state: dict) -> dict:
        return {"cards": [f"To {state['friend']}, from {state['sender']}"]}

    def build_cards() -> CompiledStateGraph:
        builder = StateGraph(Gifts)
        builder.add_node("write_card", write_card)  # type: ignore[type-var, unused-ignore]
        builder.add_conditional_edges(START, one_card_each, ["write_card"])
        builder.add_edge("write_card", END)
        return builder.compile()

    return build_cards


mend_cards = Exercise(
    "Mend the gift cards",
    blank=_cards_blank,
    solved=_cards_solved,
    cases=[
        Case({"sender": "Ada", "friends": ["Ben", "Cleo"]}),
        Case({"sender": "Ben", "friends": ["Dev"]}),
        Case({"sender": "Cleo", "friends": ["Ada", "Ben", "Dev"]}),
    ],
    keys=["cards"],
    hints=[
        "`sender` is on the board. Is the board what `write_card` is given?",
        "A node that `Send` starts sees only the second argument of that `Send`.",
    ],
)


def _payout_blank() -> object:
    class Claim(TypedDict):
        amount: int
        outcome: str

    def build_payout(pay: Callable[[int], None]) -> CompiledStateGraph:
        def settle(state: Claim) -> dict:
            pay(state["amount"])
            approved = interrupt(f"Refund ${state['amount']}?")
            return {"outcome": "refunded" if approved else "refused"}

        builder = StateGraph(Claim)
        builder.add_node("settle", settle)
        builder.add_edge(START, "settle")
        builder.add_edge("settle", END)
        return builder.compile(checkpointer=InMemorySaver())

    return build_payout


def _payout_solved() -> object:
    class Claim(TypedDict):
        amount: int
        outcome: str

    def build_payout(pay: Callable[[int], None]) -> CompiledStateGraph:
        def settle(state: Claim) -> dict:
            approved = interrupt(f"Refund ${state['amount']}?")
            if approved:
                pay(state["amount"])
            return {"outcome": "refunded" if approved else "refused"}

        builder = StateGraph(Claim)
        builder.add_node("settle", settle)
        builder.add_edge(START, "settle")
        builder.add_edge("settle", END)
        return builder.compile(checkpointer=InMemorySaver())

    return build_payout


_PAID: WeakKeyDictionary[Trace, int] = WeakKeyDictionary()  # money leaves no mark on the board


def _claim_then_answer(build: Any, case: Case, max_steps: int) -> list[Trace]:
    payments: list[int] = []
    graph = build(payments.append)
    thread: Any = {"configurable": {"thread_id": "claim"}}
    traces: list[Trace] = []
    for turn in case.turns:
        trace = record(graph, turn.inputs, thread, after=traces[-1] if traces else None, max_steps=max_steps)
        _PAID[trace] = sum(payments)
        traces.append(trace)
    return traces


mend_payout = Exercise(
    "Mend the payout",
    blank=_payout_blank,
    solved=_payout_solved,
    run=_claim_then_answer,
    cases=[
        Case({"amount": 24}, Command(resume=True)),
        Case({"amount": 8}, Command(resume=False)),
        Case({"amount": 40}, Command(resume=True)),
    ],
    keys=["outcome"],
    measures={"the money paid out": _PAID.__getitem__},
    hints=[
        "On a resume, `settle` starts again from its first line.",
        "Call `pay` after `interrupt`, and only if the answer is yes.",
    ],
)


def _delivery_blank() -> object:
    class Basket(TypedDict):
        goods: int
        voucher: int
        delivery: int

    def use_voucher(state: Basket) -> dict:
        return {"goods": state["goods"] - state["voucher"]}

    def price_delivery(state: Basket) -> dict:
        return {"delivery": 0 if state["goods"] >= 50 else 4}

    def build_delivery() -> CompiledStateGraph:
        builder = StateGraph(Basket)
        builder.add_node("use_voucher", use_voucher)
        builder.add_node("price_delivery", price_delivery)
        builder.add_edge(START, "use_voucher")
        builder.add_edge(START, "price_delivery")
        builder.add_edge("use_voucher", END)
        builder.add_edge("price_delivery", END)
        return builder.compile()

    return build_delivery


def _delivery_solved() -> object:
    class Basket(TypedDict):
        goods: int
        voucher: int
        delivery: int

    def use_voucher(state: Basket) -> dict:
        return {"goods": state["goods"] - state["voucher"]}

    def price_delivery(state: Basket) -> dict:
        return {"delivery": 0 if state["goods"] >= 50 else 4}

    def build_delivery() -> CompiledStateGraph:
        builder = StateGraph(Basket)
        builder.add_node("use_voucher", use_voucher)
        builder.add_node("price_delivery", price_delivery)
        builder.add_edge(START, "use_voucher")
        builder.add_edge("use_voucher", "price_delivery")
        builder.add_edge("price_delivery", END)
        return builder.compile()

    return build_delivery


mend_delivery = Exercise(
    "Mend the free delivery",
    blank=_delivery_blank,
    solved=_delivery_solved,
    cases=[
        Case({"goods": 56, "voucher": 10}),
        Case({"goods": 60, "voucher": 10}),
        Case({"goods": 24, "voucher": 0}),
    ],
    keys=["goods", "delivery"],
    hints=[
        "Which value of `goods` did `price_delivery` read?",
        "Nodes of one superstep all read the board as it was before that step. Run one after the other.",
    ],
)
