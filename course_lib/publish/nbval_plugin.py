"""Makes `pytest --nbval` compare transcripts, on the default back ends."""
