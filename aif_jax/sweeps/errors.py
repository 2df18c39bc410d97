"""The error for a sweep that stops before its end."""


class SweepError(RuntimeError):
    """A worker, a job or the disk failed, through no fault in the input."""

    def __str__(self) -> str:
        resume = "Finished chunks are kept: run the same command again to resume."
        return f"{self.args[0].rstrip('.')}. {resume}"
