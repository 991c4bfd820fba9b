from http import HTTPStatus

NO_ROOM = "The server's disk is full. Ask an administrator to make room, then try again."


class RefusedError(Exception):
    """A request was declined. The message names the cause and is fit to show."""

    status = HTTPStatus.BAD_REQUEST


class ConflictError(RefusedError):
    """A change was declined because it would overwrite someone else's."""

    status = HTTPStatus.CONFLICT


class DamagedError(RefusedError):
    """A stored file is missing or has changed, which is no fault of the request."""

    status = HTTPStatus.INTERNAL_SERVER_ERROR


class StorageError(ConnectionError):
    """The object store failed, and may work again later. The message is fit to show."""


class NoRoomError(RefusedError):
    """A file was declined because it would fill the server's disk."""

    status = HTTPStatus.INSUFFICIENT_STORAGE
