"""Games whose laws are to be guessed and proved."""
