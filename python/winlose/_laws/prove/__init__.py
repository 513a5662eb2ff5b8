"""Proofs for every position: by automata where the rule is linear, and else by Z3."""
