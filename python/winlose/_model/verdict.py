"""The result of testing or proving a claim, or of testing a strategy."""

import dataclasses
from typing import Any, Literal

from .line import Line
from .markup import AMBER, FAINT, GREEN, RED, panel, tag, words
from .obligation import Obligation, with_scripts
from .text import plainly

_LOOKS = {"holds": ("✓", GREEN), "proved": ("∎", GREEN), "refuted": ("✗", RED)}


@dataclasses.dataclass(frozen=True, repr=False)
class Verdict:
    """True if the status is "holds" (on the positions tried) or "proved". Prints as a sentence.

    >>> from winlose.games import euclid
    >>> verdict = euclid.check(lambda m, n: m > 2 * n, range(1, 9), range(1, 9))
    >>> verdict.status, verdict.counterexample, bool(verdict)
    ('refuted', (1, 1), False)
    """

    __module__ = "winlose"

    status: Literal["holds", "proved", "refuted", "unknown"]
    _sentence: str
    #: The position that breaks a claim, or the line of play that beats a strategy.
    counterexample: Any = None
    #: The steps that `prove` tried. Unless the claim is refuted, they print below the sentence.
    obligations: tuple[Obligation, ...] = ()
    #: The `Guess` that was proved, if there is one.
    law: Any = dataclasses.field(default=None, compare=False)

    def __bool__(self) -> bool:
        return self.status in ("holds", "proved")

    def __repr__(self) -> str:
        return plainly(self._text())

    def _text(self) -> str:
        shown = () if self.status == "refuted" else self.obligations
        return "\n".join([self._sentence, *(f"  {o.status}: {o.statement}" for o in shown)])

    def _repr_html_(self) -> str:
        mark, colour = _LOOKS.get(self.status, ("?", AMBER))
        sentence, *steps = self._text().split("\n")
        body = words(sentence) + "".join(words(step, f"margin:0;{FAINT}") for step in steps)
        if isinstance(self.counterexample, Line):
            body += self.counterexample._repr_html_() or ""
        sign = tag("div", mark, f"color:{colour};font-weight:bold;margin:4px 8px 0 0")
        return panel(tag("div", sign + tag("div", body), "display:flex"), colour)

    def smtlib(self) -> str:
        """The obligations as one SMT-LIB script. A solver that agrees answers `unsat` to each.

        A proof by automata is made again with Z3 for this.

        >>> from winlose.games import nim
        >>> proof = nim.prove(lambda a, b: a != b)
        >>> proof.smtlib().count("(check-sat)") == len(proof.obligations)
        True
        """
        if not self.obligations:
            raise ValueError("this verdict has no obligations: only those of prove can be exported")
        return "(reset)\n\n".join(
            f"; {o.status}: {o.statement}\n(set-logic ALL)\n{o.smtlib}(check-sat)\n"
            for o in with_scripts(self.obligations)
        )
