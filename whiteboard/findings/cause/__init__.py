"""Point at the cause: explains the error that ended a run."""
