//! From the IR to Cranelift's: all that the kinds of generated function share.

use std::collections::HashMap;
use std::sync::Mutex;

use cranelift_codegen::CodegenError;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I32, I64};
use cranelift_codegen::ir::{
    AbiParam, Block, InstBuilder, MemFlagsData, Signature, StackSlot, Value,
};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, ModuleError, default_libcall_names};

use super::ir::{Ending, Label, Op, Operand, Statement, Var};
use super::ranges::{self, Range, Ranges, WORD, within};
use super::{Verified, divisors};
use crate::fork;
use crate::stop::{Result, Stop};
use crate::value::{Arithmetic, Score};

pub type Ranged = (Value, Range);

/// Memory that the generated code is known to own.
pub const TRUSTED: MemFlagsData = MemFlagsData::trusted();

/// A generated function from a pointer to a status.
pub struct Code {
    module: Mutex<Option<JITModule>>,
    address: usize,
    /// The code holds the addresses of its tables.
    pub program: Verified,
}

impl Code {
    /// # Safety
    /// `argument` must be what the code was generated for.
    #[inline(always)]
    pub unsafe fn call<T>(&self, argument: &mut T) -> i64 {
        // SAFETY: `generate` made a function of this signature, in the platform's C convention.
        let function: extern "C" fn(*mut T) -> i64 = unsafe { std::mem::transmute(self.address) };
        function(argument)
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        if let Ok(Some(module)) = self.module.get_mut().map(Option::take) {
            // SAFETY: every call borrows `self`, so none is running and none can follow.
            unsafe { module.free_memory() }
        }
    }
}

/// A counter, its start, stop and step, and the body.
type ForLoop<'a> = (Var, [Operand; 3], &'a [Statement]);

/// What a generated function does with the moves.
pub trait Purpose {
    /// `parts` is one position, unless `is_split`.
    fn on_move(&mut self, lower: &mut Lower, parts: &[Vec<Operand>], is_split: bool);
    /// Only a purpose that is given marked programs need take these. The second ends the block.
    fn on_marked(&mut self, _: &mut Lower, _to: &[Operand], _score: Operand, _again: bool) {
        unreachable!("the program has no marks");
    }
    fn on_payoff(&mut self, _: &mut Lower, _score: Operand) {
        unreachable!("the program has no marks");
    }
    /// Ends the current block.
    fn on_end(&mut self, lower: &mut Lower, how: Ending);
    /// A loop has used up the fuel. Either refills it and runs on, or jumps and returns false.
    fn on_out_of_fuel(&mut self, lower: &mut Lower) -> bool;
}

pub struct Lower<'a> {
    pub f: FunctionBuilder<'a>,
    pub argument: Value,
    /// Turns of loops that may still be made.
    pub fuel: Variable,
    /// Where a failed operation goes. The caller fills it in.
    pub fail: Block,
    pub ranges: Ranges,
    pub program: &'a Verified,
    /// The address of the heap, which the caller sets for a program that calls the runtime.
    pub heap: Option<Value>,
    /// For the arguments of calls: a short one and a long one.
    pub argument_slots: [Option<StackSlot>; 2],
    /// The variables that hold constant objects, and their words.
    pub known: HashMap<Var, i64>,
    variables: Vec<Variable>,
    labels: HashMap<Label, Block>,
}

