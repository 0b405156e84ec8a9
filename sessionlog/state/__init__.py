"""What cannot be rebuilt, apart from the copies: the ledger, and the homes that it has lived in."""
