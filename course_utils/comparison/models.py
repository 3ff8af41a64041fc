"""The settings of each model in a comparison."""

from ..llm.backends import create_backend
from ..llm.embedded.model import get_fingerprint, require_weights
from ..settings import Settings, create_settings


def create_model_settings(base_settings: Settings, models: list[str]) -> dict[str, Settings]:
    """Return the settings for each of `models`, by its label in reports."""
    candidates = [create_settings(dict(base_settings) | {"model": model}) for model in models]
    # COURSE_BASE_URL and COURSE_API_KEY belong to one provider, and must not be used with another.
    providers = [settings.provider for settings in [base_settings, *candidates] if not settings.is_local]
    configured_provider = "custom" if "custom" in providers else next(iter(providers), None)
    settings_by_label = {}
    for settings in candidates:
        if settings.provider != configured_provider:
            settings = create_settings(dict(settings) | {"base_url": "", "api_key": ""})
        if len(models) > 1:  # detect any model's missing key or file before the first paid call
            (require_weights if settings.is_local else create_backend)(settings)
        label = f"embedded {get_fingerprint()}" if settings.provider == "embedded" else settings.model
        settings_by_label[label] = settings
    return settings_by_label
