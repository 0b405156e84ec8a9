"""Mechanics that every other package shares. Nothing here knows an agent."""
