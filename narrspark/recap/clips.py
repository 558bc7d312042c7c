"""What a recap is made of."""

from dataclasses import dataclass

from narrspark.records import Moment


@dataclass(frozen=True, slots=True)
class Clip:
    """Sentences that follow each other in one episode."""

    episode_id: str
    moments: tuple[Moment, ...]

    @property
    def text(self) -> str:
        return " ".join(moment.attributed for moment in self.moments)
