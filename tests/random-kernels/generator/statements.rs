//! Random statements. Every loop ends within a few turns.

use crate::Generator;
use crate::types::{Type, USIZE};

impl Generator {
    pub fn statements(&mut self, count: usize, depth: usize) -> String {
        (0..count).map(|_| self.statement(depth) + "\n").collect()
    }

    fn block(&mut self, depth: usize) -> String {
        let count = self.random.usize(1..3);
        self.scoped(|this| this.statements(count, depth))
    }

    /// A mutable variable or a part of one.
    fn target(&mut self) -> Option<(String, Type)> {
        let mutable: Vec<_> = self
            .visible()
            .filter(|v| v.mutable)
            .map(|v| (v.name.clone(), v.ty.clone()))
            .collect();
        let (name, ty) = (!mutable.is_empty()).then(|| self.pick(&mutable))?;
        Some(self.part_of(name, ty))
    }

    fn statement(&mut self, depth: usize) -> String {
        let Some((target, ty)) = self.target().filter(|_| !self.one_in(4)) else {
            let (ty, mutable) = (self.any_type(), !self.one_in(4));
            let value = self.expr(&ty, 2);
            return format!(
                "let {}{} = {value};",
                if mutable { "mut " } else { "" },
                self.declare(ty, mutable)
            );
        };
        let inner = depth.saturating_sub(1);
        match self.random.u32(..if depth == 0 { 6 } else { 14 }) {
            0 if !self.loops.is_empty() => {
                let label = self.pick(&self.loops.clone());
                format!(
                    "if {} {{ {} {label}; }}",
                    self.expr(&Type::Bool, 1),
                    self.pick(&["break", "continue"])
                )
            }
            1 => self.frozen(|this| match ty {
                Type::Integer(_) => format!(
                    "{target} {}= {};",
                    this.pick(&["^", "|", "&"]),
                    this.expr(&ty, 2)
                ),
                Type::Float(_) => format!(
                    "{target} {}= {};",
                    this.pick(&["+", "-", "*", "/"]),
                    this.expr(&ty, 2)
                ),
                Type::Sample => format!("{target}.record({});", this.expr(&Type::Step, 1)),
                _ => format!("{target} = {};", this.expr(&ty, 1)),
            }),
            2 => {
                let (first, choice, second) = (
                    self.expr(&ty, 1),
                    self.expr(&Type::Bool, 1),
                    self.expr(&ty, 1),
                );
                format!(
                    "{{ let (mut spare, choice, value) = ({first}, {choice}, {second}); \
                     let chosen = if choice {{ &mut {target} }} else {{ &mut spare }}; \
                     let before = std::mem::replace(chosen, value); if !choice {{ {target} = before; }} }}"
                )
            }
            0..=5 => format!("{target} = {};", self.expr(&ty, 2)),
            6..=8 => format!(
                "if {} {{ {} }} else {{ {} }}",
                self.expr(&Type::Bool, 2),
                self.block(inner),
                self.block(inner)
            ),
            9 => self.matching(1, |this| this.block(inner)) + ";",
            10..=12 => {
                let items = self.iterator(1);
                self.scoped(|this| {
                    let item = this.declare(USIZE, false);
                    this.repeating(inner, |label, body| {
                        format!("{label}: for {item} in {items} {{ {body} }}")
                    })
                })
            }
            _ => {
                let (fuel, condition) = (
                    self.fresh("fuel"),
                    self.frozen(|this| this.expr(&Type::Bool, 1)),
                );
                self.repeating(inner, |label, body| format!("let mut {fuel} = 3; {label}: while {fuel} > 0 && {condition} {{ {fuel} -= 1; {body} }}"))
            }
        }
    }

    fn repeating(&mut self, depth: usize, write: impl FnOnce(&str, String) -> String) -> String {
        let label = self.fresh("'l");
        self.loops.push(label.clone());
        let body = self.block(depth);
        self.loops.pop();
        write(&label, body)
    }
}
