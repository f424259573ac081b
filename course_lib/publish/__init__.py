"""Run the notebooks without a browser, keep them true, and hand them out as copies, slides and pages."""


class PublishError(Exception):
    """A problem that the user can mend. The message says where it is and what to do."""
