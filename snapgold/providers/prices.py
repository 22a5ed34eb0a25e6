"""What tokens cost, from the user's overrides or else the genai-prices table."""

import math
import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any, NamedTuple

from snapgold.records import Usage
from snapgold.suites.options import Price

BATCH_DISCOUNT = 0.5
_USUAL_TOKENS = 30_000
# Only their makers serve these, so a server that answers to such a name is a gateway and the list price holds.
_CLOSED_MODEL = re.compile(r"claude|gemini|grok|gpt-(?!oss)|^o\d", re.IGNORECASE)
# Such as us.anthropic.claude-haiku-5-5, or an ARN. Bedrock has prices of its own.
_BEDROCK_ID = re.compile(r"arn:aws|[a-z0-9-]+\.[a-z]")
# What Claude costs more where the caller pins the region: by `inference_geo`, or by a location on Vertex.
_REGIONAL_PREMIUM = 1.1
_PINNED_REGION = "us"


class Seller(NamedTuple):
    """Who is paid for a call. The same model has another price, or none, on another server."""

    # Empty where the user's own code makes the call, and only the model's name is known.
    url: str = ""
    # A server that is sent no key cannot charge anyone.
    gets_a_key: bool = True
    is_regional: bool = False


def cost(
    usage: Usage, models: tuple[str, ...], overrides: Mapping[str, Price], seller: Seller | None = None
) -> float | None:
    """Dollars at the price of the first of `models` that has one. None where none has."""
    for model in models:
        if price := overrides.get(model):
            return _at_own_price(usage, price)
    for model in filter(None, models):
        if _listing(model, seller or Seller()):
            return _at_list_price(usage, model, seller or Seller())
    return None


def _at_own_price(usage: Usage, price: Price) -> float:
    fresh = max(0, usage.input_tokens - usage.cache_read_tokens - usage.cache_write_tokens)
    read, write = (price.input if each is None else each for each in (price.cache_read, price.cache_write))
    cached = usage.cache_read_tokens * read + usage.cache_write_tokens * write
    return (fresh * price.input + cached + usage.output_tokens * price.output) / 1e6


def _at_list_price(usage: Usage, model: str, seller: Seller) -> float | None:
    """The table's own arithmetic takes a seventh of a live run's processor time, so usual calls go by flat rates."""
    is_usual = usage == Usage(usage.input_tokens, usage.output_tokens, usage.cache_read_tokens)
    if is_usual and max(usage.input_tokens, usage.output_tokens) <= _USUAL_TOKENS and (rates := _rates(model, seller)):
        return _at_own_price(usage, rates)
    return _from_table(usage, model, seller)


@cache
def _rates(model: str, seller: Seller) -> Price | None:
    """None where a longer call, up to `_USUAL_TOKENS`, does not cost just as much for each token."""
    single = (Usage(1), Usage(output_tokens=1), Usage(1, cache_read_tokens=1))
    rates = Price(*((_from_table(usage, model, seller) or 0.0) * 1e6 for usage in single))
    longest = Usage(_USUAL_TOKENS, _USUAL_TOKENS, _USUAL_TOKENS // 2)
    price = _from_table(longest, model, seller)
    return rates if price and math.isclose(price, _at_own_price(longest, rates)) else None


@lru_cache(maxsize=4096)
def _from_table(usage: Usage, model: str, seller: Seller) -> float | None:
    import genai_prices

    listing = _listing(model, seller)
    # A batch's discount is taken off by whoever sent the batch.
    name = " ".join(word for word in usage.tier.split() if word not in ("batch", _PINNED_REGION))
    tier = {"service_tier": name, "speed": name} if name else {}
    is_regional = _PINNED_REGION in usage.tier.split() or (seller.is_regional and "claude" in model)
    if tier and not any(variant.when.items() <= tier.items() for variant in listing.model.price_variants or ()):
        return None
    counts = genai_prices.Usage(
        input_tokens=max(usage.input_tokens, usage.cache_read_tokens + usage.cache_write_tokens),
        output_tokens=usage.output_tokens,
        cache_read_tokens=usage.cache_read_tokens,
        cache_write_tokens=usage.cache_write_tokens,
        cache_write_1h_tokens=min(usage.cache_write_1h_tokens, usage.cache_write_tokens) or None,
        web_searches=usage.web_searches or None,
    )
    try:
        price = float(listing.model.calc_price(counts, listing.provider, price_context=tier).total_price)
    except ValueError:
        # The table refuses counts that contradict each other.
        return None
    return price * _REGIONAL_PREMIUM if is_regional else price


@cache
def _listing(model: str, seller: Seller) -> Any:
    if not seller.gets_a_key:
        return None
    if seller.url and (listing := _look_up(model, provider_api_url=seller.url)):
        return listing
    if _BEDROCK_ID.match(model) and (not seller.url or _CLOSED_MODEL.search(model)):
        return _look_up(model, provider_id="aws")
    return _look_up(model) if not seller.url or _CLOSED_MODEL.search(model) else None


def _look_up(model: str, **where: Any) -> Any:
    import genai_prices

    try:
        return genai_prices.calc_price(genai_prices.Usage(input_tokens=1), model, **where)
    except LookupError:
        return None
