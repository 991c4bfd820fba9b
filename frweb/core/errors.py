NO_ROOM = "The server's disk is full. Ask an administrator to make room, then try again."


class RefusedError(Exception):
    """A request was declined. The message names the cause and is fit to show."""


class ConflictError(RefusedError):
    """A change was declined because it would overwrite someone else's."""


class StorageError(ConnectionError):
    """The object store failed, and may work again later. The message is fit to show."""


class NoRoomError(RefusedError):
    """A file was declined because it would fill the server's disk."""
