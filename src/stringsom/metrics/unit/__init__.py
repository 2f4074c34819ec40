"""Edit distances at unit costs, by bit-vectors."""
