"""A docs assistant in six patterns, one a file. `assistant.py` nests three of them."""
