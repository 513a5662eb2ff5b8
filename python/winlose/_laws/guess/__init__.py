"""From a table to its law. The search itself is in the Rust core."""
