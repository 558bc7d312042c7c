"""Which language model reads, and how much it may be sent."""

from pydantic import Field

from narrspark.settings import Settings


class LlmSettings(Settings):
    """Without `base_url` nothing is sent. The key is no setting: it comes from the environment."""

    base_url: str | None = None
    model: str | None = None
    context_tokens: int = Field(default=100_000, gt=0)
    max_in_flight: int = Field(default=4, gt=0)
