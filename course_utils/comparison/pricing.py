"""The cost of a run in US dollars, from the price list that genai-prices ships. It makes no request."""

from ..llm.catalogue import PROVIDERS
from ..runs.run import Run


def compute_cost_usd(run: Run) -> float | None:
    """Return None unless every reply was live and has token counts, and the model's price is known."""
    entry = PROVIDERS.get(run.settings.provider)
    if (
        not (entry and entry.price_list_id)
        or run.source != "live"
        or None in (run.prompt_tokens, run.completion_tokens)
    ):
        return None
    from genai_prices import Usage, calc_price

    usages = [
        Usage(
            input_tokens=item.prompt_tokens,
            output_tokens=item.completion_tokens,
            cache_read_tokens=item.cached_tokens or 0,
        )
        for item in run.exchanges
    ]
    try:
        prices = [calc_price(usage, run.settings.model_id, provider_id=entry.price_list_id) for usage in usages]
    except LookupError, ValueError:
        return None
    return float(sum(price.total_price for price in prices))
