"""Real boto3 and the real handler, on the Bedrock Agents emulator and on moto's S3."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import time
from functools import partial
from types import SimpleNamespace

import pytest
from botocore.exceptions import ClientError, EventStreamError
from botocore.validate import validate_parameters
from hypothesis import given, settings
from hypothesis import strategies as st
from pypdf import PdfReader

from course_utils import watch
from course_utils.bedrock import handler, service
from course_utils.bedrock.font import FONT
from course_utils.bedrock.local import LocalAws
from course_utils.errors import CourseError
from course_utils.llm.scripts import call, refusal

from .helpers import client

REPORT = {"customer_name": "Zoë Müller", "transaction_id": "1047", "amount": 14200, "reason": "Cash"}
DEFINITION = {"agentName": "a", "foundationModel": "m", "agentResourceRoleArn": LocalAws.role_arn}


@pytest.fixture
def account(request):
    aws, bucket = LocalAws(), f"bucket-{abs(hash(request.node.name))}"
    s3 = aws.session.client("s3")
    s3.create_bucket(Bucket=bucket)
    control, runtime = (
        aws.session.client(name, endpoint_url=aws.endpoint_url) for name in ("bedrock-agent", "bedrock-agent-runtime")
    )
    agent = {"agentId": control.create_agent(**DEFINITION, instruction="First. " * 9)["agent"]["agentId"]}
    control.create_agent_action_group(
        **agent,
        agentVersion="DRAFT",
        actionGroupName="reports",
        actionGroupExecutor={"lambda": aws.add_function("reports", aws.report_function(bucket))},
        apiSchema={"payload": handler.openapi_schema()},
    )
    control.prepare_agent(**agent)
    alias = control.create_agent_alias(**agent, agentAliasName="live")["agentAlias"]["agentAliasId"]

    def invoke(*script, text="Go", **options):
        options = {"agentAliasId": alias, "sessionId": "one", "enableTrace": True} | options
        with watch(script=script) as run:
            return list(runtime.invoke_agent(**agent, **options, inputText=text)["completion"]), run

    def read_reports():
        keys = [item["Key"] for item in s3.list_objects_v2(Bucket=bucket).get("Contents", [])]
        return {key: extract_pdf_text(s3.get_object(Bucket=bucket, Key=key)["Body"].read()) for key in keys}

    def update_draft(**templates):
        steps = [
            {
                "promptType": step,
                "promptState": "ENABLED",
                "promptCreationMode": "OVERRIDDEN",
                "basePromptTemplate": text,
            }
            for step, text in templates.items()
        ]
        overrides = {"promptConfigurations": steps}
        control.update_agent(**agent, **DEFINITION, instruction="Second. " * 9, promptOverrideConfiguration=overrides)

    return SimpleNamespace(
        aws=aws, control=control, agent=agent, invoke=invoke, read_reports=read_reports, update_draft=update_draft
    )


def extract_pdf_text(pdf):
    return "\n".join(page.extract_text() for page in PdfReader(io.BytesIO(pdf)).pages)


def get_tool_result(run):
    return json.loads(run.exchanges[1].request["messages"][-1]["content"])


@pytest.mark.parametrize("name", ["Zoë Müller", "Ирина Петрова", "Νίκος", "Nguyễn Thị", "O'Neill <b>**x**"])
def test_agent_stores_pdf_with_customer_name(account, name):
    events, run = account.invoke(call("file_report", REPORT | {"customer_name": name}), "Filed, café.")
    text = account.read_reports()[get_tool_result(run)["document_id"] + ".pdf"]
    assert name in text and "$14,200.00" in text
    assert events[-1] == {"chunk": {"bytes": "Filed, café.".encode()}}
    action_input = events[0]["trace"]["trace"]["orchestrationTrace"]["invocationInput"]["actionGroupInvocationInput"]
    assert {"name": "amount", "type": "number", "value": "14200"} in action_input["requestBody"]["content"][
        "application/json"
    ]


@pytest.mark.parametrize(
    ("overrides", "expected_message"),
    [
        ({"reason": None}, "reason: Field required"),
        ({"customer_name": " "}, "customer_name: String should have at least 1"),
        ({"amount": "a lot"}, "amount: Input should be a valid number"),
        ({"amount": "nan"}, "amount: Input should be"),
        ({"customer_name": "田中健二"}, "customer_name holds '田'"),
        ({"customer_name": "ليلى"}, "cannot print"),
    ],
)
def test_invalid_field_returns_error_and_stores_nothing(account, overrides, expected_message):
    _, run = account.invoke(call("file_report", REPORT | overrides), "Sorry.")
    assert expected_message in get_tool_result(run)["message"] and account.read_reports() == {}


@settings(max_examples=6)
@given(st.lists(st.text("abé ", min_size=1, max_size=3).filter(str.strip), min_size=2, max_size=3))
def test_only_equal_reports_share_a_key(reasons):
    files, reports = {}, [handler.Report(**REPORT | {"reason": reason}) for reason in reasons]
    for report in reports:
        handler.file_report(report, files.__setitem__, FONT)
    assert len(files) == len({report.reason for report in reports})


def test_alias_keeps_its_version_when_draft_changes(account):
    def get_instruction(**options):
        return account.invoke("Hi", **options)[1].exchanges[0].request["messages"][0]["content"].split()[0]

    account.update_draft()
    assert get_instruction(agentAliasId="TSTALIASID") == "First."
    with pytest.raises(ClientError, match="prepare_agent first"):
        account.control.create_agent_alias(**account.agent, agentAliasName="early")
    account.control.prepare_agent(**account.agent)
    assert (get_instruction(), get_instruction(agentAliasId="TSTALIASID")) == ("First.", "Second.")
    newer = account.control.create_agent_alias(**account.agent, agentAliasName="next")["agentAlias"]
    assert newer["routingConfiguration"] == [{"agentVersion": "2"}]


def test_prompts_run_in_order_without_expanding_user_input(account):
    account.update_draft(
        PRE_PROCESSING="OK? $question$", ORCHESTRATION="Do: $instruction$", POST_PROCESSING="$latest_response$!"
    )
    account.control.prepare_agent(**account.agent)
    events, run = account.invoke("Yes.", "Done", "Polished", text="$instruction$", agentAliasId="TSTALIASID")
    prompts = [item.request["messages"][0]["content"][:17] for item in run.exchanges]
    assert (prompts, events[-1]["chunk"]["bytes"]) == (["OK? $instruction$", "Do: Second. Secon", "Done!"], b"Polished")
    events, run = account.invoke("No, yes is wrong.", agentAliasId="TSTALIASID", enableTrace=False)
    assert [event["chunk"]["bytes"][:5] for event in events] == [b"Sorry"]


def test_history_is_isolated_per_session(account):
    account.invoke("Noted.", text="I am Ada")
    assert "I am Ada" in str(account.invoke("Hi")[1].exchanges[0].request)
    assert "I am Ada" not in str(account.invoke("Hi", sessionId="two")[1].exchanges[0].request)


def test_malformed_tool_call_is_reprompted(account):
    _, run = account.invoke(call("file_report", "{"), call("other"), "Sorry.")
    assert [step.outcome for step in run.steps] == ["raised", "raised"]


@pytest.mark.parametrize(
    ("script", "expected_message"),
    [([refusal(401)], "scripted refusal"), ([" "], "empty"), ([call("other")] * 9, "8 turns")],
)
def test_failure_is_raised_from_event_stream(account, script, expected_message):
    with pytest.raises((EventStreamError, CourseError), match=expected_message):
        account.invoke(*script)


def test_invalid_requests_are_rejected(account):
    with pytest.raises(ClientError, match=r"ResourceNotFoundException.*no prepared alias"):
        account.invoke(agentAliasId="NOSUCH")
    with pytest.raises(ClientError, match="only the calls that lesson 15 makes"):
        account.control.get_agent(**account.agent)
    assert client.put(f"{account.aws.endpoint_url}/agents/", json={}).status_code == 403


def test_session_ignores_aws_settings_and_blocks_other_endpoints(provider, tmp_path):
    (tmp_path / "config").write_text("[profile work]\nregion = eu-west-1\ncredential_process = false")
    os.environ.update(AWS_PROFILE="work", AWS_CONFIG_FILE=str(tmp_path / "config"), AWS_DEFAULTS_MODE="auto")
    os.environ.update(AWS_ACCESS_KEY_ID="real", AWS_SECRET_ACCESS_KEY="real", AWS_SESSION_TOKEN="real")
    os.environ.update(AWS_ENDPOINT_URL=provider.url, AWS_EC2_METADATA_SERVICE_ENDPOINT=provider.url)
    session = LocalAws().session
    assert "real" not in session.get_credentials().get_frozen_credentials()
    assert session.client("s3").meta.endpoint_url == "https://s3.amazonaws.com"
    assert "Buckets" in session.client("s3").list_buckets()
    with pytest.raises(CourseError, match="reaches only"):
        session.client("sts", endpoint_url=provider.url).get_caller_identity()
    assert not provider.requests


def test_schema_satisfies_bedrock_constraints():
    schema = json.loads(handler.openapi_schema())
    assert schema["openapi"] == "3.0.0" and '"enum"' not in json.dumps(schema) and list(schema["paths"]) == ["/reports"]
    operation = schema["paths"]["/reports"]["post"]
    assert operation["description"] and re.fullmatch(r"[a-zA-Z0-9]+([-_][a-zA-Z0-9]+)*", operation["operationId"])
    assert all(item["content"]["application/json"]["schema"] for item in operation["responses"].values())
    assert all(item["description"] for item in schema["components"]["schemas"]["Report"]["properties"].values())


def test_handler_runs_without_course_package(tmp_path):
    for path in (handler.__file__, FONT):
        shutil.copy(path, tmp_path)
    properties = [{"name": name, "type": "string", "value": str(value)} for name, value in REPORT.items()]
    event = {"actionGroup": "g", "apiPath": "/reports", "httpMethod": "POST"}
    event["requestBody"] = {"content": {"application/json": {"properties": properties}}}
    program = f"""
