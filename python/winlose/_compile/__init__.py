"""The compiler's front end: from a rule's Python syntax tree to the IR of `ir.py`.

It is a partial evaluator. Whatever is known before the position is (globals, helper functions, the
lengths of tuples) is worked out here. If that leaves more than arithmetic on 64-bit integers, the
rule is translated again with a heap, and the rest is left to calls of the core's runtime.
"""
