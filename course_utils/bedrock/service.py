"""The six Bedrock Agents operations that lesson 15 calls, at the paths where boto3 sends them. It is not AWS."""

import json
import secrets
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime

from botocore import xform_name
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from .._internal.json_types import Json
from .actions import Action, LambdaHandler, parse_actions
from .invocation import AgentSnapshot, Invocation, Session
from .prompts import resolve_templates
from .validation import load_operation_model, validate_value

REGION, ACCOUNT = "us-east-1", "123456789012"
ARN_PREFIX = f"arn:aws:bedrock:{REGION}:{ACCOUNT}"
ROLE_ARN = f"arn:aws:iam::{ACCOUNT}:role/emulator"
DRAFT_ALIAS = "TSTALIASID"
OPERATIONS = ("CreateAgent", "UpdateAgent", "CreateAgentActionGroup", "PrepareAgent", "CreateAgentAlias", "InvokeAgent")
AGENT_DEFAULTS = {"agentVersion": "DRAFT", "idleSessionTTLInSeconds": 600, "agentResourceRoleArn": ROLE_ARN}
ERROR_TYPES = {400: "ValidationException", 403: "AccessDeniedException", 404: "ResourceNotFoundException"}


@dataclass
class Agent:
    draft: Json
    groups: dict[str, list[Action]] = field(default_factory=dict)  # by name; a disabled group has no actions
    aliases: dict[str, tuple[str, AgentSnapshot]] = field(default_factory=dict)  # by id: a version and its snapshot
    sessions: dict[str, Session] = field(default_factory=dict)

    def create_snapshot(self) -> AgentSnapshot:
        draft, actions = self.draft, tuple(action for group in self.groups.values() for action in group)
        templates, ttl_seconds = resolve_templates(draft), draft["idleSessionTTLInSeconds"]
        return AgentSnapshot(draft["agentName"], draft["instruction"], templates, actions, ttl_seconds)


