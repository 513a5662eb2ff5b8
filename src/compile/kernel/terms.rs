//! The terms and loops of families, as native code.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, Value};

use crate::compile::ir::{Op, Operand};
use crate::compile::lower::{Lower, Ranged};
use crate::compile::ranges::{self, WORD, within};
use crate::structure::{Atom, Counter, Guard, Term};

/// More than the fuel allows.
const MOST_TURNS: i128 = 1 << 31;

/// The turns and carried variables of the loops that are open.
#[derive(Default, Clone)]
pub struct Scope(Vec<(Atom, Ranged)>);

impl Lower<'_> {
    pub fn known(&mut self, value: i64) -> Ranged {
        (self.constant(value), (value.into(), value.into()))
    }

    /// An operation that fails if its result does not fit.
    pub fn exactly(&mut self, op: Op, a: Ranged, b: Ranged) -> Ranged {
        let (low, high) = ranges::result(op, a.1, b.1, &self.program.tables);
        (self.operation(op, a, b), (low.clamp(WORD.0, WORD.1), high.clamp(WORD.0, WORD.1)))
    }
}

impl Scope {
    /// Its value. The code fails if a word overflows.
    pub fn value(&self, lower: &mut Lower, term: &Term) -> Ranged {
        let mut sum = lower.known(term.constant);
        for (atoms, factor) in term.monomials() {
            let first = lower.known(*factor);
            let product = atoms.iter().fold(first, |product, atom| {
                let value = self.atom(lower, atom);
                lower.exactly(Op::Mul, value, product)
            });
            sum = lower.exactly(Op::Add, sum, product);
        }
        sum
    }

    /// Its value modulo 2⁶⁴. What mentions the atom `last` is added last, so that the rest can be
    /// worked out before a loop.
    pub fn wrapped(&self, lower: &mut Lower, term: &Term, last: &Atom) -> Value {
        let mut monomials = Vec::from_iter(term.monomials());
        monomials.sort_by_key(|(atoms, _)| atoms.contains(last));
        let mut sum = lower.constant(term.constant);
        for (atoms, factor) in monomials {
            let first = lower.constant(*factor);
            let product = atoms.iter().fold(first, |product, atom| {
                let value = self.atom(lower, atom).0;
                lower.f.ins().imul(value, product)
            });
            sum = lower.f.ins().iadd(sum, product);
        }
        sum
    }

    fn atom(&self, lower: &mut Lower, atom: &Atom) -> Ranged {
        match atom {
            &Atom::Coordinate(var) | &Atom::Computed(var) => {
                (lower.value(Operand::Var(var)), lower.ranges.of(Operand::Var(var)))
            }
            Atom::Apply(op, inner) => {
                let [a, b] = [0, 1].map(|i| self.value(lower, &inner[i]));
                applied(lower, *op, a, b)
            }
            _ => self.0.iter().rfind(|(known, _)| known == atom).expect("it is in scope").1,
        }
    }

    /// Runs on where the guard holds.
    pub fn require(&self, lower: &mut Lower, guard: &Guard, otherwise: Block) {
        let mut terms = Vec::from_iter(guard);
        terms.sort_by_key(|term| term.size());
        for term in terms {
            let value = self.value(lower, term).0;
            lower.jump_when(IntCC::SignedLessThan, value, 0, otherwise);
        }
    }

    /// Runs the body at every turn of these loops. See [`crate::structure::Family::each_turn`].
    pub fn each_turn(
        &self,
        lower: &mut Lower,
        counters: &[Counter],
        out_of_fuel: Block,
        body: &mut dyn FnMut(&mut Lower, &Scope),
    ) {
        let Some((counter, inner)) = counters.split_first() else { return body(lower, self) };
        let [head, again, end] = [(); 3].map(|()| lower.f.create_block());
        let zero = lower.constant(0);
        let turn = lower.new_variable(zero);
        let carried = Vec::from_iter(counter.carried.iter().map(|each| {
            let first = self.value(lower, &each.first).0;
            (each, lower.new_variable(first))
        }));
        lower.enter(head);
        let fuel = lower.bump(lower.fuel, -1);
        lower.jump_when(IntCC::SignedLessThanOrEqual, fuel, 0, out_of_fuel);
        let mut scope = self.clone();
        scope.0.push((Atom::Turn(counter.number), (lower.f.use_var(turn), (0, MOST_TURNS))));
        for (each, variable) in &carried {
            scope.0.push((each.atom.clone(), (lower.f.use_var(*variable), WORD)));
        }
        scope.each_turn(lower, inner, out_of_fuel, body);
        for guard in &counter.goes_on {
            let next = lower.f.create_block();
            scope.require(lower, guard, next);
            lower.jump(again);
            lower.f.switch_to_block(next);
        }
        lower.jump(end);
        lower.f.switch_to_block(again);
        for (each, variable) in carried {
            let next = scope.value(lower, &each.next).0;
            lower.f.def_var(variable, next);
        }
        lower.bump(turn, 1);
        lower.jump(head);
        lower.f.switch_to_block(end);
    }
}

/// The operation, or 0 where Python would refuse it.
fn applied(lower: &mut Lower, op: Op, a: Ranged, b: Ranged) -> Ranged {
    let (how, tested, limit) = match op {
        Op::FloorDiv | Op::Mod if within((0, 0), b.1) => (IntCC::Equal, b.0, 0),
        Op::Shl | Op::Shr if b.1.0 < 0 => (IntCC::SignedLessThan, b.0, 0),
        Op::Isqrt if a.1.0 < 0 => (IntCC::SignedLessThan, a.0, 0),
        Op::Load(table) => {
            (IntCC::UnsignedGreaterThanOrEqual, a.0, lower.program.tables[table].len() as i64)
        }
        _ => return lower.exactly(op, a, b),
    };
    let (zero, end) = (lower.constant(0), lower.f.create_block());
    let result = lower.new_variable(zero);
    lower.jump_when(how, tested, limit, end);
    let (value, (low, high)) = lower.exactly(op, a, b);
    lower.f.def_var(result, value);
    lower.enter(end);
    (lower.f.use_var(result), (low.min(0), high.max(0)))
}
