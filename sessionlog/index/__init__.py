"""The index of sessions and their full text: a cache that can be deleted at any time."""
