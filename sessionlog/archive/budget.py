"""How much upkeep one run may do. What is over waits for the next, so that nobody waits for it."""

EVERYDAY_BYTES = 128_000_000  # About a fifth of a second's compressing.
_EVERYDAY_LINKS = 1500  # About as long again.
FILE_COST = 150_000  # Saving or moving any file takes as long as compressing so many bytes.
CROWD = 3000  # Files. Of more than these, an everyday run does not look at each.


class Budget:
    """Links have their own, since a file is safe from expiry as soon as it has one."""

    def __init__(self, amount: float) -> None:
        self.is_limited = amount != float("inf")
        self.bytes = amount
        self.links = _EVERYDAY_LINKS if self.is_limited else amount

    @property
    def has_links(self) -> bool:
        return self.links > 0

    @property
    def is_spent(self) -> bool:
        return self.bytes <= 0 or not self.has_links

    def give_up_links(self) -> None:
        """Where none can be made, each would cost a whole snapshot."""
        self.links = 0
