"""Proofs by automata, for rules in linear arithmetic. The core builds the automata."""
