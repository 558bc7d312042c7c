"""The settings of an alignment, and the presets. docs/alignment.md describes each."""

from typing import Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from narrspark.encoders.settings import LINK_ENCODER, EncoderSettings
from narrspark.encoders.taught import PUBLIC
from narrspark.errors import UsageError
from narrspark.formats.settings import ReadingSettings
from narrspark.llm.settings import LlmSettings
from narrspark.settings import Settings

SIMILARITIES = ("bm25", "sts", "w2v", "bert")


class PaperSettings(Settings):
    """AligNarr's choices, with the values of Mirza et al. (2021, section 3)."""

    similarity: str = "bm25*sts"
    solver: Literal["dp", "highs", "greedy"] = "dp"
    time_limit: float = Field(default=60.0, gt=0)
    span: int = Field(default=5, ge=1)
    band: float = Field(default=0.3, gt=0)
    percentile: float = Field(default=50.0, ge=0, le=100)
    deviations: float = Field(default=1.0, gt=0)
    link_names: bool = True
    pronouns: Literal["none", "summary", "both"] = "summary"
    word_vectors: str | None = None
    bert_model: str = Field(default="google-bert/bert-base-uncased", min_length=1)

    @field_validator("similarity")
    @classmethod
    def _known_factors(cls, product: str) -> str:
        factors = {factor.strip() for factor in product.split("*")}
        if not factors <= set(SIMILARITIES):
            raise ValueError(f"join any of {', '.join(SIMILARITIES)} with '*'")
        return "*".join(name for name in SIMILARITIES if name in factors)

    @property
    def factors(self) -> list[str]:
        return self.similarity.split("*")


class AlignSettings(ReadingSettings):
    """`embeddings`, `embed_share`, `reranker` and `min_confidence` belong to the soft method.

    `careful` has a language model read each story too. `model` is a file from `narrspark fit`.
    """

    method: Literal["soft", "paper", "best_match"] = "soft"
    embeddings: bool = True
    reranker: str | None = None
    min_confidence: float = Field(default=0.3, gt=0, le=1)
    paper: PaperSettings = PaperSettings()
    model: str | None = Field(default=None, min_length=1)
    encoder: EncoderSettings = Field(default=LINK_ENCODER, validate_default=True)
    careful: bool = False
    llm: LlmSettings = LlmSettings()
    embed_share: float = Field(default=1.0, gt=0, le=1)

    @field_validator("encoder")
    @classmethod
    def _fitting_encoder(cls, encoder: EncoderSettings, info: ValidationInfo) -> EncoderSettings:
        """The default encoder gives way to the one that a fitted file was made for."""
        if encoder.model != LINK_ENCODER.model or not (location := info.data.get("model")):
            return encoder
        from narrspark.alignment.constants import fitted

        try:
            return encoder.model_copy(update={"model": fitted(location).encoder})
        except UsageError:  # A bad file is named where it is first used.
            return encoder

    @model_validator(mode="after")
    def _reranker_has_embeddings(self) -> Self:
        if self.reranker and not self.embeddings:
            raise ValueError("a reranker needs embeddings=true")
        return self

    @property
    def needs_vectors(self) -> bool:
        if self.method == "paper":
            return "sts" in self.paper.factors
        return self.method == "soft" and self.embeddings

    @property
    def variant(self) -> str:
        """Which of the soft method's fitted models applies. It rates other methods' links too."""
        return "embeddings" if self.method == "soft" and self.embeddings else "words"

    def models(self) -> tuple[str, ...]:
        """Every model and file of word vectors that these settings use."""
        factors = self.paper.factors if self.method == "paper" else []
        names = [
            self.encoder.model if self.needs_vectors else None,
            self.reranker if self.method == "soft" else None,
            (self.paper.word_vectors or self.encoder.model) if "w2v" in factors else None,
            self.paper.bert_model if "bert" in factors else None,
        ]
        return tuple(dict.fromkeys(filter(None, names)))


PRESETS = {
    "paper": AlignSettings(method="paper", encoder=EncoderSettings(model=PUBLIC)),
    "fast": AlignSettings(embeddings=False),
    "default": AlignSettings(),
    "careful": AlignSettings(careful=True),
}
