"""Prevents the libraries from contacting any host other than the chosen model."""

import os

PRIVACY_DEFAULTS = {
    "AGENT_FRAMEWORK_USER_AGENT_DISABLED": "true",  # otherwise each request lists the features in use
    "FASTMCP_CHECK_FOR_UPDATES": "off",  # otherwise fastmcp queries PyPI for its latest version
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",  # otherwise importing BeeAI downloads a price list
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",  # another price list
    "NVIDIA_USAGE_TELEMETRY_ENABLED": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",  # otherwise every run is uploaded to OpenAI
    "PYDANTIC_AI_NO_BANNER": "1",
    "PYDANTIC_AI_NO_VERSION_CHECK": "1",  # releases after 2.31 query PyPI
    "PYTHON_DOTENV_DISABLED": "1",  # smolagents and LiteLLM would copy any .env they find into the environment
}
TELEMETRY_PREFIXES = ("LANGCHAIN_", "LANGSMITH_", "LOGFIRE_", "MLFLOW_", "OTEL_")  # of variables that upload traces
OFFLINE_LAB_OPTIONS = (  # each of these would otherwise make a request to the internet
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
)
LOOPBACK_HOSTS = ("127.0.0.1", "localhost")


def disable_telemetry() -> None:
    """A variable that the user has set is not overwritten."""
    for name, value in PRIVACY_DEFAULTS.items():
        os.environ.setdefault(name, value)


def bypass_proxy_for_loopback() -> None:
    """A proxy would see the relay's token, and could not reach the relay anyway."""
    from urllib.request import getproxies

    proxies = getproxies()
    bypassed_hosts = [host for host in proxies.pop("no", "").split(",") if host]
    if not proxies or bypassed_hosts == ["*"]:
        return
    for scheme, address in proxies.items():  # once NO_PROXY is set, Python ignores the system's proxy settings
        os.environ.setdefault(f"{scheme}_proxy", address)
    os.environ["NO_PROXY"] = os.environ["no_proxy"] = ",".join(dict.fromkeys([*bypassed_hosts, *LOOPBACK_HOSTS]))
