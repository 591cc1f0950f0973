//! Inlines marked functions and closures.

use std::mem;
use std::rc::Rc;
use std::sync::Arc;

use amp_core::description::{Callee, Fact, Meaning};
use amp_core::support::twins::Method;
use amp_core::tree::{self, Binding, Expr, FactId, Lambda, PatternKind, Symbol};

use super::cells::Shape;
use super::expressions::Access;
use super::frame::{Frame, Unit};
use super::places::{Outline, Part};
use super::value::{Kind, Place, Value};
use super::{Flow, Lowerer};

/// The code of a closure. The variables that it uses from outside are the fields of its value.
#[derive(Debug)]
pub(super) struct Code {
    unit: Rc<Unit>,
    lambda: Arc<Lambda>,
    /// The captures of the kernel that it is in.
    captures: Rc<[Place]>,
    /// The name of each field.
    symbols: Vec<Symbol>,
    /// Whether the fields are the variables themselves, rather than references to them.
    pub moves: bool,
}

impl Code {
    pub fn of_kernel(unit: Rc<Unit>, captures: Rc<[Place]>) -> Rc<Self> {
        let lambda = Arc::clone(&unit.tree.lambda);
        Rc::new(Self {
            unit,
            lambda,
            captures,
            symbols: Vec::new(),
            moves: false,
        })
    }
}

impl PartialEq for Code {
    fn eq(&self, other: &Self) -> bool {
        let same_captures = self.captures.is_empty() || Rc::ptr_eq(&self.captures, &other.captures);
        Arc::ptr_eq(&self.lambda, &other.lambda) && self.symbols == other.symbols && same_captures
    }
}

/// What a function that is passed as a value does.
#[derive(Clone, Debug)]
pub(super) struct Passed(pub Rc<Meaning>);

