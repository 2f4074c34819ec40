"""Phrases that messages share."""


def counted(number: int, noun: str) -> str:
    """A number with a regular noun.

    >>> counted(1, "cluster"), counted(1200, "read")
    ('1 cluster', '1,200 reads')
    """
    return f"{number:,} {noun}{'s' * (number != 1)}"
