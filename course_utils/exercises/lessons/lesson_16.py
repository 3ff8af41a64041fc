"""The exercise checks of lesson 16."""

from collections.abc import Callable
from typing import Any

from mcp import Client
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from ..assertions import assert_raises, assert_returns, assert_true, reject_stub, try_call
from ..exercise import NotAttemptedError


async def _run_with_client(server: Any, action: Callable[[Any], Any]) -> Any:
    """Await `action` with an in-memory client. Re-raise outside its task group, which would wrap the exception."""
    if not isinstance(server, MCPServer):
        raise TypeError("this is not an MCPServer")
    async with Client(server) as client:
        try:
            return await action(client)
        except Exception as error:
            failure = error
    raise failure


def check_server(server: Any) -> str:
    async def split_bill(total: float, people: int) -> Any:
        arguments = {"total": total, "people": people}
        result = await _run_with_client(server, lambda client: client.call_tool("split_bill", arguments))
        return result.content[0].text if result.is_error else float(result.content[0].text)

    case = "listing your server's tools"
    tools = try_call(case, "split_bill", _run_with_client, server, lambda client: client.list_tools()).tools
    if not tools:
        raise NotAttemptedError
    for total, people, share in ((90, 4, 22.5), (10, 3, 3.33)):
        assert_returns(f"split_bill({total}, {people})", share, split_bill, total, people)
    expected = "a ToolError whose message names people"
    for people in (0, -2):
        message = try_call(f"split_bill(90, {people})", expected, split_bill, 90, people)
        assert_true("people" in str(message).lower(), f"split_bill(90, {people})", expected, message)
    tool = next(tool for tool in tools if tool.name == "split_bill")
    assert_true(tool.description, case, "a description, from a docstring", tool.description)
    assert_true(tool.annotations and tool.annotations.read_only_hint, case, "read_only_hint=True", tool.annotations)
    return "A real client found your tool, split two bills with it, and was refused twice."


def check_call_if_safe(call_if_safe: Callable[..., Any]) -> str:
    server, emptied_shelves = MCPServer("library", log_level="WARNING"), []

    def count_books(shelf: int) -> str:
        if shelf != 1:
            raise ToolError("There is no such shelf.")
        return "31 books"

    def empty_shelf(shelf: int) -> str:
        emptied_shelves.append(shelf)
        return "Emptied"

    server.add_tool(count_books, annotations=ToolAnnotations(read_only_hint=True))
    server.add_tool(empty_shelf, annotations=ToolAnnotations(read_only_hint=False))
    server.add_tool(empty_shelf, name="tidy_shelf")
    server.add_tool(empty_shelf, name="dust_shelf", annotations=ToolAnnotations(title="Dust"))

    def call_tool(name: str, shelf: int) -> Any:
        return _run_with_client(server, lambda client: call_if_safe(client, name, {"shelf": shelf}))

    reject_stub(call_tool, "count_books", 1)
    assert_returns("a read-only tool", "31 books", call_tool, "count_books", 1)
    assert_raises("a read-only tool that fails", call_tool, "count_books", 2, match="no such shelf")
    unsafe = {"empty_shelf": "acts", "tidy_shelf": "has no annotations", "dust_shelf": "leaves the hint unset"}
    for name, label in (unsafe | {"burn_shelf": "is not listed"}).items():
        assert_raises(f"a tool that {label}", call_tool, name, 1)
        assert_true(not emptied_shelves, f"a tool that {label}", "no call to it", "it ran before it was refused")
    return "It ran the tool that reads, passed on its error, and refused four others without running them."
