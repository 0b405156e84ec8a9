"""Never lose a coding-agent session."""

__version__ = "0.1.0"
