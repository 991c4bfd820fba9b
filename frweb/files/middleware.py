from http import HTTPStatus

from django.http import HttpRequest, HttpResponse

from frweb.core.middleware import Responder
from frweb.files import services


def remove_unsaved_files(get_response: Responder) -> Responder:
    """A request that is refused, or that fills the disk, must leave no object that nothing names."""

    def respond(request: HttpRequest) -> HttpResponse:
        with services.noting_writes() as written:
            response = get_response(request)
        # Without the database's answer it is unknown whether their rows were committed.
        status = response.status_code
        if status >= HTTPStatus.BAD_REQUEST and status != HTTPStatus.SERVICE_UNAVAILABLE:
            services.remove_unsaved(written)
        return response

    return respond
