//! Checks the invariants that `ir.rs` lists.

use std::ops::Deref;
use std::sync::Arc;

use super::ir::{Label, MAX_ARGUMENTS, MAX_ARITY, Op, Operand, Program, Statement, Type};

pub const MAX_NESTING: usize = 1000;
const MAX_VARIABLES: usize = 1 << 22;

type Checked = Result<(), &'static str>;

/// A program that has passed the checks, and that cannot be changed.
#[derive(Clone)]
pub struct Verified(Arc<Program>);

impl Deref for Verified {
    type Target = Program;

    fn deref(&self) -> &Program {
        &self.0
    }
}

fn require(holds: bool, fault: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(fault) }
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Unassigned,
    Plain(Type),
    /// A coordinate, a counter or the result of a call.
    Fixed(Type),
}

struct Verifier<'a> {
    program: &'a Program,
    may_move: bool,
    may_call: bool,
    roles: Vec<Role>,
    /// For each enclosing statement, its label if it is a block.
    open: Vec<Option<Label>>,
}

impl Verified {
    pub fn new(program: Program) -> Result<Self, &'static str> {
        Self::taking(Type::Int, program)
    }

    pub fn function(program: Program) -> Result<Self, &'static str> {
        require(program.arity == 1, "its arity is out of range")?;
        Self::taking(Type::Object, program)
    }

    fn taking(coordinates: Type, program: Program) -> Result<Self, &'static str> {
        let is_function = coordinates == Type::Object;
        let Program { arity, variables, .. } = program;
        require((1..=MAX_ARITY.min(variables)).contains(&arity), "its arity is out of range")?;
        require(arity < MAX_ARITY || !program.is_marked(), "its arity leaves no room for a mark")?;
        require(variables <= MAX_VARIABLES, "it has too many variables")?;
        for (code, is_guard) in [(&program.guard, true), (&program.body, false)] {
            let mut roles = vec![Role::Unassigned; variables];
            roles[..arity].fill(Role::Fixed(coordinates));
            let may_move = !is_guard && !is_function;
            let may_call = is_function || program.runtime.is_some();
            Verifier { program: &program, may_move, may_call, roles, open: Vec::new() }
                .body(code, None)?;
        }
        Ok(Self(Arc::new(program)))
    }
}

impl Verifier<'_> {
    fn body(&mut self, code: &[Statement], label: Option<Label>) -> Checked {
        require(self.open.len() < MAX_NESTING, "it nests too deeply")?;
        require(label.is_none() || !self.open.contains(&label), "a label is used twice")?;
        self.open.push(label);
        code.iter().try_for_each(|statement| self.statement(statement))?;
        self.open.pop();
        Ok(())
    }

    fn assign(&mut self, var: usize, role: Role) -> Checked {
        let old =
            std::mem::replace(self.roles.get_mut(var).ok_or("a variable is out of range")?, role);
        match (old, role) {
            (Role::Unassigned, _) => Ok(()),
            (Role::Plain(old), Role::Plain(new)) => require(old == new, "a variable has two types"),
            _ => Err("a coordinate, a counter or a result is overwritten"),
        }
    }

    fn type_of(&self, operand: Operand) -> Result<Type, &'static str> {
        let Operand::Var(var) = operand else { return Ok(Type::Int) };
        match self.roles.get(var).ok_or("a variable is out of range")? {
            Role::Unassigned => Err("a variable is read before it is assigned"),
            Role::Plain(held) | Role::Fixed(held) => Ok(*held),
        }
    }

    fn moves(&self, parts: &[Vec<Operand>]) -> Checked {
        require(self.may_move, "the guard or a function makes a move")?;
        require(
            parts.iter().all(|part| part.len() == self.program.arity),
            "a move has the wrong arity",
        )
    }

    fn statement(&mut self, statement: &Statement) -> Checked {
        for (place, operand) in statement.operands().into_iter().enumerate() {
            let given = self.type_of(operand)?;
            let wanted = match statement {
                Statement::Call(_, builtin, _) => builtin.parameter(place),
                Statement::Set(_, Op::Copy, ..) => given,
                _ => Type::Int,
            };
            require(given == wanted, "an operand has the wrong type")?;
        }
        match statement {
            Statement::Set(_, Op::Load(table) | Op::MissesIn(table), ..)
                if *table >= self.program.tables.len() =>
            {
                Err("a load names no table")
            }
            Statement::Set(var, _, left, _) => self.assign(*var, Role::Plain(self.type_of(*left)?)),
            Statement::Call(var, builtin, arguments) => {
                require(self.may_call, "it makes a call, but has no runtime")?;
                require(arguments.len() <= MAX_ARGUMENTS, "a call has too many arguments")?;
                self.assign(*var, Role::Fixed(builtin.result))
            }
            Statement::If(_, body) | Statement::Loop(body) => self.body(body, None),
            Statement::Block(label, body) => self.body(body, Some(*label)),
            Statement::Exit(label) => {
                require(self.open.contains(&Some(*label)), "an exit lies outside its block")
            }
            Statement::For(_, [_, _, Operand::Const(0)], _) => Err("a loop's step is zero"),
            Statement::For(counter, _, body) => {
                self.assign(*counter, Role::Fixed(Type::Int))?;
                self.body(body, None)
            }
            Statement::Move(to) | Statement::Marked(to, ..) => self.moves(std::slice::from_ref(to)),
            Statement::Payoff(_) => self.moves(&[]),
            Statement::Split(parts) => self.moves(parts),
            Statement::End(_) => Ok(()),
        }
    }
}
