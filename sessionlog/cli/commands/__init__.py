"""The commands of `sessionlog`. Each has an `EXAMPLE`, its `OPTIONS`, and `run(options)`."""
