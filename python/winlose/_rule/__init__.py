"""A game's rule, built in or a user's: its coordinates, its options, and how its moves are read."""
