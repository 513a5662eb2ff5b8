"""Running the IR on symbols: each thing that it can do, with the condition for doing it.

The conditions are exact where the assumption holds and no "fail" event can happen. Where Python
would raise, a "fail" event does happen; what they say about the rest of that run is arbitrary.
"""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Literal

import z3

from winlose._compile import ir
from winlose._compile.ir import Code, Operand, Program, Statement, Var
from winlose._compile.values import Unsupported
from winlose._model.deadline import Deadline
from winlose._model.obligation import LOOPS_END

from .integers import absolute, as_integer, as_truth, choose, divided, loaded, operate, raises
from .terms import Term, Terms, constant, mentions, negated, replaced

#: Loops of a constant length are written out while they make at most this many copies.
_MAX_COPIES = 256
_NOT_COUNTING = "a loop with a variable that changes by anything but a fixed step"
#: Proves that some assertions cannot hold, and then records the statement as an obligation.
Lemma = Callable[[str, list[Term]], bool]
EventKind = Literal["move", "split", ir.Ending]


@dataclasses.dataclass(frozen=True)
class Counter:
    """How many turns of a loop came before this one."""

    turn: Term
    #: The number of turns of a `for` that is not left early.
    length: Term | None


@dataclasses.dataclass(frozen=True)
class Event:
    kind: EventKind
    #: It happens if this holds for some values of the counters.
    condition: Term
    target: tuple[Term, ...] = ()
    #: The outermost first.
    counters: tuple[Counter, ...] = ()

    @property
    def turns(self) -> list[Term]:
        return [counter.turn for counter in self.counters]


@dataclasses.dataclass(frozen=True)
class _State:
    path: Term
    #: A variable is left out once its value cannot be expressed.
    values: dict[Var, Term]


