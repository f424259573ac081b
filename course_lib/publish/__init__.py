"""Keeping the notebooks true, and turning them into slides and a reading site."""
