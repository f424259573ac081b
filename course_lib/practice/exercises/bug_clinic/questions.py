"""The bug clinic's quiz."""

from whiteboard.display.quiz import Option, Question, Quiz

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
