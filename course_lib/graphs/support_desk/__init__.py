"""The support desk: classify a question, answer it on one of three branches, and check the answer."""
