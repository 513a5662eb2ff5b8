//! A program's statements by number, in the order of the text, and where its variables are read.

use std::collections::HashMap;
use std::ops::Range;

use crate::compile::ir::{Operand, Program, Statement, Var};

pub struct Text<'a> {
    pub statements: Vec<&'a Statement>,
    numbers: HashMap<*const Statement, usize>,
    /// For each variable, the first and the last statement to read it.
    reads: HashMap<Var, (usize, usize)>,
}

impl<'a> Text<'a> {
    pub fn new(program: &'a Program) -> Self {
        let mut statements = Vec::new();
        program.walk(&mut |statement| statements.push(statement));
        let (mut numbers, mut reads) = (HashMap::new(), HashMap::new());
        for (number, &statement) in statements.iter().enumerate() {
            numbers.insert(std::ptr::from_ref(statement), number);
            for operand in statement.operands() {
                if let Operand::Var(var) = operand {
                    reads.entry(var).or_insert((number, number)).1 = number;
                }
            }
        }
        Self { statements, numbers, reads }
    }

    /// The numbers of a statement and of all that it holds.
    pub fn span(&self, statement: &Statement) -> Range<usize> {
        let first = self.numbers[&std::ptr::from_ref(statement)];
        first..statement.body().last().map_or(first + 1, |last| self.span(last).end)
    }

    pub fn inside(&self, span: &Range<usize>) -> impl Iterator<Item = &'a Statement> {
        self.statements[span.clone()].iter().copied()
    }

    pub fn is_read_from(&self, var: Var, number: usize) -> bool {
        self.reads.get(&var).is_some_and(|&(_, last)| last >= number)
    }

    pub fn is_read_outside(&self, var: Var, span: &Range<usize>) -> bool {
        self.reads
            .get(&var)
            .is_some_and(|(first, last)| !span.contains(first) || !span.contains(last))
    }

    /// The statements that are moves. A yield's number is its place here.
    pub fn yields(&self) -> Vec<usize> {
        (0..self.statements.len()).filter(|&number| self.statements[number].is_move()).collect()
    }
}
