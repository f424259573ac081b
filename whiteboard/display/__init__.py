"""Everything that shows a trace: the player, its still picture, and the panels and questions built on it."""
