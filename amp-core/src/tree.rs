//! The syntax of a closure or marked function, as the macros hand it to the compiler.
//!
//! It holds no types. Where syntax does not settle what a node means, the node names a
//! [`Fact`](crate::description::Fact), which rustc works out for each instantiation. The tree
//! travels as bytes, which cost the user's build next to nothing.
#![expect(
    missing_docs,
    reason = "most nodes are named for the Rust syntax that they hold"
)]

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// The position of a fact in [`Function::facts`](crate::description::Function::facts).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FactId(pub usize);

/// A variable's or label's name: its position in [`Tree::symbols`]. Names that `macro_rules!`
/// keeps apart are different symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Symbol(pub usize);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Position {
    /// In [`Tree::files`].
    pub file: usize,
    pub line: u32,
    pub column: u32,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Tree {
    pub name: String,
    pub at: Position,
    pub files: Vec<String>,
    pub symbols: Vec<String>,
    /// The path of each capture, such as `self.dt`.
    pub captures: Vec<String>,
    pub fast_math: bool,
    /// Whether its panics are reported where it is called.
    pub tracks_caller: bool,
    /// Whether it is a trait's function that an unmarked inherent one might hide unseen.
    pub may_be_hidden: bool,
    /// Whether it is a kernel whose only subscript of what it may write is its own parameter.
    pub keeps_to_own_item: bool,
    /// How a method takes its first parameter.
    pub receiver: Option<Binding>,
    pub lambda: Arc<Lambda>,
}

impl Tree {
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_vec(self).expect("a tree holds only plain data")
    }

    pub fn decode(bytes: &[u8]) -> Self {
        postcard::from_bytes_exact(bytes).expect("the macros are of the same version")
    }
}

/// Parameters and a body.
#[derive(Debug, Serialize, Deserialize)]
pub struct Lambda {
    pub parameters: Vec<Pattern>,
    pub body: Expr,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Closure {
    /// Every symbol that its body reads or writes, whether or not it is bound outside.
    pub mentions: Vec<Symbol>,
    pub moves: bool,
    pub lambda: Arc<Lambda>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Expr {
    pub at: Position,
    pub kind: Box<ExprKind>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum ExprKind {
    Literal(Literal, LiteralType),
    Constant(FactId),
    /// A string literal, for `expect`.
    Text(String),
    Local(Symbol),
    /// By its position in [`Tree::captures`].
    Capture(usize),
    Field(Expr, Member),
    /// With the position of its `[`.
    Subscript(Expr, Expr, FactId, Position),
    Deref(Expr),
    Borrow(Expr),
    BorrowMut(Expr),
    /// A value at a place where Rust may strip references from it.
    Coerce(Expr, FactId),
    Negate(Expr, FactId),
    Not(Expr, FactId),
    Binary(Operator, Expr, Expr, FactId),
    Compare(Comparison, Expr, Expr, FactId),
    And(Expr, Expr),
    Or(Expr, Expr),
    Cast(Expr, FactId),
    /// The pattern's leaves are [`PatternKind::Place`]s.
    Assign(Pattern, Expr),
    CompoundAssign(Operator, Expr, Expr, FactId),
    Tuple(Vec<Expr>),
    Array(Vec<Expr>),
    Repeat(Expr, FactId),
    Range {
        start: Option<Expr>,
        end: Option<Expr>,
        inclusive: bool,
        /// Absent if its spelling shows that it is not of `char`.
        is_char: Option<FactId>,
    },
    Construct {
        variant: VariantKey,
        fields: Vec<(Member, Expr)>,
        rest: Option<Expr>,
        fact: FactId,
    },
    Closure(Closure),
    /// The path of a function, as a value.
    Function(FactId),
    Call(Vec<Expr>, FactId),
    MethodCall(Expr, Vec<Expr>, FactId),
    CallValue(Expr, Vec<Expr>),
    Block(Option<Symbol>, Vec<Statement>, Option<Expr>),
    If(Expr, Expr, Option<Expr>),
    /// Only in a condition.
    Let(Pattern, Expr),
    Match(Expr, Vec<Arm>),
    /// With the condition of a `while`.
    Loop(Option<Symbol>, Option<Expr>, Expr),
    For(Option<Symbol>, Pattern, Expr, Expr),
    Break(Option<Symbol>, Option<Expr>),
    Continue(Option<Symbol>),
    Return(Option<Expr>),
    Try(Expr),
    Message(Destination, Vec<Expr>, FactId),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Literal {
    Bool(bool),
    Integer {
        negative: bool,
        magnitude: u64,
    },
    /// Kept as decimal text until its type is known, so that it is rounded once.
    Float(String),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum LiteralType {
    Known(crate::Scalar),
    Inferred(FactId),
    /// It is the operand of a cast to this type, which it takes if it can.
    CastTo(FactId),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Member {
    Named(String),
    Position(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Comparison {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

/// What is done with a formatted message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Destination {
    Panic,
    Stdout,
    Stderr,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Statement {
    Let {
        pattern: Pattern,
        value: Option<Expr>,
        otherwise: Option<Expr>,
    },
    Expr(Expr),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Expr,
}

/// How a name is bound, or a receiver taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Binding {
    Value,
    Ref,
    RefMut,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Pattern {
    pub at: Position,
    pub kind: Box<PatternKind>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum PatternKind {
    Wildcard,
    Bind {
        symbol: Symbol,
        binding: Binding,
        mutable: bool,
        inner: Option<Pattern>,
    },
    /// The target of an assignment.
    Place(Expr),
    Equal(Bound),
    Range {
        start: Option<Bound>,
        end: Option<Bound>,
        inclusive: bool,
    },
    Deref(Pattern),
    /// A pattern with a type, to which Rust may coerce the value.
    Coerce(Pattern, FactId),
    Or(Vec<Pattern>),
    /// A tuple or struct, or with a name that turns out to be one, a variant.
    Fields {
        variant: Option<VariantKey>,
        fields: Vec<(FieldKey, Pattern)>,
    },
    /// An array or slice.
    Elements {
        before: Vec<Pattern>,
        rest: Option<Pattern>,
        after: Vec<Pattern>,
    },
}

/// Which variant a path means, if it turns out to be of an enum.
#[derive(Debug, Serialize, Deserialize)]
pub enum VariantKey {
    /// It follows the enum's name, so no import has changed it.
    Named(String),
    Inferred(FactId),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum FieldKey {
    Member(Member),
    /// After `..` in a tuple; the last field is 1.
    FromEnd(usize),
}

/// A value in a pattern.
#[derive(Debug, Serialize, Deserialize)]
pub enum Bound {
    /// Of the type of whatever it is compared with.
    Literal(Literal),
    Constant(FactId),
}
