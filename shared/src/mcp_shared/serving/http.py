"""Streamable HTTP: who may call, from where, and with how much."""

import logging
import secrets
import socket
from ipaddress import ip_address
from pathlib import Path

import uvicorn
from fastmcp import FastMCP
from fastmcp.server.auth import AccessToken, TokenVerifier
from pydantic import PositiveInt, SecretStr, field_validator
from pydantic_settings import SettingsConfigDict
from starlette.requests import Request
from starlette.responses import JSONResponse

from mcp_shared.files.roots import confine_inputs
from mcp_shared.logs import keep_secret
from mcp_shared.serving.artifacts import HOW_TO_READ
from mcp_shared.settings import Folders, Settings, Words, bad_setting

logger = logging.getLogger(__name__)

_SHUTDOWN_SECONDS = 2
_IDLE_CONNECTION_SECONDS = 75  # longer than clients and proxies keep one, so they close it first


class HttpSettings(Settings):
    model_config = SettingsConfigDict(env_prefix="MCP_")

    auth_token: SecretStr | None = None
    allowed_hosts: Words = []
    allowed_origins: Words = []
    input_roots: Folders = []
    max_request_mb: PositiveInt = 16

    @field_validator("auth_token", mode="before")
    @classmethod
    def _fits_a_header(cls, token: str | None) -> str | None:
        if token is None:
            return None
        if len(words := token.split()) != 1 or not token.isascii():
            raise ValueError("It must be one word of ASCII characters")
        return words[0]


class _OneToken(TokenVerifier):
    def __init__(self, token: str) -> None:
        super().__init__()
        self._expected = token.encode()

    async def verify_token(self, token: str) -> AccessToken | None:
        if not secrets.compare_digest(token.encode(), self._expected):
            return None
        return AccessToken(token=token, client_id="team", scopes=[])


def serve_http(server: FastMCP, host: str, port: int, settings: HttpSettings, output: Path) -> None:
    """Serve until SIGINT or SIGTERM. Callers may name files in `output` and the input roots."""
    if settings.auth_token:
        keep_secret(token := settings.auth_token.get_secret_value())
        server.auth = _OneToken(token)
    elif not _is_loopback(host):
        raise bad_setting(
            f"Other machines can reach --host {host}, and MCP_AUTH_TOKEN is not set.",
            "Set it to a long random word, or bind 127.0.0.1.",
        )
    confine_inputs([*settings.input_roots, output])
    server.instructions = f"{server.instructions} {HOW_TO_READ}"

    @server.custom_route("/health", ["GET"])
    async def health(_: Request) -> JSONResponse:
        return JSONResponse({"status": "ok"})

    app = server.http_app(
        path="/mcp",
        host_origin_protection=True,
        allowed_hosts=[*settings.allowed_hosts, *([host] if host else [])],
        allowed_origins=settings.allowed_origins,
        max_request_body_size=settings.max_request_mb * 2**20,
    )
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,  # an address may hold a secret
        ws="none",
        timeout_keep_alive=_IDLE_CONNECTION_SECONDS,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    with _listen(host, port) as listener:
        address = f"[{host}]" if ":" in host else host
        logger.info("Serving at http://%s:%d/mcp", address, listener.getsockname()[1])
        uvicorn.Server(config).run([listener])


def _is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError, TypeError) as fault:
        message = f"Port {port} of {host} cannot be used: {fault}."
        raise bad_setting(message, "Give another --host or --port.") from None
    # asyncio leaves Nagle's 40 ms delay on for a socket that was made without naming TCP.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
