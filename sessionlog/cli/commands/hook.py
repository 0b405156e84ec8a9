"""`sessionlog hook`: only its help. `cli.main` runs a hook, with no parser in its way."""

from sessionlog.cli.syntax import Option

EXAMPLE = "claude < payload.json"
OPTIONS = (Option("agent", metavar="AGENT", help="the agent whose payload is on standard input"),)
