"""How a sweep tells its caller what is happening."""


class Progress:
    """Reports nothing. `advance` is called from several threads."""

    def start(self, total: int, done: int, label: str, unit: str = "agent-steps") -> None:
        """Begin a pass of `total` units of work, of which `done` are already stored."""

    def advance(self, agent_steps: int) -> None:
        """Count work that has just finished."""

    def stop(self) -> None:
        """End the pass."""

    def note(self, text: str) -> None:
        """Say something that the user should know."""
