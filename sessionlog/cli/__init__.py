"""The command line: a module for each command, with its options. Only here is anything asked."""
