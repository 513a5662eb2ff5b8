"""From table to theorem: check, verify, guess and prove."""