class AgentService:
    def __init__(self, access_key: str, functions: dict[str, LambdaHandler]) -> None:
        self.access_key, self.functions = access_key, functions
        self.agents: dict[str, Agent] = {}
        self.responses: dict[tuple[str, str], Response] = {}  # by path and clientToken
        routes = [self._create_route(name) for name in OPERATIONS]
        self.app = Starlette(routes=routes, exception_handlers={HTTPException: _handle_http_error})

    def create_agent(self, body: Json) -> Json:
        agent_id = _generate_id()
        draft = _build_draft(body | {"agentId": agent_id})
        self.agents[agent_id] = Agent(draft)
        return {"agent": draft}

    def update_agent(self, body: Json) -> Json:
        agent = self._get_agent(body)
        agent.draft = _build_draft(body) | {"createdAt": agent.draft["createdAt"]}  # as on AWS, omitted fields reset
        return {"agent": agent.draft}

    def create_agent_action_group(self, body: Json) -> Json:
        agent, name, arn = self._get_agent(body), body["actionGroupName"], body["actionGroupExecutor"]["lambda"]
        _get_resource("Lambda function", arn, self.functions)
        actions, state = parse_actions(body["apiSchema"]["payload"], name, arn), body.get("actionGroupState", "ENABLED")
        groups = agent.groups | {name: actions if state == "ENABLED" else []}
        operation_ids = [action.name for group in groups.values() for action in group]
        if duplicates := {operation_id for operation_id in operation_ids if operation_ids.count(operation_id) > 1}:
            raise ValueError(f"operationId must be unique within an agent, got {min(duplicates)!r} twice.")
        agent.groups = groups
        status = {"actionGroupId": _generate_id(), "actionGroupState": state}
        return {"agentActionGroup": body | status | _create_timestamps()}

    def prepare_agent(self, body: Json) -> Json:
        agent = self._get_agent(body)
        agent.aliases[DRAFT_ALIAS] = "DRAFT", agent.create_snapshot()
        return body | {"agentStatus": "PREPARED", "agentVersion": "DRAFT", "preparedAt": datetime.now(UTC).isoformat()}

    def create_agent_alias(self, body: Json) -> Json:
        agent, alias_id = self._get_agent(body), _generate_id()
        if agent.aliases.get(DRAFT_ALIAS) != ("DRAFT", agent.create_snapshot()):
            raise ValueError("The draft has changes that are not prepared. Call prepare_agent first.")
        version = str(len(agent.aliases))
        agent.aliases[alias_id] = version, agent.create_snapshot()
        alias = {
            "agentAliasId": alias_id,
            "agentAliasArn": f"{ARN_PREFIX}:agent-alias/{body['agentId']}/{alias_id}",
            "agentAliasStatus": "PREPARED",
            "routingConfiguration": [{"agentVersion": version}],
        }
        return {"agentAlias": body | alias | _create_timestamps()}

    def invoke_agent(self, body: Json) -> Response:
        agent, session_id, input_text = self._get_agent(body), body["sessionId"], body["inputText"]
        version, snapshot = _get_resource("prepared alias", body["agentAliasId"], agent.aliases)
        session, state = agent.sessions.pop(session_id, Session()), body.get("sessionState", {})
        if session.expires_at < time.monotonic():
            session = Session()
        session.expires_at = time.monotonic() + snapshot.session_ttl_seconds
        session.attributes = state.get("sessionAttributes", session.attributes)
        if not body.get("endSession"):
            agent.sessions[session_id] = session
        ids = {name: body[name] for name in ("agentId", "agentAliasId", "sessionId")} | {"agentVersion": version}
        prompt_attributes, enable_trace = state.get("promptSessionAttributes", {}), body.get("enableTrace", False)
        invocation = Invocation(snapshot, ids, input_text, session, prompt_attributes, self.functions, enable_trace)
        headers = {
            "x-amz-bedrock-agent-session-id": session_id,
            "x-amzn-bedrock-agent-content-type": "application/json",
        }
        return StreamingResponse(invocation.stream_frames(), 200, headers, "application/vnd.amazon.eventstream")

    def _get_agent(self, body: Json) -> Agent:
        return _get_resource("agent", body["agentId"], self.agents)

    def _create_route(self, operation_name: str) -> Route:
        """The path, method and status come from botocore's model of the operation."""
        model = load_operation_model(operation_name)

        async def handle_request(request: Request) -> Response:
            access_key = request.headers.get("authorization", "").partition("Credential=")[2].partition("/")[0]
            if not secrets.compare_digest(access_key.encode(), self.access_key.encode()):
                raise HTTPException(403, "The emulator accepts only clients created from its own session.")
            try:
                body = json.loads(await request.body() or "{}") | request.path_params
                validate_value(operation_name, body, model.input_shape)
                # A repeated clientToken gets the first response. boto3 generates a new one if the caller gives none.
                request_key = request.url.path, body.get("clientToken", "")
                if request_key in self.responses:
                    return self.responses[request_key]
                reply = getattr(self, xform_name(operation_name))(body)
            except KeyError as error:
                raise HTTPException(400, f"{operation_name} requires {error}, in the call or its schema.") from None
            except (ValueError, TypeError, AttributeError) as error:  # the last two come from a malformed schema
                raise HTTPException(400, str(error)) from None
            response = reply if isinstance(reply, Response) else JSONResponse(reply, model.http["responseCode"])
            if "clientToken" in body:
                self.responses[request_key] = response
            return response

        return Route(model.http["requestUri"], handle_request, methods=[model.http["method"]])


def _build_draft(body: Json) -> Json:
    resolve_templates(body)  # rejects an unsupported override now, not in prepare_agent
    status = {"agentArn": f"{ARN_PREFIX}:agent/{body['agentId']}", "agentStatus": "NOT_PREPARED"}
    return AGENT_DEFAULTS | body | status | _create_timestamps()


def _create_timestamps() -> Json:
    return dict.fromkeys(("createdAt", "updatedAt"), datetime.now(UTC).isoformat())


def _generate_id() -> str:
    return secrets.token_hex(5).upper()


def _get_resource[Value](resource_type: str, name: str, resources: dict[str, Value]) -> Value:
    if name not in resources:
        raise HTTPException(404, f"There is no {resource_type} {name!r}.")
    return resources[name]


async def _handle_http_error(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    is_unsupported = error.detail in ("Not Found", "Method Not Allowed")
    message = "The emulator has only the calls that lesson 15 makes." if is_unsupported else error.detail
    status = 400 if is_unsupported else error.status_code
    return JSONResponse({"message": message}, status, {"x-amzn-ErrorType": ERROR_TYPES[status]})
