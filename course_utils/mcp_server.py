"""The course's tools as an MCP server. It always serves the mocks, because a client may be a code agent."""

import secrets
from functools import wraps
from typing import Any

from aws_lambda_powertools.event_handler.exceptions import BadRequestError
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from ._internal.files import write_atomically
from ._internal.loopback import serve_on_loopback
from ._internal.privacy import bypass_proxy_for_loopback
from .bedrock import handler
from .bedrock.font import FONT
from .runs.reporting import Tool, reported
from .settings import load_settings
from .tools import coffee, gala, support, travel
from .tools.mocking import get_mock

READ_ONLY_TOOLS: tuple[Tool, ...] = (
    travel.get_weather,
    travel.top_destinations,
    coffee.search_coffee_shops,
    coffee.coffee_shop_review,
    gala.web_search,
    gala.search_news,
    gala.most_downloaded_model,
)


@reported
def file_report(customer_name: str, transaction_id: str, amount: float, reason: str) -> dict[str, str]:
    """File a report on a suspicious transaction.

    Args:
        customer_name: The customer's full name.
        transaction_id: The transaction's id.
        amount: The amount in dollars.
        reason: Why it is suspicious.
    """
    report = handler.Report(customer_name=customer_name, transaction_id=transaction_id, amount=amount, reason=reason)
    try:
        return handler.file_report(report, _save_report, FONT).model_dump()
    except BadRequestError as error:
        raise ValueError(error.msg) from None


def _save_report(file_name: str, content: bytes) -> None:
    """Write to disk, because moto's in-memory S3 is lost when the server exits."""
    with write_atomically(load_settings().home / "reports" / file_name) as temporary_path:
        temporary_path.write_bytes(content)


def _expose_value_errors(tool: Tool) -> Tool:
    """Convert a ValueError from `tool` to a ToolError: the SDK hides any other exception's message from the client."""

    @wraps(tool)
    def call_tool(**arguments: Any) -> Any:
        try:
            return tool(**arguments)
        except ValueError as error:
            raise ToolError(str(error)) from error

    return call_tool


def course_server() -> MCPServer:
    instructions = "Mock tools from a course on agents. All of their data is fictional."
    server = MCPServer("agents-side-by-side", instructions=instructions, log_level="WARNING")
    for tool in READ_ONLY_TOOLS:
        server.add_tool(_expose_value_errors(get_mock(tool)), annotations=ToolAnnotations(read_only_hint=True))
    for tool in (support.update_router, file_report):
        server.add_tool(_expose_value_errors(tool), annotations=ToolAnnotations(read_only_hint=False))
    return server


def serve_over_http(server: MCPServer) -> str:
    """Serve `server` on loopback from a thread, and return its URL. The URL's random path is the only credential."""
    bypass_proxy_for_loopback()
    path = f"/{secrets.token_hex(16)}/mcp"
    return serve_on_loopback(server.streamable_http_app(streamable_http_path=path)) + path
