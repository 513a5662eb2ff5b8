"""The ways to answer a question. Each answers, or declines with a reason."""
