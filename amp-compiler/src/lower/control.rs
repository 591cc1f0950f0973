//! Lowers blocks, branches and loops.

use amp_core::tree::{Arm, Expr, ExprKind, Pattern, Statement, Symbol};

use super::choices::Choices;
use super::expressions::Access;
use super::flow::{Exit, Jump};
use super::frame::Target;
use super::patterns::borrows_mutably;
use super::value::{Place, Value};
use super::{Flow, Lowerer, Stop};
use crate::ir::Action;

impl Lowerer {
    pub(super) fn control(&mut self, expr: &Expr) -> Flow<Value> {
        match &*expr.kind {
            ExprKind::Block(None, statements, tail) => self.block(statements, tail.as_ref()),
            ExprKind::Block(label, statements, tail) => self.labelled(|this, exit| {
                this.inside(*label, exit, false, |this| {
                    this.block(statements, tail.as_ref())
                })
            }),
            ExprKind::If(condition, then, otherwise) => self.branch(
                |this, unless| {
                    this.scoped(|this| {
                        this.condition(condition, unless)
                            .and_then(|()| this.value(then))
                    })
                },
                |this| this.value_or_unit(otherwise.as_ref()),
            ),
            ExprKind::Match(scrutinee, arms) => self.match_arms(scrutinee, arms),
            ExprKind::Loop(label, condition, body) => self.repeat(|this, exit| {
                this.inside(*label, exit, true, |this| {
                    if let Some(condition) = condition {
                        this.expect_unit(exit)?;
                        this.condition(condition, &exit.jump)?;
                    }
                    this.value(body).map(drop)
                })
            }),
            ExprKind::For(label, pattern, iterable, body) => {
                let iterable = self.value(iterable)?;
                self.for_each(iterable, &mut |this, item, exit| {
                    this.inside(*label, exit, true, |this| {
                        this.bind(pattern, &item.into())?;
                        this.value(body).map(drop)
                    })
                })?;
                Ok(Value::UNIT)
            }
            ExprKind::Break(label, value) => {
                let value = self.value_or_unit(value.as_ref())?;
                self.leave(&self.target(*label)?, value)
            }
            ExprKind::Continue(label) => {
                self.push(Action::Continue(self.target(*label)?.jump.label));
                Err(Stop::Diverged)
            }
            ExprKind::Return(value) => {
                let value = self.value_or_unit(value.as_ref())?;
                self.return_with(value)
            }
            ExprKind::Try(operand) => {
                let operand = self.value(operand)?.into();
                self.attempt(&operand, Self::return_with)
            }
            _ => {
                Err(self.error("`let` can only be tested in the condition of an `if` or a `while`"))
            }
        }
    }

    fn value_or_unit(&mut self, expr: Option<&Expr>) -> Flow<Value> {
        expr.map_or(Ok(Value::UNIT), |expr| self.value(expr))
    }

    fn return_with<T>(&mut self, value: Value) -> Flow<T> {
        let exit = self
            .frame
            .exit
            .clone()
            .expect("a body is lowered inside its exit");
        self.leave(&exit, value)
    }

    fn inside<T>(
        &mut self,
        label: Option<Symbol>,
        exit: &Exit,
        is_loop: bool,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.scoped(|this| {
            this.frame.targets.push(Target {
                label,
                exit: exit.clone(),
                is_loop,
            });
            lower(this)
        })
    }

    fn target(&self, label: Option<Symbol>) -> Flow<Exit> {
        let is_meant = |target: &&Target| {
            if label.is_some() {
                target.label == label
            } else {
                target.is_loop
            }
        };
        let target = self.frame.targets.iter().rfind(is_meant);
        target
            .map(|target| target.exit.clone())
            .ok_or_else(|| self.unexpected("an enclosing loop"))
    }

    fn block(&mut self, statements: &[Statement], tail: Option<&Expr>) -> Flow<Value> {
        self.scoped(|this| {
            statements
                .iter()
                .try_for_each(|statement| this.statement(statement))?;
            this.value_or_unit(tail)
        })
    }

    fn statement(&mut self, statement: &Statement) -> Flow<()> {
        match statement {
            Statement::Expr(expr) => self.value(expr).map(drop),
            Statement::Let {
                pattern,
                value: None,
                ..
            } => {
                self.declare(pattern);
                Ok(())
            }
            Statement::Let {
                pattern,
                value: Some(value),
                otherwise,
            } => {
                let place = self.scrutinee(value, [pattern])?;
                if let Some(otherwise) = otherwise {
                    let matches = self.test(pattern, &place)?;
                    self.unless(matches, |this| this.value(otherwise).map(drop))?;
                }
                self.bind(pattern, &place)
            }
        }
    }

    fn scrutinee<'p>(
        &mut self,
        expr: &Expr,
        patterns: impl IntoIterator<Item = &'p Pattern>,
    ) -> Flow<Place> {
        self.place(
            expr,
            if patterns.into_iter().any(borrows_mutably) {
                Access::Mutable
            } else {
                Access::Shared
            },
        )
    }

    /// Goes on, with the names that it binds, only if `condition` holds.
    fn condition(&mut self, condition: &Expr, unless: &Jump) -> Flow<()> {
        self.at(condition.at, |this| match &*condition.kind {
            ExprKind::And(a, b) if tests_a_pattern(condition) => {
                this.condition(a, unless)?;
                this.condition(b, unless)
            }
            ExprKind::Let(pattern, value) => {
                let place = this.scrutinee(value, [pattern])?;
                this.require_match(pattern, &place, unless)
            }
            _ => {
                let holds = this.operand(condition)?;
                this.require(holds, unless)
            }
        })
    }

    fn require_match(&mut self, pattern: &Pattern, place: &Place, unless: &Jump) -> Flow<()> {
        let matches = self.test(pattern, place)?;
        self.require(matches, unless)?;
        self.bind(pattern, place)
    }

    fn match_arms(&mut self, scrutinee: &Expr, arms: &[Arm]) -> Flow<Value> {
        let place = self.scrutinee(scrutinee, arms.iter().map(|arm| &arm.pattern))?;
        // A guard is tried again for each alternative, with that alternative's bindings.
        let mut cases = Vec::new();
        for arm in arms {
            let choices = match arm.guard {
                Some(_) => self.choices(&arm.pattern)?,
                None => vec![Choices::default()],
            };
            cases.extend(choices.into_iter().map(|choices| (arm, choices)));
        }
        self.first_that_applies(cases.len(), |this, position, unless| {
            let (arm, choices) = &cases[position];
            this.scoped(|this| {
                let is_left = position + 1 == cases.len() && arm.guard.is_none();
                this.choosing(choices, |this| match is_left {
                    true => this.bind(&arm.pattern, &place),
                    false => this.require_match(&arm.pattern, &place, unless),
                })?;
                if let Some(guard) = &arm.guard {
                    this.condition(guard, unless)?;
                }
                this.value(&arm.body)
            })
        })
    }
}

fn tests_a_pattern(condition: &Expr) -> bool {
    match &*condition.kind {
        ExprKind::And(a, b) => tests_a_pattern(b) || tests_a_pattern(a),
        kind => matches!(kind, ExprKind::Let(..)),
    }
}
