"""Destinations chosen by the course's model. Its reply is checked against a schema before an agent sees it."""

from typing import Any

from pydantic import BaseModel, Field, ValidationError

from ...llm.client import request_completion
from ..mocking import require_text
from .web import ServiceError

INSTRUCTIONS = (
    "Name the two best vacation cities in the user's region, best first. Reply in JSON: "
    '{"destinations": [{"city": ..., "country": ..., "reason": one short sentence, "interests": [two words]}]}'
)


class Destination(BaseModel):
    city: str = Field(min_length=1)
    country: str
    reason: str
    interests: list[str] = Field(max_length=5)


class Ranking(BaseModel):
    destinations: list[Destination] = Field(min_length=2, max_length=2)


def top_destinations(region: str) -> list[dict[str, Any]]:
    require_text("region", region, "Europe")
    reply = request_completion(
        [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": region}],
        response_format={
            "type": "json_schema",
            "json_schema": {"name": "ranking", "schema": Ranking.model_json_schema()},
        },
    )
    try:
        ranking = Ranking.model_validate_json(reply.message.content or "")
    except ValidationError as error:
        raise ServiceError(f"The model's ranking of {region} is unusable: {error.errors()[0]['msg']}.") from None
    return [
        {"rank": rank, **destination.model_dump(), "source": "a language model's opinion"}
        for rank, destination in enumerate(ranking.destinations, start=1)
    ]
