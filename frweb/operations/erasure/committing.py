"""What every erasure does around its transaction."""

import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from django.db import IntegrityError, OperationalError, transaction

from frweb.annotations import pictures
from frweb.jobs import services as jobs
from frweb.sharing import visits

FINISH_ERASURE = "finish_erasure"
_ATTEMPTS = 3

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def erasing(erase: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Run it as one transaction, which also queues the job that deletes what is slow to delete.

    An erasure locks across cases and jobs, out of the usual order. If PostgreSQL therefore undoes it, or a
    new row has come to point to one that it deleted, it starts again.
    """

    @transaction.atomic
    def attempt(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        result = erase(*args, **kwargs)
        jobs.enqueue(FINISH_ERASURE)
        transaction.on_commit(pictures.forget)
        transaction.on_commit(visits.forget)
        return result

    @functools.wraps(erase)
    def insist(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        for _ in range(_ATTEMPTS - 1):
            try:
                return attempt(*args, **kwargs)
            except (OperationalError, IntegrityError):
                continue
        return attempt(*args, **kwargs)

    return insist
