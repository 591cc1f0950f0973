//! Statements and control flow.

use super::Argument;
use super::helpers::Helper;
use super::memory::vector_of;
use super::scalars::{type_name, word};
use super::writer::Writer;
use crate::ir::{
    Action, Block, Counter, Expression, Label, Operand, Record, Statement, ValueId, WordAddress,
};

/// Clang refuses braces nested 256 deep, so below this depth only loops get any.
const MAX_DEPTH: usize = 64;

/// Where a `goto` can lead.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Landing {
    After(Label),
    EndOfTurn(Label),
}

impl Landing {
    fn name(self) -> String {
        match self {
            Self::After(label) => format!("after{}", label.0),
            Self::EndOfTurn(label) => format!("next{}", label.0),
        }
    }
}

impl<'a> Writer<'a> {
    pub(super) fn block(&mut self, block: &'a Block) {
        for Statement { action, location } in block {
            self.enter(action, location);
            match action {
                Action::If {
                    condition,
                    then,
                    otherwise,
                } => self.branch(*condition, then, otherwise),
                Action::Block(label, body) => {
                    if self.depth < MAX_DEPTH {
                        self.line("{");
                        self.indented(body);
                        self.line("}");
                    } else {
                        self.block(body);
                    }
                    self.land(Landing::After(*label));
                }
                Action::Loop {
                    label,
                    counter,
                    body,
                } => self.repeat(*label, *counter, body),
                _ => self.simple(action),
            }
        }
        self.last_texel = None;
    }

    fn indented(&mut self, block: &'a Block) {
        self.depth += 1;
        self.block(block);
        self.depth -= 1;
    }

    fn branch(&mut self, condition: Operand, then: &'a Block, otherwise: &'a Block) {
        let condition = self.operand(condition);
        if self.depth >= MAX_DEPTH {
            let name = self.namer.name("");
            self.line(format!("if (!{condition}) goto else_{name};"));
            self.block(then);
            self.line(format!("goto end_{name};"));
            self.line(format!("else_{name}:;"));
            self.block(otherwise);
            self.line(format!("end_{name}:;"));
            return;
        }
        if then.is_empty() {
            self.line(format!("if (!{condition}) {{"));
        } else {
            self.line(format!("if ({condition}) {{"));
            self.indented(then);
            if !otherwise.is_empty() {
                self.line("} else {");
            }
        }
        self.indented(otherwise);
        self.line("}");
    }

    fn repeat(&mut self, label: Label, counter: Option<Counter>, body: &'a Block) {
        let heading = counter.map_or(";;".to_owned(), |Counter { value, start, end }| {
            let (ty, name) = (type_name(self.kernel.values[value].ty), self.define(value));
            let (start, end) = (self.operand(start), self.operand(end));
            format!("{ty} {name} = {start}; {name} < {end}; {name}++")
        });
        self.line(format!("for ({heading}) {{"));
        let outer = self.innermost_loop.replace(label);
        self.indented(body);
        self.innermost_loop = outer;
        self.land(Landing::EndOfTurn(label));
        self.line("}");
        self.land(Landing::After(label));
    }

    fn jump(&mut self, landing: Landing) {
        match (landing, self.innermost_loop) {
            (Landing::After(label), Some(innermost)) if label == innermost => self.line("break;"),
            (Landing::EndOfTurn(label), Some(innermost)) if label == innermost => {
                self.line("continue;");
            }
            _ => {
                self.landings.insert(landing);
                self.line(format!("goto {};", landing.name()));
            }
        }
    }

    fn land(&mut self, landing: Landing) {
        if self.landings.remove(&landing) {
            self.line(format!("{}:;", landing.name()));
        }
    }

    /// Writes a statement with no block inside it.
    fn simple(&mut self, action: &Action) {
        match *action {
            Action::Let(value, Expression::Parameter(parameter)) => {
                self.values[value.index()] = self.parameter(parameter);
            }
            Action::Let(value, ref expression) => {
                let text = self.expression(expression, self.kernel.values[value].ty);
                self.assign(value, &text);
            }
            Action::Store(address, value) => {
                let place = self.place(address, self.kernel.type_of(value));
                self.line(format!("{place} = {};", self.operand(value)));
            }
            Action::LoadWords(ref values, address) => self.load_words(values, address),
            Action::StoreWords(address, ref words) => {
                let vector = vector_of(words.len());
                let place = self.words(address, &vector);
                let words: Vec<_> = words.iter().map(|&word| self.operand(word)).collect();
                self.line(format!("{place} = ({vector})({});", words.join(", ")));
            }
            Action::Break(label) => self.jump(Landing::After(label)),
            Action::Continue(label) => self.jump(Landing::EndOfTurn(label)),
            Action::Check(condition, ref record) => self.check(condition, record),
            Action::Fail(ref record) => self.fail(record),
            Action::Print(ref record) => self.print(record),
            Action::Atomic(atomic) => self.atomic(atomic),
            Action::Meet(meeting, _) => self.meeting(meeting),
            Action::Fence(fences) => self.fence(fences),
            Action::Lend { .. }
            | Action::Allocate(..)
            | Action::If { .. }
            | Action::Block(..)
            | Action::Loop { .. } => {}
        }
    }

    pub(super) fn assign(&mut self, value: ValueId, text: &str) {
        let (ty, name) = (type_name(self.kernel.values[value].ty), self.define(value));
        self.line(format!("const {ty} {name} = {text};"));
    }

    fn load_words(&mut self, values: &[ValueId], address: WordAddress) {
        let vector = vector_of(values.len());
        let place = self.words(address, &vector);
        if let [value] = *values {
            return self.assign(value, &place);
        }
        let name = self.namer.name("");
        self.line(format!("const {vector} {name} = {place};"));
        for (k, value) in values.iter().enumerate() {
            self.values[value.index()] = format!("{name}.s{k}");
        }
    }

    fn check(&mut self, condition: Operand, record: &Record) {
        self.line(format!("if (!{}) {{", self.operand(condition)));
        self.depth += 1;
        self.fail(record);
        self.line("return;");
        self.depth -= 1;
        self.line("}");
    }

    fn fail(&mut self, record: &Record) {
        self.helpers.insert(Helper::Fault);
        self.argument(Argument::Fault, "global ulong *fault".into());
        self.fault_words = self.fault_words.max(1 + record.payload.len());
        self.line(format!("if (amp_claim_fault(fault, {})) {{", head(record)));
        self.payload(record, "fault[");
    }

    fn print(&mut self, record: &Record) {
        self.helpers.insert(Helper::Log);
        self.argument(Argument::Log, "global ulong *reports".into());
        let at = self.namer.name("");
        self.line(format!(
            "const uint {at} = amp_claim_log(reports, {});",
            head(record)
        ));
        self.line(format!("if ({at} != 0u) {{"));
        self.payload(record, &format!("reports[{at} + "));
    }

    /// Stores each word of the payload at `place`, completed by its index, and closes the block.
    fn payload(&mut self, record: &Record, place: &str) {
        for (k, &x) in (1..).zip(&record.payload) {
            let word = word(&self.operand(x), self.kernel.type_of(x));
            self.line(format!("    {place}{k}] = {word};"));
        }
        self.line("}");
    }
}

/// The two halves of a report's first word.
fn head(record: &Record) -> String {
    format!("{}u, {}u", record.message.0 + 1, record.payload.len())
}
