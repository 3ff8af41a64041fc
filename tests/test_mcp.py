"""Tests of `course mcp` with the official client. Lesson 16 tests each framework's adapter under nbval."""

import asyncio
import json
import os
import subprocess
import sys

from mcp import Client, StdioServerParameters, stdio_client
from pypdf import PdfReader

from course_utils.mcp_server import course_server
from course_utils.tools.weather import generate_weather

from .helpers import COURSE_COMMAND, client

REPORT = {"customer_name": "Zoë Müller", "transaction_id": "1047", "amount": 14200, "reason": "Cash"}


def call_tools(server, *calls):
    async def run_client():
        async with Client(server) as mcp_client:
            return (await mcp_client.list_tools()).tools, [await mcp_client.call_tool(*call) for call in calls]

    return asyncio.run(run_client())


def test_stdio_server_serves_mocks_and_files_reports(home, provider):
    live_env = {"COURSE_TOOLS": "live", "COURSE_GEOCODING_URL": provider.url}
    server = StdioServerParameters(
        command=COURSE_COMMAND[0], args=[*COURSE_COMMAND[1:], "mcp"], env=os.environ | live_env
    )
    reports = [REPORT, REPORT | {"reason": ""}, REPORT | {"customer_name": "田中"}]
    tools, (weather, filed, empty, unprintable) = call_tools(
        stdio_client(server, sys.__stderr__),
        ("get_weather", {"city": "Oslo"}),
        *(("file_report", report) for report in reports),
    )
    assert [tool.name for tool in tools if not tool.annotations.read_only_hint] == ["update_router", "file_report"]
    assert weather.structured_content == generate_weather("Oslo")
    (pdf,) = (home / "reports").iterdir()
    assert (
        pdf.stem == filed.structured_content["document_id"] and "Zoë Müller" in PdfReader(pdf).pages[0].extract_text()
    )
    assert empty.is_error and "reason" in empty.content[0].text
    assert unprintable.is_error and "cannot print" in unprintable.content[0].text


def test_http_server_responds_only_at_secret_path(home):
    with subprocess.Popen([*COURSE_COMMAND, "mcp", "--http"], stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            _, (weather,) = call_tools(url, ("get_weather", {"city": "Oslo"}))
            response = client.post(url.rsplit("/", 2)[0] + "/mcp", json={})
        finally:
            server.terminate()
    assert url.startswith("http://127.0.0.1:") and response.status_code == 404
    assert json.loads(weather.content[0].text) == generate_weather("Oslo")


def test_value_error_message_reaches_client():
    _, (result,) = call_tools(course_server(), ("get_weather", {"city": "?"}))
    assert result.is_error and "city" in result.content[0].text and "'?'" in result.content[0].text


def test_importing_course_utils_disables_fastmcp_update_check(monkeypatch):
    monkeypatch.delenv("FASTMCP_CHECK_FOR_UPDATES", raising=False)
    source = "import course_utils, fastmcp; print(fastmcp.settings.check_for_updates)"
    assert subprocess.check_output([sys.executable, "-c", source], text=True).strip() == "off"
