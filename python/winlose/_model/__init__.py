"""The values that users hold and every layer shares: questions, positions, tables and errors."""
