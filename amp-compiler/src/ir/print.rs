//! The IR as text, for people.

use std::fmt::{self, Display, Formatter};

use super::{
    Action, Address, Block, Constant, Expression, Kernel, Label, Meeting, Operand, Record, Scalar,
};
use crate::stack::Nesting;

impl Display for Constant {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match (self.ty(), self.to_integer(), self.to_float()) {
            (Scalar::Bool, ..) => write!(f, "{}", self.bits() != 0),
            (Scalar::F32, _, Some(float)) => write!(f, "{:?}f32", float as f32),
            (ty, _, Some(float)) => write!(f, "{float:?}{ty}"),
            (ty, integer, None) => write!(f, "{}{ty}", integer.unwrap_or_default()),
        }
    }
}

impl Display for Operand {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(value) => write!(f, "%{}", value.index()),
            Self::Constant(constant) => constant.fmt(f),
        }
    }
}

impl Display for Label {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "'{}", self.0)
    }
}

impl Display for Address {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(variable, None) => write!(f, "variable{variable:?}"),
            Self::Variable(variable, Some(index)) => write!(f, "variable{variable:?}[{index}]"),
            Self::Table(table, index) => write!(f, "table{table:?}[{index}]"),
            Self::Buffer {
                buffer,
                element,
                offset,
            } if *offset == Constant::usize(0).into() => {
                write!(f, "buffer{buffer:?}[{element}]")
            }
            Self::Buffer {
                buffer,
                element,
                offset,
            } => {
                write!(f, "buffer{buffer:?}[{element}] + {offset}")
            }
        }
    }
}

impl Display for Expression {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let name = match self {
            Self::Parameter(parameter) => return write!(f, "parameter{parameter:?}"),
            Self::Coordinate(dimension) => return write!(f, "coordinate {dimension}"),
            Self::TileExtent(dimension) => return write!(f, "extent {dimension}"),
            Self::Load(address) => return address.fmt(f),
            Self::Texel(texel) => {
                return write!(f, "{} at {}", texel.address(), list(&texel.index));
            }
            Self::Unary(op, _) => format!("{op:?}"),
            Self::Binary(op, ..) => format!("{op:?}"),
            Self::Compare(op, ..) => format!("{op:?}"),
            Self::Math(function, _) => format!("{function:?}"),
            Self::Cast(_) => "Cast".into(),
            Self::Bitcast(_) => "Bitcast".into(),
            Self::Select(..) => "Select".into(),
            Self::MulAdd(..) => "MulAdd".into(),
        };
        write!(f, "{name}({})", list(self.operands()))
    }
}

impl Display for Record {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "message#{}({})", self.message.0, list(&self.payload))
    }
}

/// Shows the body.
impl Display for Kernel {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let body = Nesting::of(&self.body).with_room(|| {
            let mut text = String::new();
            self.print(&self.body, 1, &mut text);
            text
        });
        write!(f, "kernel {} of rank {}\n{body}", self.name, self.rank)
    }
}

impl Kernel {
    fn print(&self, block: &Block, depth: usize, text: &mut String) {
        let indent = "  ".repeat(depth);
        for statement in block {
            *text += &format!("{indent}{}\n", self.heading(&statement.action));
            for (k, inner) in statement.action.blocks().into_iter().enumerate() {
                if k > 0 && !inner.is_empty() {
                    *text += &format!("{indent}else\n");
                }
                self.print(inner, depth + 1, text);
            }
        }
    }

    fn heading(&self, action: &Action) -> String {
        let results = list(
            action
                .results()
                .into_iter()
                .map(|&value| format!("{}: {}", Operand::from(value), self.values[value].ty)),
        );
        match action {
            Action::Let(_, expression) => format!("{results} = {expression}"),
            Action::Store(address, value) => format!("{address} = {value}"),
            Action::If { condition, .. } => format!("if {condition}"),
            Action::Block(label, _) => format!("block {label}"),
            Action::Loop {
                label,
                counter: None,
                ..
            } => format!("loop {label}"),
            Action::Loop {
                label,
                counter: Some(counter),
                ..
            } => {
                format!(
                    "loop {label} for {results} in {}..{}",
                    counter.start, counter.end
                )
            }
            Action::Break(label) => format!("break {label}"),
            Action::Continue(label) => format!("continue {label}"),
            Action::Check(condition, record) => format!("check {condition} or {record}"),
            Action::Fail(record) => format!("fail {record}"),
            Action::Atomic(atomic) => {
                let values = list(atomic.expected.into_iter().chain([atomic.operand]));
                format!(
                    "{results} = atomic {:?}({}, {values})",
                    atomic.op, atomic.address
                )
            }
            Action::Allocate(buffer, len) => format!("allocate {len} for buffer{buffer:?}"),
            Action::Meet(Meeting::Barrier(fences), _) => format!("barrier {fences:?}"),
            Action::Meet(Meeting::Shuffle { offer, lane, .. }, _) => {
                format!("{results} = shuffle({offer}, {lane})")
            }
            Action::Meet(Meeting::Ballot { vote, .. }, _) => format!("{results} = ballot({vote})"),
            Action::Fence(fences) => format!("fence {fences:?}"),
            Action::Print(record) => format!("print {record}"),
            Action::Lend {
                buffer,
                start,
                len,
                is_mutable,
            } => {
                let verb = if *is_mutable { "lend" } else { "share" };
                format!("{verb} {len} of buffer{buffer:?} from {start}")
            }
            Action::LoadWords(_, at) => format!("{results} = buffer{:?} + {}", at.buffer, at.byte),
            Action::StoreWords(at, words) => {
                format!("buffer{:?} + {} = {}", at.buffer, at.byte, list(words))
            }
        }
    }
}

fn list(items: impl IntoIterator<Item: Display>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    items.join(", ")
}