/// Compiles the function that `build` describes, for coordinates in these ranges.
pub fn generate(
    program: &Verified,
    coordinates: &[Range],
    build: impl FnOnce(&mut Lower),
) -> Result<Code> {
    let verify =
        if cfg!(test) || std::env::var_os("WINLOSE_VERIFY").is_some() { "true" } else { "false" };
    // Windows grows a stack a page at a time, so a larger frame must touch its pages in order.
    let flags = [
        ("opt_level", "speed"),
        ("enable_verifier", verify),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ];
    // Cranelift and its allocator of pages initialise statics under locks.
    let _hold = fork::hold();
    // Where no code can be made, such as on a system that forbids it, CPython takes over.
    let jit =
        JITBuilder::with_flags(&flags, default_libcall_names()).map_err(|_| Stop::Overflow)?;
    let mut module = JITModule::new(jit);
    let mut context = module.make_context();
    context.func.signature.params.push(AbiParam::new(I64));
    context.func.signature.returns.push(AbiParam::new(I64));
    let mut scratch = FunctionBuilderContext::new();
    let mut f = FunctionBuilder::new(&mut context.func, &mut scratch);
    let (entry, fail) = (f.create_block(), f.create_block());
    f.set_cold_block(fail);
    f.append_block_params_for_function_params(entry);
    f.switch_to_block(entry);
    let mut lower = Lower {
        argument: f.block_params(entry)[0],
        fuel: f.declare_var(I64),
        variables: (0..program.variables).map(|_| f.declare_var(I64)).collect(),
        ranges: Ranges::new(program, coordinates),
        labels: HashMap::new(),
        heap: None,
        argument_slots: [None; 2],
        known: HashMap::new(),
        f,
        fail,
        program,
    };
    // On a path that skips its assignment a variable must still lie in its range. Cranelift gives 0.
    for var in program.arity..program.variables {
        let range = lower.ranges.of(Operand::Var(var));
        if !within((0, 0), range) {
            let least = lower.constant(range.0 as i64);
            lower.set(var, least);
        }
    }
    build(&mut lower);
    lower.f.seal_all_blocks();
    lower.f.finalize(module.target_config());
    let id =
        module.declare_anonymous_function(&context.func.signature).map_err(|_| Stop::Overflow)?;
    module.define_function(id, &mut context).map_err(|error| match error {
        ModuleError::Compilation(CodegenError::Verifier(errors)) => {
            panic!("invalid code: {errors}")
        }
        _ => Stop::Overflow,
    })?;
    module.finalize_definitions().map_err(|_| Stop::Overflow)?;
    let address = module.get_finalized_function(id) as usize;
    Ok(Code { module: Mutex::new(Some(module)), address, program: program.clone() })
}

