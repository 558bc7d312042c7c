"""Batches that waste little on padding."""

from collections.abc import Sequence


def length_batches(lengths: Sequence[int], *, budget: int) -> list[list[int]]:
    """Indices, longest first, in batches that hold at most `budget` tokens once padded.

    A text over the budget gets a batch to itself.
    """
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lambda i: -lengths[i]):
        if batches and lengths[batches[-1][0]] * (len(batches[-1]) + 1) <= budget:
            batches[-1].append(index)
        else:
            batches.append([index])
    return batches
