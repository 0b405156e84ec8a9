"""Finding sessions. `run` is the one way in."""
