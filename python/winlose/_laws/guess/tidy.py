"""A second look at the shortest law, which is not always the plainest."""

from .forms import Tree


def plainer(tree: Tree) -> Tree:
    """Splits a residue of a gcd or a bitwise or in two, as people and `prove` would have it."""
    op, numbers, args = tree
    args = [plainer(arg) for arg in args]
    if op == "equal" and args[0][0] == "mod" and args[0][2][1][0] == args[1][0] == "constant":
        term, modulus = args[0][2]
        split = _split(term, modulus[1][0], {args[1][1][0]})
    else:
        split = _split(args[0], numbers[0], set(numbers[1:])) if op == "residue" else None
    return split or (op, numbers, args)


def _split(term: Tree, modulus: int, residues: set[int]) -> Tree | None:
    op, _, args = term
    if op not in ("gcd", "bitor") or not 2 <= modulus <= 64:
        return None
    rest = set(range(modulus)) - residues
    kept = residues if 0 in residues else rest
    if op == "gcd":
        splits = kept == {0}
    else:
        submasks = {r for r in range(modulus) if r | max(kept) == max(kept)}
        splits = modulus.bit_count() == 1 and kept == submasks
    if not splits:
        return None
    both: Tree = ("and", [], [plainer(("residue", [modulus, *sorted(kept)], [a])) for a in args])
    return both if kept is residues else ("not", [], [both])
