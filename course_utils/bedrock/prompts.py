"""Resolves an agent's prompt overrides to one template for each enabled step, and renders them."""

import re

from .._internal.json_types import Json
from .validation import UnsupportedFeatureError

PLACEHOLDER_PATTERN = re.compile(r"\$(\w+)\$")
PLACEHOLDERS = {"instruction", "question", "latest_response", "prompt_session_attributes"}
DEFAULT_STATES = {"PRE_PROCESSING": "DISABLED", "ORCHESTRATION": "ENABLED", "POST_PROCESSING": "DISABLED"}
DEFAULT_ORCHESTRATION_TEMPLATE = "$instruction$\n\n$prompt_session_attributes$"


def resolve_templates(definition: Json) -> dict[str, str]:
    """Keyed by prompt type. The other types need a knowledge base or memory, so they never run."""
    configurations = definition.get("promptOverrideConfiguration", {}).get("promptConfigurations", [])
    overrides = {configuration["promptType"]: configuration for configuration in configurations}
    templates = {}
    for prompt_type, default_state in DEFAULT_STATES.items():
        override = overrides.get(prompt_type, {})
        if "foundationModel" in override:
            raise UnsupportedFeatureError(f"foundationModel in the {prompt_type} override")
        if override.get("promptState", default_state) == "DISABLED":
            continue
        if override.get("promptCreationMode") == "OVERRIDDEN":
            templates[prompt_type] = template = override["basePromptTemplate"]
            if unknown := set(PLACEHOLDER_PATTERN.findall(template)) - PLACEHOLDERS:
                raise UnsupportedFeatureError(f"the placeholder ${min(unknown)}$")
        elif prompt_type == "ORCHESTRATION":
            templates[prompt_type] = DEFAULT_ORCHESTRATION_TEMPLATE
        else:
            raise UnsupportedFeatureError(f"promptCreationMode=DEFAULT for {prompt_type}, so set it to OVERRIDDEN")
    if "ORCHESTRATION" not in templates:
        raise UnsupportedFeatureError("promptState=DISABLED for ORCHESTRATION")
    return templates


def render_template(template: str, **values: str) -> str:
    """Substitutes in one pass, so that a placeholder inside a value is not expanded."""
    return PLACEHOLDER_PATTERN.sub(lambda match: values[match[1]], template).rstrip()
