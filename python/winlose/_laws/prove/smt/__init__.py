"""Proofs beyond linear arithmetic: the compiler's IR becomes formulas, which Z3 settles."""

try:
    import z3  # noqa: F401
except ImportError as error:
    raise ImportError(
        "automata did not settle this claim, so prove needs the Z3 solver, which comes with "
        'the extra "prove": '
        'pip install "winlose[prove]"',
        name="z3",
    ) from error