impl Lower<'_> {
    pub fn constant(&mut self, value: i64) -> Value {
        self.f.ins().iconst(I64, value)
    }

    pub fn value(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Var(var) => self.f.use_var(self.variables[var]),
            Operand::Const(value) => self.constant(value),
        }
    }

    pub fn set(&mut self, var: usize, value: Value) {
        self.f.def_var(self.variables[var], value);
    }

    pub fn new_variable(&mut self, value: Value) -> Variable {
        let variable = self.f.declare_var(I64);
        self.f.def_var(variable, value);
        variable
    }

    /// Adds to a variable, and gives its new value.
    pub fn bump(&mut self, variable: Variable, amount: i64) -> Value {
        let old = self.f.use_var(variable);
        let new = self.plus(old, amount);
        self.f.def_var(variable, new);
        new
    }

    pub fn plus(&mut self, value: Value, amount: i64) -> Value {
        let amount = self.constant(amount);
        self.f.ins().iadd(value, amount)
    }

    pub fn times(&mut self, value: Value, factor: i64) -> Value {
        let factor = self.constant(factor);
        self.f.ins().imul(value, factor)
    }

    pub fn compare(&mut self, how: IntCC, value: Value, constant: i64) -> Value {
        let constant = self.constant(constant);
        self.f.ins().icmp(how, value, constant)
    }

    /// Reads the word at this offset in the argument.
    pub fn field(&mut self, offset: usize) -> Value {
        self.f.ins().load(I64, TRUSTED, self.argument, offset as i32)
    }

    pub fn set_field(&mut self, offset: usize, value: Value) {
        self.f.ins().store(TRUSTED, value, self.argument, offset as i32);
    }

    pub fn cold_block(&mut self) -> Block {
        let block = self.f.create_block();
        self.f.set_cold_block(block);
        block
    }

    pub fn jump(&mut self, to: Block) {
        self.f.ins().jump(to, &[]);
    }

    /// Ends the current block by running on into `block`.
    pub fn enter(&mut self, block: Block) {
        self.jump(block);
        self.f.switch_to_block(block);
    }

    pub fn jump_if(&mut self, test: Value, to: Block) {
        let next = self.f.create_block();
        self.f.ins().brif(test, to, &[], next, &[]);
        self.f.switch_to_block(next);
    }

    pub fn jump_when(&mut self, how: IntCC, value: Value, constant: i64, to: Block) {
        let test = self.compare(how, value, constant);
        self.jump_if(test, to);
    }

    /// Calls a Rust function of this many words, which gives a word.
    pub fn call(&mut self, function: *const (), arguments: &[Value]) -> Value {
        let mut signature = Signature::new(self.f.func.signature.call_conv);
        signature.params.resize(arguments.len(), AbiParam::new(I64));
        signature.returns.push(AbiParam::new(I64));
        let (signature, callee) =
            (self.f.import_signature(signature), self.constant(function as i64));
        let call = self.f.ins().call_indirect(signature, callee, arguments);
        self.f.inst_results(call)[0]
    }

    pub fn finish(&mut self, status: i64) {
        let status = self.constant(status);
        self.f.ins().return_(&[status]);
    }

    /// Emits the code. False if it cannot run off its end.
    pub fn statements(&mut self, code: &[Statement], purpose: &mut dyn Purpose) -> bool {
        code.iter().all(|statement| self.statement(statement, purpose))
    }

    fn statement(&mut self, statement: &Statement, purpose: &mut dyn Purpose) -> bool {
        match statement {
            &Statement::Set(var, op, a, b) => {
                let [a, b] = [a, b].map(|operand| (self.value(operand), self.ranges.of(operand)));
                let result = self.operation(op, a, b);
                self.set(var, result);
            }
            Statement::Call(var, builtin, arguments) => {
                self.call_statement(*var, builtin, arguments)
            }
            Statement::If(test, body) => {
                let (test, taken, next) =
                    (self.value(*test), self.f.create_block(), self.f.create_block());
                self.f.ins().brif(test, taken, &[], next, &[]);
                self.f.switch_to_block(taken);
                if self.statements(body, purpose) {
                    self.jump(next);
                }
                self.f.switch_to_block(next);
            }
            Statement::Block(label, body) => {
                let end = self.f.create_block();
                self.labels.insert(*label, end);
                if self.statements(body, purpose) {
                    self.jump(end);
                }
                self.f.switch_to_block(end);
            }
            Statement::Exit(label) => {
                self.jump(self.labels[label]);
                return false;
            }
            Statement::Loop(body) => {
                let head = self.f.create_block();
                self.enter(head);
                self.burn_fuel(purpose);
                if self.statements(body, purpose) {
                    self.jump(head);
                }
                return false;
            }
            Statement::For(counter, range, body) => {
                self.for_loop((*counter, *range, body), purpose)
            }
            Statement::Move(position) => {
                purpose.on_move(self, std::slice::from_ref(position), false)
            }
            Statement::Marked(to, score, again) => purpose.on_marked(self, to, *score, *again),
            Statement::Payoff(score) => {
                purpose.on_payoff(self, *score);
                return false;
            }
            Statement::Split(parts) => purpose.on_move(self, parts, true),
            Statement::End(how) => {
                purpose.on_end(self, *how);
                return false;
            }
        }
        true
    }

    fn burn_fuel(&mut self, purpose: &mut dyn Purpose) {
        let (empty, next) = (self.cold_block(), self.f.create_block());
        let left = self.bump(self.fuel, -1);
        let left = self.compare(IntCC::SignedGreaterThan, left, 0);
        self.f.ins().brif(left, next, &[], empty, &[]);
        self.f.switch_to_block(empty);
        if purpose.on_out_of_fuel(self) {
            self.jump(next);
        }
        self.f.switch_to_block(next);
    }

    fn for_loop(&mut self, (counter, range, body): ForLoop, purpose: &mut dyn Purpose) {
        let [start, stop, step] = range.map(|operand| self.value(operand));
        let (turn, end) = (self.f.create_block(), self.f.create_block());
        let steps = self.ranges.of(range[2]);
        // The count ends past the counter's range, so the counter takes it only inside the loop.
        let count = self.f.declare_var(I64);
        // The test stands before the loop and at its end, which saves a jump a turn.
        let go_on = |lower: &mut Self, now: Value| {
            lower.f.def_var(count, now);
            let below = lower.f.ins().icmp(IntCC::SignedLessThan, now, stop);
            let above = lower.f.ins().icmp(IntCC::SignedGreaterThan, now, stop);
            let inside = match steps {
                (0.., _) => below,
                (_, ..=0) => above,
                _ => {
                    let rising = lower.compare(IntCC::SignedGreaterThan, step, 0);
                    lower.f.ins().select(rising, below, above)
                }
            };
            lower.f.ins().brif(inside, turn, &[], end, &[]);
        };
        go_on(self, start);
        self.f.switch_to_block(turn);
        let now = self.f.use_var(count);
        self.set(counter, now);
        self.burn_fuel(purpose);
        if self.statements(body, purpose) {
            let next = self.operation(
                Op::Add,
                (now, self.ranges.of(Operand::Var(counter))),
                (step, steps),
            );
            go_on(self, next);
        }
        self.f.switch_to_block(end);
    }

    /// Twice the score, which fails unless that is within [`Score::LIMIT`].
    pub fn doubled(&mut self, score: Operand) -> Value {
        let (value, most) = (self.value(score), Score::LIMIT - 1);
        if !within(self.ranges.of(score), ((-most).into(), most.into())) {
            let from_least = self.plus(value, most);
            self.fail_when(IntCC::UnsignedGreaterThan, from_least, 2 * most);
        }
        self.f.ins().iadd(value, value)
    }

    fn fail_when(&mut self, how: IntCC, value: Value, constant: i64) {
        self.jump_when(how, value, constant, self.fail);
    }

    pub fn operation(&mut self, op: Op, (a, a_range): Ranged, (b, b_range): Ranged) -> Value {
        let fits = || within(ranges::result(op, a_range, b_range, &[]), WORD);
        let mut test = |how| {
            let flag = self.f.ins().icmp(how, a, b);
            self.f.ins().uextend(I64, flag)
        };
        match op {
            Op::Copy => a,
            Op::Lt => test(IntCC::SignedLessThan),
            Op::Le => test(IntCC::SignedLessThanOrEqual),
            Op::Eq => test(IntCC::Equal),
            Op::Ne => test(IntCC::NotEqual),
            Op::Add if fits() => self.f.ins().iadd(a, b),
            Op::Sub if fits() => self.f.ins().isub(a, b),
            Op::Mul if fits() => self.f.ins().imul(a, b),
            Op::Shl if fits() => self.f.ins().ishl(a, b),
            Op::Add | Op::Sub | Op::Mul => {
                let (result, overflowed) = match op {
                    Op::Add => self.f.ins().sadd_overflow(a, b),
                    Op::Sub => self.f.ins().ssub_overflow(a, b),
                    _ => self.f.ins().smul_overflow(a, b),
                };
                self.jump_if(overflowed, self.fail);
                result
            }
            Op::FloorDiv | Op::Mod => self.divide(op, (a, a_range), (b, b_range)),
            Op::And => self.f.ins().band(a, b),
            Op::Or => self.f.ins().bor(a, b),
            Op::Xor => self.f.ins().bxor(a, b),
            Op::Min => self.f.ins().smin(a, b),
            Op::Max => self.f.ins().smax(a, b),
            Op::Shl => {
                self.fail_when(IntCC::UnsignedGreaterThan, b, 63);
                let shifted = self.f.ins().ishl(a, b);
                let back = self.f.ins().sshr(shifted, b);
                let lost_bits = self.f.ins().icmp(IntCC::NotEqual, back, a);
                self.jump_if(lost_bits, self.fail);
                shifted
            }
            Op::Shr if within(b_range, (0, 63)) => self.f.ins().sshr(a, b),
            Op::Shr => {
                self.fail_when(IntCC::SignedLessThan, b, 0);
                let most = self.constant(63);
                let amount = self.f.ins().smin(b, most);
                self.f.ins().sshr(a, amount)
            }
            Op::Isqrt => self.integer_root(a),
            Op::BitLength => {
                let (zeros, width) = (self.f.ins().clz(a), self.constant(64));
                self.f.ins().isub(width, zeros)
            }
            Op::BitCount => self.f.ins().popcnt(a),
            Op::IsPrime => self.call(divisors::is_prime as *const (), &[a]),
            Op::Misses(step) => {
                let step = self.constant(step);
                self.call(divisors::misses as *const (), &[a, b, step])
            }
            Op::MissesIn(table) => {
                let table = &self.program.tables[table];
                let [start, length] =
                    [table.as_ptr() as i64, table.len() as i64].map(|word| self.constant(word));
                self.call(divisors::misses_in as *const (), &[a, b, start, length])
            }
            Op::Load(table) => {
                let table = &self.program.tables[table];
                self.fail_when(IntCC::UnsignedGreaterThanOrEqual, a, table.len() as i64);
                let offset = self.times(a, 8);
                let address = self.plus(offset, table.as_ptr() as i64);
                self.f.ins().load(I64, TRUSTED, address, 0)
            }
        }
    }

    /// Rounds down, as Python does. The two cases in which the processor would trap fail first.
    fn divide(&mut self, op: Op, (a, a_range): Ranged, (b, b_range): Ranged) -> Value {
        if within((0, 0), b_range) {
            self.fail_when(IntCC::Equal, b, 0);
        }
        if a_range.0 >= 0 && b_range.0 >= 0 {
            // Narrow division is much quicker on many processors.
            let is_narrow = a_range.1.max(b_range.1) <= u32::MAX.into();
            let [a, b] = [a, b].map(|v| if is_narrow { self.f.ins().ireduce(I32, v) } else { v });
            let result =
                if op == Op::Mod { self.f.ins().urem(a, b) } else { self.f.ins().udiv(a, b) };
            return if is_narrow { self.f.ins().uextend(I64, result) } else { result };
        }
        if a_range.0 == WORD.0 && within((-1, -1), b_range) {
            self.fail_when(IntCC::Equal, a, i64::MIN);
        }
        let quotient = self.f.ins().sdiv(a, b);
        let whole = self.f.ins().imul(quotient, b);
        let rest = self.f.ins().isub(a, whole);
        let signs = self.f.ins().bxor(rest, b);
        let (differ, inexact) =
            (self.compare(IntCC::SignedLessThan, signs, 0), self.compare(IntCC::NotEqual, rest, 0));
        let rounded_up = self.f.ins().band(differ, inexact);
        let (mended, plain) = match op {
            Op::Mod => (self.f.ins().iadd(rest, b), rest),
            _ => (self.plus(quotient, -1), quotient),
        };
        self.f.ins().select(rounded_up, mended, plain)
    }

    /// The float's root is at most one too large, and never too small by a whole one.
    fn integer_root(&mut self, square: Value) -> Value {
        self.fail_when(IntCC::SignedLessThan, square, 0);
        let float = self.f.ins().fcvt_from_sint(F64, square);
        let float = self.f.ins().sqrt(float);
        let root = self.f.ins().fcvt_to_sint_sat(I64, float);
        let squared = self.f.ins().imul(root, root);
        let too_large = self.f.ins().icmp(IntCC::UnsignedGreaterThan, squared, square);
        let lower = self.plus(root, -1);
        self.f.ins().select(too_large, lower, root)
    }
}

/// For the scores in a table's cells, which are never zero.
impl Arithmetic<Value> for Lower<'_> {
    fn minus(&mut self, a: Value, b: Value) -> Value {
        self.f.ins().isub(a, b)
    }

    fn signed(&mut self, size: i32, a: Value) -> Value {
        let (one, sign_bit) = (self.constant(1), self.constant(63));
        let negative = self.f.ins().sshr(a, sign_bit);
        let sign = self.f.ins().bor(negative, one);
        self.times(sign, size.into())
    }

    fn greater(&mut self, a: Value, b: Value) -> Value {
        self.f.ins().smax(a, b)
    }
}
