class RefusedError(Exception):
    """A request was declined. The message names the cause and is fit to show."""
