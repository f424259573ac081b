"""The exercises and the quiz of each notebook, one module a notebook."""
