"""Which address leads to which page or action."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from epivane import outputs
from epivane.core.messages.message import Message
from epivane.web.actions import Actions
from epivane.web.jobs import explained
from epivane.web.projects import NoSuchPage
from epivane.web.visit import Visit

Handler = Callable[[Visit], Response]

_MOST_FILES = 500
_KIT, _OWN = Path(outputs.__file__).parent, Path(__file__).with_name("static")
# Python would take the types from the Windows registry, which often has them wrong.
_STATIC = {
    "page.css": (_KIT / "kit" / "templates" / "page.css", "text/css"),
    "tables.css": (_KIT / "kit" / "templates" / "tables.css", "text/css"),
    "vega.js": (_KIT / "vega.bundle.js", "text/javascript"),
    "app.css": (_OWN / "app.css", "text/css"),
    "app.js": (_OWN / "app.js", "text/javascript"),
}


def application(actions: Actions) -> Starlette:
    screens, project = actions.screens, "/projects/{project}"
    pages: dict[str, Handler] = {
        "/": screens.start,
        "/static/{file}": _static,
        project: screens.data,
        f"{project}/run": screens.run,
        f"{project}/progress": screens.progress,
        f"{project}/bulletins/{{week}}": screens.bulletin,
        f"{project}/bulletins/{{week}}/{{file}}": screens.bulletin_file,
        f"{project}/comparison": screens.comparison,
        f"{project}/comparison/{{file}}": screens.comparison_file,
    }
    buttons: dict[str, Handler] = {
        "/language": actions.set_language,
        "/projects": actions.create,
        "/example": actions.try_example,
        f"{project}/files": actions.add_files,
        f"{project}/attach": actions.attach,
        f"{project}/remove": actions.remove,
        f"{project}/answer": actions.answer,
        f"{project}/forget": actions.forget_answers,
        f"{project}/settings": actions.save_settings,
        f"{project}/forecast": actions.forecast,
        f"{project}/compare": actions.compare,
        f"{project}/cancel": actions.cancel,
        f"{project}/word/{{week}}": actions.word,
        f"{project}/delete/{{week}}": actions.delete_bulletin,
        f"{project}/delete": actions.delete,
    }
    routes = [
        Route(address, _endpoint(handler), methods=[method])
        for method, handlers in (("GET", pages), ("POST", buttons))
        for address, handler in handlers.items()
    ]
    return Starlette(routes=routes, exception_handlers={HTTPException: _not_understood})


def _endpoint(handler: Handler) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        async with request.form(max_files=_MOST_FILES) as form:
            return await run_in_threadpool(_answer, handler, Visit(request, form))

    return endpoint


def _answer(handler: Handler, visit: Visit) -> Response:
    try:
        return handler(visit)
    except Exception as error:
        return visit.problem(explained(error), 404 if isinstance(error, NoSuchPage) else 400)


def _not_understood(request: Request, error: Exception) -> Response:
    status = error.status_code if isinstance(error, HTTPException) else 400
    unsent = Message(
        "app.unsent",
        "That did not arrive whole. Go back and send it again, with at most {count} files at once.",
        count=_MOST_FILES,
    )
    return Visit(request).problem(unsent if status == 400 else NoSuchPage().message, status)


def _static(visit: Visit) -> Response:
    if (name := visit.request.path_params["file"]) not in _STATIC:
        raise NoSuchPage
    path, kind = _STATIC[name]
    return FileResponse(path, media_type=kind, headers={"cache-control": "private, max-age=600"})
