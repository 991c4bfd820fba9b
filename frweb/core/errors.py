class RefusedError(Exception):
    """A request was declined. The message names the cause and is fit to show."""


class ConflictError(RefusedError):
    """A change was declined because it would overwrite someone else's."""
