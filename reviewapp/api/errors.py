"""Every error of the API is a `Problem` in JSON, and a small one, whatever was sent."""

from collections.abc import Callable, Mapping
from itertools import islice

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from ninja.errors import ValidationError

from reviewapp.services.common.errors import InvalidAnswers, Refused

MOST_FIELDS = 100
LONGEST_NAME, LONGEST_SENTENCE, LONGEST_DETAIL = 100, 500, 2_000  # characters
SENTENCES = {
    400: "The request is malformed, or names a host that this server does not answer to.",
    404: "There is no such route. /api/docs lists them.",
    405: "This route does not take that method.",
}

Responder = Callable[[HttpRequest], HttpResponseBase]


def problem(status: int, detail: str, fields: Mapping[str, str] | None = None) -> HttpResponse:
    listed = {
        _cut(name, LONGEST_NAME): _cut(sentence, LONGEST_SENTENCE)
        for name, sentence in islice((fields or {}).items(), MOST_FIELDS)
    }
    return JsonResponse({"detail": _cut(detail, LONGEST_DETAIL), "fields": listed}, status=status)


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def refused(request: HttpRequest, refusal: Refused) -> HttpResponse:
    return problem(refusal.status, str(refusal), getattr(refusal, "problems", None))


def invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    """A request that does not fit the schema is reported like an answer that is refused."""
    sentences: dict[str, str] = {}
    # A value is tried as each of its possible types. For a table, the error in a cell says most.
    for each in sorted(error.errors, key=lambda each: not _cell_in(each["loc"])):
        sentences.setdefault(_name_in(*each["loc"]), f"{_cell_in(each['loc'])}{each['msg']}.")
    return refused(request, InvalidAnswers(sentences))


def _cell_in(path: tuple[str | int, ...]) -> str:
    match path:
        case ("body", _, "fields", _, _, int(row), *column):
            return ", ".join([f"Row {row + 1}", *map(str, column)]) + ": "
    return ""


def _name_in(source: str, *path: str | int) -> str:
    """The caller's name for the value. In a body, the path begins with our argument's name."""
    if source == "body":
        path = path[2:] if path[1:2] == ("fields",) and path[2:] else path[1:]
    return str(path[0]) if path else source


def as_json(get_response: Responder) -> Responder:
    """Middleware for the errors that Django gives by itself, which are HTML or plain text."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not request.path_info.startswith("/api/"):
            return get_response(request)
        limit, length = settings.DATA_UPLOAD_MAX_MEMORY_SIZE, request.META.get("CONTENT_LENGTH")
        if request.content_type == "application/json" and int(length or 0) > limit:
            return problem(413, f"A JSON body can hold at most {limit / 2**20:g} MB.")
        response = get_response(request)
        status, kind = response.status_code, response.get("Content-Type", "")
        if status >= 400 and isinstance(response, HttpResponse) and "json" not in kind:
            plain = response.text if kind.startswith("text/plain") else ""
            sentence = plain or SENTENCES.get(status, f"{response.reason_phrase}.")
            response.content = problem(status, sentence).content
            response["Content-Type"] = "application/json"
            response["Content-Length"] = len(response.content)
        return response

    return middleware