@dataclasses.dataclass
class Run:
    """A run of some code. Each turn of a loop has one of its own, whose paths start afresh."""

    terms: Terms
    program: Program
    clock: Deadline
    #: None in a trial run, which only looks at how variables change.
    lemma: Lemma | None
    #: The coordinates, and the counters of the loops around the code.
    unknowns: Sequence[Term]
    assumption: Term
    copies: int = 1
    events: list[Event] = dataclasses.field(default_factory=list)
    exits: dict[int, list[_State]] = dataclasses.field(default_factory=dict)

    def events_of(self, code: Code) -> list[Event]:
        values = {Var(i): coordinate for i, coordinate in enumerate(self.unknowns)}
        self._run(code, _State(self.terms.true, values))
        return self.events

    def _note(self, event: Event) -> None:
        if not z3.is_false(event.condition):
            self.events.append(event)

    def _known(self, operand: Operand, state: _State) -> Term | None:
        return (
            state.values.get(operand) if isinstance(operand, Var) else self.terms.integer(operand)
        )

    def _read(self, operand: Operand, state: _State) -> Term:
        if (value := self._known(operand, state)) is None:
            raise Unsupported(_NOT_COUNTING)
        return value

    def _narrowed(self, state: _State, test: Term) -> _State | None:
        path = self.terms.all(state.path, test)
        return None if z3.is_false(path) else _State(path, dict(state.values))

    def _run(self, code: Code, state: _State | None) -> _State | None:
        """Gives the state in which the code runs off its end."""
        for statement in code:
            if state is None:
                break
            self.clock.check()
            state = self._step(statement, state)
        return state

    def _step(self, statement: Statement, state: _State) -> _State | None:
        match statement:
            case ir.Set():
                self._set(statement, state)
                return state
            case ir.If(operand, body):
                test = as_truth(self._read(operand, state))
                self._run(body, self._narrowed(state, test))
                is_check = body == [ir.End("fail")]
                return state if is_check else self._narrowed(state, negated(test))
            case ir.Block(label, body):
                return self._block(label, body, state)
            case ir.Exit(label):
                self.exits.setdefault(label, []).append(state)
                return None
            case ir.For(counter, start, stop, step, body):
                ends = [as_integer(self._read(end, state)) for end in (start, stop, step)]
                return self._for(counter, ends, body, state)
            case ir.Loop(body):
                return self._loop(body, state, lambda turn: {}, lambda turn: self.terms.true, None)
            case ir.Move(coordinates):
                target = tuple(as_integer(self._read(c, state)) for c in coordinates)
                self._note(Event("move", state.path, target))
                return state
            case ir.Split():
                self._note(Event("split", state.path))
                return state
            case ir.End(how):
                self._note(Event(how, state.path))
                return None
            case ir.Call() | ir.Marked() | ir.Payoff():
                raise AssertionError("a program for a proof has no heap, scores or extra turns")

    def _set(self, statement: ir.Set, state: _State) -> None:
        variable, op = statement.target, statement.op
        x, y = self._known(statement.left, state), self._known(statement.right, state)
        if (failure := raises(self.terms, op, x, y)) is None:
            raise Unsupported(_NOT_COUNTING)
        self._note(Event("fail", self.terms.all(state.path, failure)))
        if x is None or y is None:
            state.values.pop(variable, None)
        elif op == "load":
            state.values[variable] = loaded(self.terms, self.program.tables[y.as_long()], x)
        else:
            state.values[variable] = operate(self.terms, op, x, y)

    def _block(self, label: int, body: Code, state: _State) -> _State | None:
        ways_out = self._ways_out(self.events, besides=label)
        last = self._run(body, state)
        arrivals = self.exits.pop(label, []) + ([last] if last else [])
        if not arrivals:
            return None
        *others, last = arrivals
        values = last.values
        for other in others:
            self.clock.check()
            values = {
                key: value if value is theirs else choose(other.path, theirs, value)
                for key, value in values.items()
                if (theirs := other.values.get(key)) is not None
            }
        if ways_out == self._ways_out(self.events, besides=label):
            return _State(state.path, values)
        return _State(self.terms.any(*(arrival.path for arrival in arrivals)), values)

    def _ways_out(self, events: list[Event], besides: int | None = None) -> int:
        ends = sum(event.kind not in ("move", "split", "fail") for event in events)
        return ends + sum(len(states) for label, states in self.exits.items() if label != besides)

    def _for(self, counter: Var, ends: list[Term], body: Code, state: _State) -> _State | None:
        start, stop, step = ends
        first, last, stride = map(constant, ends)
        if first is not None and last is not None and stride:
            values = range(first, last, stride)
            if not values[_MAX_COPIES // self.copies :]:
                return self._unrolled(counter, values, body, state)

        def in_range(turn: Term) -> Term:
            value = start + turn * step
            # A step of zero has failed already, but the last turn must exist even then.
            up, down = z3.simplify(step > 0), z3.simplify(step < 0)
            terms = self.terms
            return terms.any(terms.all(up, value < stop), terms.all(down, value > stop))

        is_up = z3.simplify(step > 0)
        distance, pace = choose(is_up, stop - start, start - stop), choose(is_up, step, -step)
        length = divided(self.terms, z3.simplify(distance - 1), z3.simplify(pace))[0] + 1
        length = z3.If(length < 0, 0, length)
        return self._loop(
            body, state, lambda turn: {counter: start + turn * step}, in_range, length
        )

    def _unrolled(
        self, counter: Var, values: range, body: Code, state: _State | None
    ) -> _State | None:
        copies = self.copies
        self.copies *= len(values) or 1
        for value in values:
            if state:
                state.values[counter] = self.terms.integer(value)
                state = self._run(body, state)
        self.copies = copies
        return state

    def _inner(self, unknowns: list[Term], assumption: Term, lemma: Lemma | None) -> "Run":
        unknowns = [*self.unknowns, *unknowns]
        return Run(self.terms, self.program, self.clock, lemma, unknowns, assumption, self.copies)

    def _counting(
        self, body: Code, state: _State, turn: Term, own: dict[Var, Term]
    ) -> dict[Var, Term]:
        """The variables after some turns: those that stay, or that change by a fixed step."""
        assigned = dict.fromkeys(
            s.target if isinstance(s, ir.Set) else s.counter
            for s in ir.walk(body)
            if isinstance(s, ir.Set | ir.For)
        )
        before = {v: self.terms.unknown("before") for v in assigned if v in state.values}
        values = {v: value for v, value in state.values.items() if v not in assigned}
        varying = [turn, *before.values()]
        trial = self._inner(varying, self.terms.true, None)
        after = trial._run(body, _State(self.terms.true, values | before | own)) if before else None
        for variable, old in before.items():
            new = after.values.get(variable) if after else old
            if new is not None and not mentions(
                step := z3.simplify(as_integer(new) - old), varying
            ):
                values[variable] = as_integer(state.values[variable]) + turn * step
        return values

    def _loop(
        self,
        body: Code,
        state: _State,
        own: Callable[[Term], dict[Var, Term]],
        in_range: Callable[[Term], Term],
        length: Term | None,
    ) -> _State | None:
        terms, turn = self.terms, self.terms.unknown("turn")
        values = self._counting(body, state, turn, own(turn))
        around = terms.all(self.assumption, state.path)
        reached = terms.all(turn >= 0, in_range(turn))
        inner = self._inner([turn], terms.all(around, reached), self.lemma)
        end = inner._run(body, _State(terms.true, values | own(turn)))

        def at(when: Term, path: Term, values: dict[Var, Term]) -> _State:
            now = {
                key: value if value is state.values.get(key) else replaced(value, [turn], [when])
                for key, value in values.items()
            }
            return _State(terms.all(state.path, replaced(path, [turn], [when])), now)

        after = None if length is None else at(length, terms.true, values)
        if length is None or inner._ways_out(inner.events):
            goes_on = terms.all(in_range(turn), end.path if end else terms.false)
            if length is None:
                self._require_an_end(body, state, around, turn, goes_on)
            last, is_not_past = self._last_turn(around, turn, goes_on)
            reached = terms.all(reached, is_not_past)
            for label, states in inner.exits.items():
                left = [at(last, terms.all(in_range(turn), s.path), s.values) for s in states]
                self.exits.setdefault(label, []).extend(left)
            after = after and self._narrowed(after, negated(in_range(last)))
        for event in inner.events:
            condition = terms.all(state.path, reached, event.condition)
            counters = (Counter(turn, length), *event.counters)
            self._note(Event(event.kind, condition, event.target, counters))
        return after

    def _require_an_end(
        self, body: Code, state: _State, around: Term, turn: Term, goes_on: Term
    ) -> None:
        if self.lemma is None:
            return
        # A solver seldom finds a late enough turn by itself when the test is not linear.
        operands = dict.fromkeys(
            x for s in ir.walk(body) if isinstance(s, ir.Set) for x in ir.operands(s)
        )
        known = [value for x in operands if (value := self._known(x, state)) is not None]
        late = sum((absolute(as_integer(value)) for value in known), self.terms.integer(1))
        endless = z3.ForAll([turn], z3.Implies(turn >= 0, goes_on))
        for reason in (replaced(goes_on, [turn], [late]), endless):
            if self.lemma(LOOPS_END, [around, reason]):
                return
        raise Unsupported("a `while` loop that could not be shown to end")

    def _last_turn(self, around: Term, turn: Term, goes_on: Term) -> tuple[Term, Term]:
        """The first turn that does not go on, and the condition that `turn` is not past it."""
        terms, unknowns = self.terms, self.unknowns
        last, earlier = terms.unknown("last"), terms.unknown("earlier")

        def goes_on_at(when: Term) -> Term:
            return replaced(goes_on, [turn], [when])

        is_monotone = self.lemma and self.lemma(
            "once a loop's test for leaving is met, it stays met",
            [around, turn >= 0, negated(goes_on), goes_on_at(turn + 1)],
        )
        if is_monotone:
            is_reached = z3.Or(last == 0, goes_on_at(last - 1))
        else:
            is_earlier = z3.And(earlier >= 0, earlier < last)
            is_reached = z3.ForAll([earlier], z3.Implies(is_earlier, goes_on_at(earlier)))
        fact = z3.Implies(around, z3.And(last >= 0, is_reached, negated(goes_on_at(last))))
        value = terms.applied(
            terms.new_name("last_turn"),
            lambda *args: replaced(fact, [last, *unknowns], args),
            *unknowns,
        )
        return value, replaced(is_reached, [last], [turn]) if is_monotone else turn <= value
