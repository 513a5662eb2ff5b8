//! Checks the invariants that `ir.rs` lists.

use std::ops::Deref;
use std::sync::Arc;

use super::ir::{Label, MAX_ARITY, Op, Operand, Program, Statement};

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
    Plain,
    /// A coordinate or a counter.
    Fixed,
}

struct Verifier<'a> {
    program: &'a Program,
    is_guard: bool,
    roles: Vec<Role>,
    /// For each enclosing statement, its label if it is a block.
    open: Vec<Option<Label>>,
}

impl Verified {
    pub fn new(program: Program) -> Result<Self, &'static str> {
        let Program { arity, variables, .. } = program;
        require((1..=MAX_ARITY.min(variables)).contains(&arity), "its arity is out of range")?;
        require(variables <= MAX_VARIABLES, "it has too many variables")?;
        for (code, is_guard) in [(&program.guard, true), (&program.body, false)] {
            let mut roles = vec![Role::Unassigned; variables];
            roles[..arity].fill(Role::Fixed);
            Verifier { program: &program, is_guard, roles, open: Vec::new() }.body(code, None)?;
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
        let is_free = old == Role::Unassigned || (old, role) == (Role::Plain, Role::Plain);
        require(is_free, "a coordinate or a counter is overwritten")
    }

    fn moves(&self, parts: &[Vec<Operand>]) -> Checked {
        require(!self.is_guard, "the guard makes a move")?;
        require(
            parts.iter().all(|part| part.len() == self.program.arity),
            "a move has the wrong arity",
        )
    }

    fn statement(&mut self, statement: &Statement) -> Checked {
        for operand in statement.operands() {
            if let Operand::Var(var) = operand {
                let role = self.roles.get(var).ok_or("a variable is out of range")?;
                require(*role != Role::Unassigned, "a variable is read before it is assigned")?;
            }
        }
        match statement {
            Statement::Set(_, Op::Load(table) | Op::MissesIn(table), ..)
                if *table >= self.program.tables.len() =>
            {
                Err("a load names no table")
            }
            Statement::Set(var, ..) => self.assign(*var, Role::Plain),
            Statement::If(_, body) | Statement::Loop(body) => self.body(body, None),
            Statement::Block(label, body) => self.body(body, Some(*label)),
            Statement::Exit(label) => {
                require(self.open.contains(&Some(*label)), "an exit lies outside its block")
            }
            Statement::For(_, [_, _, Operand::Const(0)], _) => Err("a loop's step is zero"),
            Statement::For(counter, _, body) => {
                self.assign(*counter, Role::Fixed)?;
                self.body(body, None)
            }
            Statement::Move(to) => self.moves(std::slice::from_ref(to)),
            Statement::Split(parts) => self.moves(parts),
            Statement::End(_) => Ok(()),
        }
    }
}