impl PartialEq for Passed {
    /// Two that meet have one type, and so are one function.
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Lowerer {
    /// Lowers a body in a frame of its own.
    pub(super) fn enter(
        &mut self,
        frame: Frame,
        lambda: &Lambda,
        arguments: Vec<Value>,
    ) -> Flow<Value> {
        self.presumes_calls |= frame.unit.is_doubted();
        let caller = mem::replace(&mut self.frame, frame);
        let result = self.labelled(|this, exit| {
            this.frame.exit = Some(exit.clone());
            for (pattern, argument) in lambda.parameters.iter().zip(arguments) {
                this.bind(pattern, &argument.into())?;
            }
            this.value(&lambda.body)
        });
        self.frame = caller;
        result
    }

    fn unit(&mut self, callee: Callee) -> Rc<Unit> {
        Rc::clone(
            self.units
                .entry(callee.id)
                .or_insert_with(|| Unit::new(&(callee.describe)())),
        )
    }

    pub(super) fn inline(&mut self, callee: Callee, arguments: Vec<Value>) -> Flow<Value> {
        let unit = self.unit(callee);
        if self.call_stack.contains(&callee.id) {
            return Err(self.error(format!(
                "`{}` is called here from inside itself, but a kernel has no call stack; use a loop, \
                 with a fixed array as its stack if it needs one",
                unit.tree.name
            )));
        }
        self.call_stack.push(callee.id);
        let lambda = Arc::clone(&unit.tree.lambda);
        let caller = unit
            .tree
            .tracks_caller
            .then(|| self.location.borrow().clone());
        let frame = Frame {
            caller,
            ..Frame::new(unit, Rc::default())
        };
        let result = self.enter(frame, &lambda, arguments);
        self.call_stack.pop();
        result
    }

    /// The meaning of a call, noting whether the host might run another function in its place.
    pub(super) fn called(&mut self, fact: FactId) -> Meaning {
        let meaning = self.meaning(fact);
        self.presumes_calls |= match meaning {
            Meaning::Marked(callee) => {
                matches!(self.fact(fact), Fact::Presumed(_)) || self.unit(callee).tree.may_be_hidden
            }
            Meaning::Method(Method::Identity, _) => true,
            _ => false,
        };
        meaning
    }

    /// Calls a function by its path.
    pub(super) fn call(&mut self, meaning: Meaning, arguments: Vec<Value>) -> Flow<Value> {
        match meaning {
            Meaning::Marked(callee) => self.inline(callee, arguments),
            Meaning::Method(method, hint) => self.standard(method, hint.as_deref(), arguments),
            Meaning::Constant(constant) => self.constant(constant),
            // `From` between numbers, which is lossless.
            Meaning::Primitive(ty) => {
                let [value] = self.scalars(arguments)?;
                Ok(self.cast(value, ty).into())
            }
            Meaning::Half(_) => self.scalars(arguments).map(|[same]| same.into()),
            Meaning::Complex => self.scalars(arguments).map(|[re]| self.complex_from(re)),
            // `From` of an index or extent.
            Meaning::Geometric(_) => {
                let components = self.components(&arguments[0].clone().into())?;
                Ok(Value::array(components))
            }
            other => Err(self.cannot_run(&other)),
        }
    }

    pub(super) fn cannot_run(&self, meaning: &Meaning) -> super::Stop {
        match meaning {
            Meaning::Unavailable(reason) => self.error(*reason),
            _ => self.error(
                "a kernel cannot run this operation on these types; write it out on their parts",
            ),
        }
    }

    pub(super) fn method_call(
        &mut self,
        receiver: &Expr,
        arguments: &[Expr],
        meaning: Meaning,
    ) -> Flow<Value> {
        let receiver = match &meaning {
            Meaning::Marked(callee) => {
                let unit = self.unit(*callee);
                self.marked_receiver(receiver, &unit)?
            }
            Meaning::Method(method, _) => self.standard_receiver(receiver, *method)?,
            _ => self.value(receiver)?,
        };
        let mut all = vec![receiver];
        all.extend(self.values(arguments)?);
        self.call(meaning, all)
    }

    /// Borrows or dereferences the receiver until it has as many references as `self` does.
    fn marked_receiver(&mut self, receiver: &Expr, callee: &Unit) -> Flow<Value> {
        let access = if callee.tree.receiver == Some(Binding::RefMut) {
            Access::Mutable
        } else {
            Access::Shared
        };
        let place = self.place(receiver, access)?;
        let wanted = match callee
            .tree
            .lambda
            .parameters
            .first()
            .map(|pattern| &*pattern.kind)
        {
            Some(PatternKind::Coerce(_, depth)) => callee.number_fact(*depth),
            _ => 0,
        };
        if self.reference_chain(&place)?.len() <= wanted {
            Ok(place.borrow())
        } else {
            self.read(&place)
                .and_then(|value| self.coerce(value, wanted))
        }
    }

    pub(super) fn closure(&mut self, closure: &tree::Closure) -> Flow<Value> {
        let (mut symbols, mut fields) = (Vec::new(), Vec::new());
        for &symbol in &closure.mentions {
            let Some(place) = self.frame.lookup(symbol).cloned() else {
                continue;
            };
            // One that has no value yet is only the namesake of a variable inside the closure.
            if matches!(place, Place::Private(cell, _) if matches!(self.cells.peek(cell), Shape::Empty))
            {
                continue;
            }
            fields.push(if closure.moves {
                self.read(&place)?
            } else {
                place.borrow()
            });
            symbols.push(symbol);
        }
        let code = Code {
            unit: Rc::clone(&self.frame.unit),
            lambda: Arc::clone(&closure.lambda),
            captures: Rc::clone(&self.frame.captures),
            symbols,
            moves: closure.moves,
        };
        Ok(Value::record(Kind::Closure(Rc::new(code)), fields))
    }

    /// A place for `value`, which is mutable if it holds a closure that may change itself.
    pub(super) fn owned(&mut self, value: Value) -> Flow<Place> {
        fn has_state(value: &Value) -> bool {
            match value {
                Value::Record(Kind::Closure(code), fields) => code.moves && !fields.is_empty(),
                Value::Record(_, fields) => fields.iter().any(|(_, field)| has_state(field)),
                _ => false,
            }
        }
        if has_state(&value) {
            self.variable("", value)
        } else {
            Ok(value.into())
        }
    }

    /// Calls the closure that `place` holds or refers to.
    pub(super) fn apply(&mut self, place: &Place, arguments: impl Into<Vec<Value>>) -> Flow<Value> {
        let mut closure = self.strip_references(place)?;
        if let Place::Temporary(value) = &closure {
            // It is called once, or it does not change.
            closure = self.owned(Value::clone(value))?;
        }
        let code = match self.outline(&closure)? {
            Outline::Record(Kind::Closure(code), _) => code,
            Outline::Record(Kind::Function(Passed(meaning)), _) => {
                return self.call(Meaning::clone(&meaning), arguments.into());
            }
            _ => return Err(self.unexpected("a closure")),
        };
        let mut frame = Frame::new(Rc::clone(&code.unit), Rc::clone(&code.captures));
        for (position, &symbol) in code.symbols.iter().enumerate() {
            let field = self.part(&closure, Part::Field(position))?;
            frame.scope.push((
                symbol,
                if code.moves {
                    field
                } else {
                    self.dereference(&field)?
                },
            ));
        }
        self.enter(frame, &code.lambda, arguments.into())
    }

    pub(super) fn apply_for_scalar(
        &mut self,
        closure: &Place,
        argument: Value,
    ) -> Flow<crate::ir::Operand> {
        let result = self.apply(closure, [argument])?;
        self.scalar(result)
    }
}
