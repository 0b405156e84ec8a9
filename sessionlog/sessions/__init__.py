"""Every store of every agent, the archive included, as one set of sessions."""
