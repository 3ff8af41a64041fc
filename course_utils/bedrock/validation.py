"""Rejects a request that AWS would reject, or that uses a feature the emulator lacks. No parameter is ignored."""

import re
from functools import cache
from typing import Any

from botocore.loaders import Loader
from botocore.model import OperationModel, ServiceModel, Shape

# The members that the emulator implements, at any depth of a request.
SUPPORTED_MEMBERS = {
    *("agentId", "agentName", "agentResourceRoleArn", "agentVersion", "clientToken", "description", "tags"),
    *("foundationModel", "idleSessionTTLInSeconds", "instruction", "promptOverrideConfiguration"),
    *("promptConfigurations", "promptType", "promptState", "promptCreationMode", "basePromptTemplate"),
    *("actionGroupName", "actionGroupState", "actionGroupExecutor", "lambda", "apiSchema", "payload"),
    *("agentAliasName", "agentAliasId", "sessionId", "inputText", "enableTrace", "endSession"),
    *("sessionState", "sessionAttributes", "promptSessionAttributes"),
}
# The members that it accepts only with their default value.
DEFAULT_VALUES = {"orchestrationType": "DEFAULT", "agentCollaboration": "DISABLED", "parserMode": "DEFAULT"}


class UnsupportedFeatureError(ValueError):
    def __init__(self, feature: str) -> None:
        super().__init__(f"The emulator does not support {feature}. docs/bedrock.md lists what it supports.")


@cache
def load_operation_model(operation_name: str) -> OperationModel:
    service_name = "bedrock-agent-runtime" if operation_name == "InvokeAgent" else "bedrock-agent"
    return ServiceModel(Loader().load_service_model(service_name, "service-2")).operation_model(operation_name)


def validate_value(name: str, value: Any, shape: Shape) -> None:
    """boto3 checks types and minimums itself, and leaves patterns, enums and maximums to the server."""
    constraints = shape.metadata
    if "enum" in constraints and value not in constraints["enum"]:
        raise ValueError(f"{name} must be one of {constraints['enum']}, got {value!r}.")
    if "max" in constraints and (size := value if isinstance(value, int) else len(value)) > constraints["max"]:
        raise ValueError(f"{name} has a maximum of {constraints['max']}, got {size}.")
    if "pattern" in constraints and not re.fullmatch(constraints["pattern"], value):
        raise ValueError(f"{name} must match {constraints['pattern']}, got {value!r}.")
    if shape.type_name == "list":
        for item in value:
            validate_value(name, item, shape.member)
    elif shape.type_name == "structure":
        for member, item in value.items():
            if member in DEFAULT_VALUES and item != DEFAULT_VALUES[member]:
                raise UnsupportedFeatureError(f"{member}={item}")
            if member not in SUPPORTED_MEMBERS | DEFAULT_VALUES.keys():
                raise UnsupportedFeatureError(f"{member} in {name}")
            validate_value(member, item, shape.members[member])
