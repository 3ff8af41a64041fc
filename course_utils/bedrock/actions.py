"""Converts an action group's OpenAPI schema into tools for the model, and the model's call into Bedrock's event."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .._internal.json_types import Json
from .validation import UnsupportedFeatureError

LambdaHandler = Callable[[Json, Any], Json]  # a Lambda handler: an event and a context in, a response out
MEDIA_TYPE = "application/json"
MAX_OPERATION_COUNT = 11
MAX_RESPONSE_BYTES = 6 * 2**20
OPERATION_ID_PATTERN = re.compile(r"[a-zA-Z0-9]+([-_]+[a-zA-Z0-9]+)*")


@dataclass(frozen=True)
class Action:
    name: str
    description: str
    group: str
    function_arn: str
    path: str
    method: str
    parameters: Json  # the schemas of the path and query parameters, by name
    body: Json  # the schemas of the request body's properties, by name
    required: list[str]

    def to_tool_schema(self) -> Json:
        fields = {
            name: {key: schema[key] for key in ("type", "description") if key in schema}
            for name, schema in (self.parameters | self.body).items()
        }
        parameters = {"type": "object", "properties": fields, "required": self.required}
        return {
            "type": "function",
            "function": {"name": self.name, "description": self.description, "parameters": parameters},
        }

    def build_event_fields(self, arguments: Json) -> Json:
        body = {"requestBody": {"content": {MEDIA_TYPE: {"properties": _serialize_arguments(self.body, arguments)}}}}
        route = {"actionGroup": self.group, "apiPath": self.path, "httpMethod": self.method}
        return route | {"parameters": _serialize_arguments(self.parameters, arguments)} | (body if self.body else {})

    def read_response_body(self, reply: Json) -> str:
        """Raises ValueError or LookupError if the Lambda's `reply` breaks Bedrock's contract."""
        if (size := len(json.dumps(reply))) > MAX_RESPONSE_BYTES:
            raise ValueError(f"the reply must be at most {MAX_RESPONSE_BYTES} bytes, got {size}")
        if "knowledgeBasesConfiguration" in reply:
            raise UnsupportedFeatureError("knowledgeBasesConfiguration")
        response = reply["response"]
        for name, expected in (("actionGroup", self.group), ("apiPath", self.path), ("httpMethod", self.method)):
            if response[name] != expected:
                raise ValueError(f"{name} must be {expected!r} as in the event, got {response[name]!r}")
        if not isinstance(response["httpStatusCode"], int):
            raise ValueError(f"httpStatusCode must be an integer, got {response['httpStatusCode']!r}")
        if not isinstance(body := response["responseBody"][MEDIA_TYPE]["body"], str):
            raise ValueError(f"body must be a string, got {type(body).__name__}. Serialize it with json.dumps")
        return body


def parse_actions(payload: str, group: str, function_arn: str) -> list[Action]:
    """Raises ValueError or LookupError if `payload` breaks one of Bedrock's rules for a schema."""
    if not payload.lstrip().startswith("{"):
        raise UnsupportedFeatureError("a payload in YAML, or in any format but JSON")
    document = json.loads(payload)
    if not str(document["openapi"]).startswith("3.0."):
        raise ValueError(f"openapi must be 3.0.0, got {document['openapi']!r}.")
    if '"enum": [' in json.dumps(document):
        raise ValueError("Bedrock does not support enum. List the values in the description.")

    def resolve_reference(node: Json) -> Json:
        if "$ref" not in node:
            return node
        *_, section, name = node["$ref"].split("/")
        return dict(document["components"][section][name] | node)

    actions = []
    for path, path_item in document["paths"].items():
        for method in [key for key in path_item if key not in ("parameters", "summary", "description")]:
            operation = path_item[method]
            _validate_operation(path, method, operation)
            declared = [*map(resolve_reference, path_item.get("parameters", []) + operation.get("parameters", []))]
            body = {}
            if "requestBody" in operation:
                body = resolve_reference(resolve_reference(operation["requestBody"])["content"][MEDIA_TYPE]["schema"])
                if "properties" not in body:
                    raise UnsupportedFeatureError(f"a requestBody without properties, in {method} {path}")
            parameters = {field["name"]: field["schema"] | {"description": field["description"]} for field in declared}
            required = [field["name"] for field in declared if field.get("required")] + body.get("required", [])
            metadata = operation["operationId"], operation["description"], group, function_arn, path, method.upper()
            actions.append(Action(*metadata, parameters, body.get("properties", {}), required))
    if len(actions) > MAX_OPERATION_COUNT:
        raise ValueError(f"An action group has at most {MAX_OPERATION_COUNT} operations, got {len(actions)}.")
    return actions


def _validate_operation(path: str, method: str, operation: Json) -> None:
    if operation.get("x-requireConfirmation", "DISABLED") != "DISABLED":
        raise UnsupportedFeatureError(f"x-requireConfirmation, in {method} {path}")
    if not path.startswith("/"):
        raise ValueError(f"A path must start with /, got {path!r}.")
    if not OPERATION_ID_PATTERN.fullmatch(operation["operationId"]):
        raise ValueError(f"operationId must match {OPERATION_ID_PATTERN.pattern}, got {operation['operationId']!r}.")
    if not operation.get("responses"):
        raise ValueError(f"{method} {path} must declare its responses.")
    if method in ("get", "delete") and "requestBody" in operation:
        raise ValueError(f"{method} {path} cannot have a requestBody.")


def _serialize_arguments(schemas: Json, arguments: Json) -> list[Json]:
    """Bedrock sends every value as a string, regardless of its declared type."""
    return [
        {
            "name": name,
            "type": schemas[name].get("type", "string"),
            "value": value if isinstance(value, str) else json.dumps(value),
        }
        for name, value in arguments.items()
        if name in schemas and value is not None
    ]
