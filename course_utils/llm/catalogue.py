"""The providers that `COURSE_MODEL` can name. No other file holds a hosted model's id, because models get retired."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ProviderEntry:
    title: str
    base_url: str
    key_variable: str  # empty if it needs no key
    model_list_url: str
    host_pattern: str = ""  # a regular expression for the hosts that may receive its key
    renamed_options: tuple[tuple[str, str], ...] = ()
    price_list_id: str = ""  # its provider id in genai-prices
    suggested_model: str = ""  # only where there is a date to give
    suggestion_date: str = ""
    note: str = ""  # for `course doctor`: what no test request can show

    @property
    def model_advice(self) -> str:
        if not self.suggested_model:
            return f"Choose one that can call tools from {self.model_list_url}"
        return f"Try {self.suggested_model} ({self.suggestion_date}), or choose from {self.model_list_url}"


PROVIDERS = {
    "nvidia": ProviderEntry(
        "NVIDIA NIM",
        "https://integrate.api.nvidia.com/v1",
        "NVIDIA_API_KEY",
        "https://build.nvidia.com/models",
        host_pattern=r".+\.nvidia\.com",
        suggested_model="nvidia/nemotron-3.5-super-vl-120b-a12b",
        suggestion_date="reported working on 2026-11-28",
    ),
    "ollama": ProviderEntry(
        "Ollama",
        "http://localhost:11434/v1",
        "",
        "https://ollama.com/search?c=tools",
        renamed_options=(("max_completion_tokens", "max_tokens"),),  # it would ignore the limit
        note="Ollama's context can be as short as 4,000 tokens, which smolagents and BeeAI outgrow. Start it with "
        "OLLAMA_CONTEXT_LENGTH=16000 or more.",
    ),
    "huggingface": ProviderEntry(
        "Hugging Face",
        "https://router.huggingface.co/v1",
        "HF_TOKEN",
        "https://router.huggingface.co/v1/models",
        host_pattern=r".+\.huggingface\.(co|cloud)",
        note="Free Hugging Face accounts get no credit, and the token needs the Inference Providers permission.",
    ),
    "openai": ProviderEntry(
        "OpenAI",
        "https://api.openai.com/v1",
        "OPENAI_API_KEY",
        "https://platform.openai.com/docs/models",
        price_list_id="openai",
        host_pattern=r"(.+\.)?api\.openai\.com",
        renamed_options=(("max_tokens", "max_completion_tokens"),),
    ),
    "anthropic": ProviderEntry(
        "Anthropic",
        "https://api.anthropic.com/v1",
        "ANTHROPIC_API_KEY",
        "https://platform.claude.com/docs",
        price_list_id="anthropic",
        host_pattern=r"api\.anthropic\.com",
        note="Anthropic's OpenAI-compatible endpoint ignores response_format and strict, so a reply may not "
        "match its schema. The key must be scoped to one workspace.",
    ),
    "gemini": ProviderEntry(
        "Google Gemini",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "GEMINI_API_KEY",
        "https://ai.google.dev/gemini-api/docs/models",
        price_list_id="google",
        host_pattern=r"generativelanguage\.googleapis\.com",
    ),
    "openrouter": ProviderEntry(
        "OpenRouter",
        "https://openrouter.ai/api/v1",
        "OPENROUTER_API_KEY",
        "https://openrouter.ai/models?supported_parameters=tools",
        price_list_id="openrouter",
        host_pattern=r"(.+\.)?openrouter\.ai",
    ),
    "bedrock": ProviderEntry(
        "Amazon Bedrock",
        "https://bedrock-runtime.{region}.amazonaws.com/openai/v1",
        "AWS_BEARER_TOKEN_BEDROCK",
        "https://docs.aws.amazon.com/bedrock/latest/userguide/inference-chat-completions.html",
        price_list_id="aws",
        host_pattern=r"bedrock-(runtime|mantle)(-fips)?\.[a-z]+(-[a-z]+)+-\d+\.(amazonaws\.com|api\.aws)",
        suggested_model="openai.gpt-oss-20b-1:0",
        suggestion_date="documented on 2027-01-02",
        note="A short-term Bedrock key lasts at most 12 hours, and works only in its own region: set AWS_REGION.",
    ),
    "watsonx": ProviderEntry(
        "IBM watsonx.ai",
        "https://us-south.ml.cloud.ibm.com",
        "WATSONX_API_KEY",
        "https://www.ibm.com/docs/en/watsonx/saas",
        host_pattern=r".+\.cloud\.ibm\.com",
        note="Outside Dallas, set COURSE_BASE_URL to your region's address, such as https://eu-de.ml.cloud.ibm.com",
    ),
}
PROVIDER_VARIABLES = [  # the variables that settings capture, besides the course's own
    *(entry.key_variable for entry in PROVIDERS.values() if entry.key_variable),
    *("AWS_REGION", "AWS_DEFAULT_REGION", "WATSONX_PROJECT_ID", "WATSONX_SPACE_ID"),
]
