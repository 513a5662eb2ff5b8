//! Calls of the runtime. The commonest cases of the commonest builtins are done without one.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, StackSlotData, StackSlotKind, Value};

use super::ir::{MAX_ARGUMENTS, Operand, Var};
use super::lower::{Lower, TRUSTED};
use super::runtime::word::*;
use super::runtime::{BITS, BUILTINS, Builtin, Heap, SMALL};

/// An argument, and its word if that is known.
type Argument = (Value, Option<i64>);

impl Lower<'_> {
    pub fn call_named(&mut self, name: &str, arguments: &[Value]) -> Value {
        let builtin = BUILTINS.iter().find(|builtin| builtin.name == name).expect("it is listed");
        self.call_runtime(builtin, arguments)
    }

    fn heap(&self) -> Value {
        self.heap.expect("a verified program that calls the runtime has one")
    }

    fn call_runtime(&mut self, builtin: &Builtin, arguments: &[Value]) -> Value {
        // Few calls have more than a few arguments, and a small frame lets recursion go deep.
        let (size, slot) = match arguments.len() {
            ..=4 => (4, &mut self.argument_slots[0]),
            _ => (MAX_ARGUMENTS as u32, &mut self.argument_slots[1]),
        };
        let data = StackSlotData::new(StackSlotKind::ExplicitSlot, 8 * size, 3);
        let slot = *slot.get_or_insert_with(|| self.f.create_sized_stack_slot(data));
        let address = self.f.ins().stack_addr(I64, slot, 0);
        for (place, &argument) in arguments.iter().enumerate() {
            self.f.ins().store(TRUSTED, argument, address, 8 * place as i32);
        }
        let count = self.constant(arguments.len() as i64);
        let result = self.call(builtin.code as *const (), &[self.heap(), address, count]);
        // Taking one away overflows only for `FAILED`, which is too wide to compare with directly.
        let one = self.constant(1);
        let (_, has_failed) = self.f.ins().ssub_overflow(result, one);
        self.jump_if(has_failed, self.fail);
        result
    }

    pub fn call_statement(&mut self, target: Var, builtin: &Builtin, operands: &[Operand]) {
        let argument = |&operand: &Operand| match operand {
            Operand::Var(var) => (self.value(operand), self.known.get(&var).copied()),
            Operand::Const(value) => (self.value(operand), Some(value)),
        };
        let arguments = Vec::from_iter(operands.iter().map(argument));
        let known = match (builtin.name, operands) {
            ("constant", &[Operand::Const(word)]) => Some(word),
            ("box", &[Operand::Const(value)]) => int(value),
            _ => None,
        };
        let result = match known {
            Some(word) => self.constant(word),
            None => self.builtin(builtin, &arguments),
        };
        self.known.extend(known.map(|word| (target, word)));
        self.set(target, result);
    }

    fn builtin(&mut self, builtin: &Builtin, arguments: &[Argument]) -> Value {
        let values = Vec::from_iter(arguments.iter().map(|&(value, _)| value));
        if let Some(result) = self.without_call(builtin.name, arguments) {
            return result;
        }
        let (slow, done) = (self.f.create_block(), self.f.create_block());
        let Some(quick) = self.usual_case(builtin.name, arguments, slow, done) else {
            return self.call_runtime(builtin, &values);
        };
        self.f.ins().jump(done, &[quick.into()]);
        self.f.set_cold_block(slow);
        self.f.switch_to_block(slow);
        let result = self.call_runtime(builtin, &values);
        self.f.ins().jump(done, &[result.into()]);
        self.f.switch_to_block(done);
        self.f.append_block_param(done, I64)
    }

    fn without_call(&mut self, name: &str, arguments: &[Argument]) -> Option<Value> {
        let is_plain = |known: Option<i64>| known.is_some_and(|w| w & 1 == 0 || w & TAG == SYMBOL);
        Some(match (name, arguments) {
            ("box", &[(value, _)]) => {
                let (word, overflowed) = self.f.ins().sadd_overflow(value, value);
                self.jump_if(overflowed, self.fail);
                word
            }
            ("unbox", &[(word, _)]) => {
                self.unless_int(word, self.fail);
                self.shifted_down(word, 1)
            }
            ("mark", []) => self.heap_field(offset_of!(Heap, top)),
            ("equal", &[(a, ours), (b, theirs)]) if is_plain(ours) || is_plain(theirs) => {
                self.flag(IntCC::Equal, a, b)
            }
            _ => return None,
        })
    }

    /// Emits the usual case, which goes to `slow` where it does not apply. Others may go to `done`.
    fn usual_case(
        &mut self,
        name: &str,
        of: &[Argument],
        slow: Block,
        done: Block,
    ) -> Option<Value> {
        Some(match (name, of) {
            ("release", &[(mark, _), ..]) => {
                let top = self.heap_field(offset_of!(Heap, top));
                let has_grown = self.f.ins().icmp(IntCC::NotEqual, top, mark);
                self.jump_if(has_grown, slow);
                self.constant(NONE)
            }
            ("equal", &[(a, _), (b, _)]) => {
                for word in [a, b] {
                    let tag = self.masked(word, TAG);
                    self.jump_when(IntCC::Equal, tag, HANDLE, slow);
                }
                self.flag(IntCC::Equal, a, b)
            }
            ("lt" | "le", &[(a, _), (b, _)]) => {
                let both = self.f.ins().bor(a, b);
                self.unless_int(both, slow);
                let how = [IntCC::SignedLessThanOrEqual, IntCC::SignedLessThan];
                self.flag(how[usize::from(name == "lt")], a, b)
            }
            ("add" | "sub" | "mul" | "and" | "or" | "xor", &[(a, _), (b, _), _]) => {
                let both = self.f.ins().bor(a, b);
                self.unless_int(both, slow);
                let (result, overflowed) = match name {
                    "add" => self.f.ins().sadd_overflow(a, b),
                    "sub" => self.f.ins().ssub_overflow(a, b),
                    "mul" => {
                        let factor = self.shifted_down(b, 1);
                        self.f.ins().smul_overflow(a, factor)
                    }
                    "and" => return Some(self.f.ins().band(a, b)),
                    "xor" => return Some(self.f.ins().bxor(a, b)),
                    _ => return Some(both),
                };
                self.jump_if(overflowed, slow);
                result
            }
            ("truth", &[(word, _)]) => {
                let (is_object, next) = (self.masked(word, 1), self.f.create_block());
                self.f.ins().brif(is_object, next, &[], done, &[word.into()]);
                self.f.switch_to_block(next);
                let (fields, _) = self.sequence(word, slow);
                self.word_at(fields, LENGTH)
            }
            ("len", &[(word, _)]) => {
                let two = self.constant(2);
                self.if_pair(word, two, done);
                let (fields, _) = self.sequence(word, slow);
                self.word_at(fields, LENGTH)
            }
            ("iterated", &[(word, _)]) => {
                self.if_pair(word, word, done);
                self.sequence(word, slow);
                word
            }
            ("item", &[(container, _), (index, known)]) => {
                if let Some(place @ (0 | 2)) = known {
                    let shift = self.constant(place / 2 * PAIR_BITS);
                    let on_top = self.f.ins().ishl(container, shift);
                    let value = self.shifted_down(on_top, 64 - PAIR_BITS);
                    let item = self.f.ins().iadd(value, value);
                    self.if_pair(container, item, done);
                }
                let (fields, _) = self.sequence(container, slow);
                let address = self.address_of_item(fields, index, slow);
                self.word_at(address, 0)
            }
            ("set_item", &[(list, _), (index, _), (item, _)]) => {
                let fields = self.list_taking(list, item, slow);
                let address = self.address_of_item(fields, index, slow);
                self.f.ins().store(TRUSTED, item, address, 0);
                self.constant(NONE)
            }
            (".append", &[(list, _), (item, _)]) => {
                let fields = self.list_taking(list, item, slow);
                let [len, start, room] =
                    [LENGTH, ITEMS, CAPACITY].map(|at| self.word_at(fields, at));
                let is_full = self.f.ins().icmp(IntCC::SignedGreaterThanOrEqual, len, room);
                self.jump_if(is_full, slow);
                let (end, longer) = (self.f.ins().iadd(start, len), self.plus(len, 1));
                let address = self.address(end);
                self.f.ins().store(TRUSTED, item, address, 0);
                self.f.ins().store(TRUSTED, longer, fields, 8 * LENGTH as i32);
                self.constant(NONE)
            }
            ("contains", &[(set, _), (member, known)])
                if known.is_none_or(|word| word & 1 == 0) =>
            {
                let is_other = self.masked(member, !(2 * (SMALL as i64 - 1)));
                self.jump_if(is_other, slow);
                let (fields, header) = self.fields(set, slow);
                // The two kinds of set differ in their lowest bit alone.
                const { assert!(Kind::FrozenSet as u8 | 1 == Kind::Set as u8) };
                let kind = self.masked(header, 0xFE);
                self.jump_when(IntCC::NotEqual, kind, Kind::FrozenSet as i64, slow);
                let (bit, word) = (self.shifted_down(member, 1), self.shifted_down(member, 7));
                let offset = self.times(word, 8);
                let address = self.f.ins().iadd(fields, offset);
                let bits = self.word_at(address, BITS);
                let lowest = self.f.ins().ushr(bits, bit);
                self.masked(lowest, 1)
            }
            ("new_tuple", &[(first, _), (second, _)]) => {
                let [a, b] = [first, second].map(|word| self.plus(word, 1 << PAIR_BITS));
                let both = self.f.ins().bor(a, b);
                let misfit = self.masked(both, !((2 << PAIR_BITS) - 2));
                self.jump_if(misfit, slow);
                let (high, low) = (self.times(first, 1 << (63 - PAIR_BITS)), self.times(second, 8));
                let low = self.masked(low, (1 << (PAIR_BITS + 4)) - 1);
                let whole = self.f.ins().bor(high, low);
                self.plus(whole, PAIR)
            }
            ("int", &[(letter, _)]) => {
                let unnumbered = self.masked(letter, !(NO_NUMBER << 3));
                let offset = self.plus(unnumbered, -(i64::from(b'0') << CODE_SHIFT | SYMBOL));
                let shift = self.constant(CODE_SHIFT);
                let digit = self.f.ins().rotr(offset, shift);
                self.jump_when(IntCC::UnsignedGreaterThan, digit, 9, slow);
                digit
            }
            _ => return None,
        })
    }

    fn heap_field(&mut self, offset: usize) -> Value {
        let heap = self.heap();
        self.f.ins().load(I64, TRUSTED, heap, offset as i32)
    }

    fn word_at(&mut self, address: Value, field: usize) -> Value {
        self.f.ins().load(I64, TRUSTED, address, 8 * field as i32)
    }

    fn masked(&mut self, value: Value, mask: i64) -> Value {
        let mask = self.constant(mask);
        self.f.ins().band(value, mask)
    }

    fn shifted_down(&mut self, value: Value, bits: i64) -> Value {
        let bits = self.constant(bits);
        self.f.ins().sshr(value, bits)
    }

    fn flag(&mut self, how: IntCC, a: Value, b: Value) -> Value {
        let flag = self.f.ins().icmp(how, a, b);
        self.f.ins().uextend(I64, flag)
    }

    fn unless_int(&mut self, word: Value, otherwise: Block) {
        let is_other = self.masked(word, 1);
        self.jump_if(is_other, otherwise);
    }

    fn if_pair(&mut self, word: Value, result: Value, done: Block) {
        let (tag, next) = (self.masked(word, TAG), self.f.create_block());
        let is_pair = self.compare(IntCC::Equal, tag, PAIR);
        self.f.ins().brif(is_pair, done, &[result.into()], next, &[]);
        self.f.switch_to_block(next);
    }

    /// The machine's address of a word of the heap. The mask keeps it inside, whatever is asked.
    fn address(&mut self, place: Value) -> Value {
        let [base, mask] =
            [offset_of!(Heap, base), offset_of!(Heap, mask)].map(|at| self.heap_field(at));
        let inside = self.f.ins().band(place, mask);
        let offset = self.times(inside, 8);
        self.f.ins().iadd(base, offset)
    }

    /// The address and the first word of an object in the heap.
    fn fields(&mut self, word: Value, otherwise: Block) -> (Value, Value) {
        let tag = self.masked(word, TAG);
        self.jump_when(IntCC::NotEqual, tag, HANDLE, otherwise);
        let place = self.shifted_down(word, 3);
        let fields = self.address(place);
        (fields, self.word_at(fields, 0))
    }

    fn sequence(&mut self, word: Value, otherwise: Block) -> (Value, Value) {
        let (fields, header) = self.fields(word, otherwise);
        let kind = self.masked(header, 0xFF);
        self.jump_when(IntCC::UnsignedGreaterThanOrEqual, kind, Kind::Sum as i64, otherwise);
        (fields, header)
    }

    /// A list that is not frozen, for an item that keeps no other object alive.
    fn list_taking(&mut self, list: Value, item: Value, otherwise: Block) -> Value {
        let tag = self.masked(item, TAG);
        self.jump_when(IntCC::Equal, tag, HANDLE, otherwise);
        let (fields, header) = self.fields(list, otherwise);
        self.jump_when(IntCC::NotEqual, header, Kind::List as i64, otherwise);
        fields
    }

    fn address_of_item(&mut self, fields: Value, index: Value, otherwise: Block) -> Value {
        // The rotation makes anything but an integer from zero up too large.
        let one = self.constant(1);
        let (place, len) = (self.f.ins().rotr(index, one), self.word_at(fields, LENGTH));
        let is_outside = self.f.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, place, len);
        self.jump_if(is_outside, otherwise);
        let start = self.word_at(fields, ITEMS);
        let place = self.f.ins().iadd(start, place);
        self.address(place)
    }
}
