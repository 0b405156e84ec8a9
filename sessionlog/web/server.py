"""The HTTP server, and the guards on every request."""

import logging
import socket

from flask import Flask, Response, abort, g, request
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from sessionlog.model import Failure
from sessionlog.system import errors
from sessionlog.web import action_routes, list_routes, session_routes, usage_routes
from sessionlog.web.access import Access
from sessionlog.web.views import STATIC, templates

_HOSTS = ("localhost", "127.0.0.1", "[::1]")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def create_app(access: Access) -> Flask:
    app = Flask(__name__, static_folder=STATIC)
    app.register_blueprint(list_routes.routes)
    app.register_blueprint(session_routes.routes)
    app.register_blueprint(action_routes.routes)
    app.register_blueprint(usage_routes.routes)

    @app.before_request
    def guard() -> None:
        # The port is not checked, since `ssh -L` can forward from any.
        host = request.headers.get("Host", "").lower()
        name, _, port = host.rpartition(":")
        if (name if port.isdecimal() else host) not in _HOSTS:
            abort(403, "This server answers only to localhost.")
        g.by_token = access.admits_token(request.args.get("token", ""))
        if not (g.by_token or access.admits_cookie(request.cookies.get(access.cookie_name, ""))):
            abort(403, "Open the whole address that sessionlog printed, with its token.")
        if request.method == "POST" and request.headers.get("Origin") != f"http://{host}":
            abort(403, "Only this server's own pages can ask for that.")
        g.is_admitted = True

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        if g.get("by_token"):
            response.set_cookie(access.cookie_name, access.cookie, httponly=True, samesite="Strict")
        return response

    @app.errorhandler(HTTPException)
    def explain(error: HTTPException) -> Response:
        cause = getattr(error, "original_exception", None)
        if cause:
            errors.record(f"server, {request.path}: {errors.describe(cause)}")
        message = errors.describe(cause) if cause else error.description
        return _refusal(str(message), error.code or 500)

    @app.errorhandler(Failure)
    def refuse(failure: Failure) -> Response:
        return _refusal(str(failure), 400)

    @app.post("/presence")
    def presence() -> tuple[str, int]:
        access.hear_from(request.args.get("window", "")[:40], "leaving" in request.args)
        return "", 204

    return app


def _refusal(message: str, status: int) -> Response:
    """A window gets a page like any other, so that it has a way back and keeps the app alive."""
    message = message[:1].upper() + message[1:]
    if g.get("is_admitted") and "text/html" in request.headers.get("Accept", ""):
        page = templates.get_template("error.html").render(message=message, status=status)
        return Response(page.encode(errors="replace"), status)
    return Response(f"{message}\n".encode(errors="replace"), status, mimetype="text/plain")


def serve(access: Access, sockets: list[socket.socket]) -> None:
    logging.disable()  # The picker may own the terminal. Faults go to the error log.
    app = create_app(access)
    create_server(app, sockets=sockets, threads=8, max_request_body_size=4096).run()
