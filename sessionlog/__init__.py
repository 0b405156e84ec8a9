"""Never lose a coding-agent session."""

__version__ = "0.2.0"