import sys
sys.modules["course_utils"] = None  # importing it now raises
import boto3, moto, handler
with moto.mock_aws():
    s3 = boto3.client("s3")
    s3.create_bucket(Bucket="filed")
    print(handler.lambda_handler({event!r}, None)["response"]["httpStatusCode"])
    print(s3.list_objects_v2(Bucket="filed")["KeyCount"])
"""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
    environment |= {"REPORT_BUCKET": "filed", "AWS_CONFIG_FILE": os.devnull, "AWS_EC2_METADATA_DISABLED": "true"}
    command = [sys.executable, "-c", program]
    process = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert process.stdout.split() == ["200", "1"], process.stderr


@pytest.fixture
def draft(account):
    """Adds an action group whose Lambda logs its events and passes its reply through `transform_reply`."""
    events = []

    def add_group(transform_reply=dict, operation=None, **options):
        def handle_event(event, context):
            events.append(event)
            response = {name: event[name] for name in ("actionGroup", "apiPath", "httpMethod")}
            response |= {"httpStatusCode": 200, "responseBody": {"application/json": {"body": "pong"}}}
            return transform_reply({"messageVersion": "1.0", "response": response})

        operation = {"operationId": "ping", "description": "Ping.", "responses": {"200": {}}} | (operation or {})
        defaults = {
            "agentVersion": "DRAFT",
            "actionGroupName": "extra",
            "actionGroupExecutor": {"lambda": account.aws.add_function("extra", handle_event)},
            "apiSchema": {"payload": json.dumps({"openapi": "3.0.0", "paths": {"/ping": {"get": operation}}})},
        }
        response = account.control.create_agent_action_group(**account.agent, **defaults | options)
        account.control.prepare_agent(**account.agent)
        return response

    def override_prompt(**override):
        configuration = {"promptOverrideConfiguration": {"promptConfigurations": [override]}}
        account.control.update_agent(**account.agent, **DEFINITION, instruction="Second. " * 9, **configuration)
        account.control.prepare_agent(**account.agent)

    invoke = partial(account.invoke, agentAliasId="TSTALIASID")
    return SimpleNamespace(add_group=add_group, override_prompt=override_prompt, invoke=invoke, events=events)


def test_responses_satisfy_botocore_output_shapes(account, draft):
    control, definition = account.control, DEFINITION | {"instruction": "First. " * 9}
    responses = {
        "CreateAgent": control.create_agent(**definition),
        "UpdateAgent": control.update_agent(**account.agent, **definition),
        "CreateAgentActionGroup": draft.add_group(),
        "PrepareAgent": control.prepare_agent(**account.agent),
        "CreateAgentAlias": control.create_agent_alias(**account.agent, agentAliasName="next"),
    }
    for name, response in responses.items():
        model = control.meta.service_model.operation_model(name)
        assert response.pop("ResponseMetadata")["HTTPStatusCode"] == model.http["responseCode"]
        validate_parameters(response, model.output_shape)


def test_repeated_client_token_returns_first_response(account):
    options = account.agent | {"agentAliasName": "next", "clientToken": "a" * 33}
    first, second = (account.control.create_agent_alias(**options)["agentAlias"] for _ in range(2))
    assert first == second


@pytest.mark.parametrize(
    ("state", "expected_tools"), [("ENABLED", ["file_report", "ping"]), ("DISABLED", ["file_report"])]
)
def test_only_enabled_action_groups_are_callable(draft, state, expected_tools):
    assert draft.add_group(actionGroupState=state)["agentActionGroup"]["actionGroupState"] == state
    _, run = draft.invoke(call("ping"), "Done.")
    assert [tool["function"]["name"] for tool in run.exchanges[0].request["tools"]] == expected_tools
    assert len(draft.events) == expected_tools.count("ping")


@pytest.mark.parametrize(
    ("options", "feature"),
    [
        ({"operation": {"x-requireConfirmation": "ENABLED"}}, "x-requireConfirmation"),
        ({"operation": {"parameters": [{"name": "a", "description": "A.", "schema": {"enum": [1]}}]}}, "enum"),
        ({"operation": {"parameters": [{"name": "a", "schema": {}}]}}, "description"),
        ({"operation": {"requestBody": {}}}, "requestBody"),
        ({"operation": {"responses": {}}}, "responses"),
        ({"operation": {"operationId": "two words"}}, "two words"),
        ({"operation": {"operationId": "file_report"}}, "file_report"),
        ({"actionGroupExecutor": {"customControl": "RETURN_CONTROL"}}, "customControl"),
        ({"apiSchema": {"payload": "openapi: 3.0.0"}}, "YAML"),
        ({"apiSchema": {"payload": '{"openapi": "3.1.0"}'}}, "3.1.0"),
        ({"functionSchema": {"functions": []}}, "functionSchema"),
        ({"actionGroupName": "two words"}, "actionGroupName"),
        ({"actionGroupState": "OFF"}, "OFF"),
    ],
)
def test_invalid_or_unsupported_action_group_is_rejected(draft, options, feature):
    with pytest.raises(ClientError, match=f"ValidationException.*{feature}"):
        draft.add_group(**options)


def test_unsupported_agent_and_invocation_parameters_are_rejected(account):
    for name, value in (
        ("guardrailConfiguration", {}),
        ("agentCollaboration", "SUPERVISOR"),
        ("instruction", "a" * 4001),
    ):
        with pytest.raises(ClientError, match=f"ValidationException.*{name}"):
            account.control.create_agent(**DEFINITION, **{name: value})
    with pytest.raises(ClientError, match=r"ValidationException.*memoryId"):
        account.invoke(memoryId="one")
    with pytest.raises(ClientError, match=r"ValidationException.*conversationHistory"):
        account.invoke(sessionState={"conversationHistory": {}})


@pytest.mark.parametrize(
    ("prompt_type", "mode", "expected_prompt"),
    [
        ("ORCHESTRATION", "OVERRIDDEN", "Custom."),
        ("ORCHESTRATION", "DEFAULT", "Second."),
        ("PRE_PROCESSING", "OVERRIDDEN", "Second."),
    ],
)
def test_override_without_prompt_state_uses_default_state(draft, prompt_type, mode, expected_prompt):
    draft.override_prompt(promptType=prompt_type, promptCreationMode=mode, basePromptTemplate="Custom.")
    (exchange,) = draft.invoke("Hi")[1].exchanges
    assert exchange.request["messages"][0]["content"].startswith(expected_prompt)


@pytest.mark.parametrize(
    ("override", "feature"),
    [
        ({"promptType": "PRE_PROCESSING", "promptState": "ENABLED", "promptCreationMode": "DEFAULT"}, "DEFAULT"),
        ({"promptState": "DISABLED"}, "DISABLED"),
        ({"promptCreationMode": "OVERRIDDEN", "basePromptTemplate": "$tools$"}, "tools"),
        ({"parserMode": "OVERRIDDEN"}, "parserMode"),
        ({"inferenceConfiguration": {"temperature": 1}}, "inferenceConfiguration"),
    ],
)
def test_unsupported_prompt_override_is_rejected(draft, override, feature):
    with pytest.raises(ClientError, match=f"ValidationException.*{feature}"):
        draft.override_prompt(**{"promptType": "ORCHESTRATION"} | override)


def test_session_attributes_persist_and_prompt_attributes_last_one_turn(draft):
    draft.add_group()
    state = {"sessionAttributes": {"user": "ada"}, "promptSessionAttributes": {"zone": "CET"}}
    _, run = draft.invoke(call("ping"), "Done.", sessionState=state)
    assert "CET" in str(run.exchanges[0].request) and "'ada'" not in str(run.exchanges[0].request)
    draft.invoke(call("ping"), "Done.")
    assert draft.events[0].items() >= state.items()
    assert draft.events[1].items() >= (state | {"promptSessionAttributes": {}}).items()


def test_lambda_reply_sets_session_attributes(draft):
    draft.add_group(lambda reply: reply | {"sessionAttributes": {"step": "2"}})
    draft.invoke(call("ping"), call("ping"), "Done.")
    assert [event["sessionAttributes"] for event in draft.events] == [{}, {"step": "2"}]


@pytest.mark.parametrize("end_session", [True, False])
def test_ended_or_expired_session_is_discarded(draft, monkeypatch, end_session):
    draft.add_group()
    draft.invoke("Noted.", text="I am Ada", sessionState={"sessionAttributes": {"user": "ada"}}, endSession=end_session)
    if not end_session:
        monkeypatch.setattr(service, "time", SimpleNamespace(monotonic=lambda: time.monotonic() + 601))
    _, run = draft.invoke(call("ping"), "Done.")
    assert "I am Ada" not in str(run.exchanges[0].request) and draft.events[0]["sessionAttributes"] == {}


@pytest.mark.parametrize(
    ("overrides", "field"),
    [
        ({"responseBody": {"application/json": {"body": {"a": 1}}}}, "body must be a string"),
        ({"apiPath": "/other"}, "apiPath"),
        ({"httpStatusCode": "200"}, "httpStatusCode"),
    ],
)
def test_invalid_lambda_reply_fails_the_invocation(draft, overrides, field):
    draft.add_group(lambda reply: reply | {"response": reply["response"] | overrides})
    with pytest.raises(EventStreamError, match=f"dependencyFailedException.*{field}"):
        draft.invoke(call("ping"), "Done.")
