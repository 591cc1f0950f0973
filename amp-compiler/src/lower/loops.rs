//! Loops, each lowered again until the variables that it changes have their final shapes.

use super::flow::Exit;
use super::value::Value;
use super::{Flow, Lowerer};
use crate::ir::{Action, Counter, Operand, known};

/// How often a loop is lowered before its variables are taken never to settle.
const MAX_ATTEMPTS: usize = 16;

/// How deeply loops can nest. Each is a pair of braces, of which drivers allow 256 in all.
const MAX_LOOPS: usize = 128;

/// An attempt at a loop in which the loops inside are lowered only once. Were each to repeat itself
/// in every attempt, the time would double with each level of nesting.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Draft {
    Sound,
    /// Some loop inside needed another attempt.
    Void,
}

impl Lowerer {
    /// Runs `turn` until it leaves.
    pub(super) fn repeat(
        &mut self,
        mut turn: impl FnMut(&mut Self, &Exit) -> Flow<()>,
    ) -> Flow<Value> {
        let exit = self.new_exit();
        self.emit_loop(&exit, None, &mut turn)?;
        self.read(&exit.result)
    }

    /// Runs `turn` on each integer from `start` up to `end`, or until it leaves.
    pub(super) fn count(
        &mut self,
        start: Operand,
        end: Operand,
        mut turn: impl FnMut(&mut Self, Operand, &Exit) -> Flow<()>,
    ) -> Flow<()> {
        if known(start)
            .zip(known(end))
            .is_some_and(|(start, end)| start >= end)
        {
            return Ok(());
        }
        let (exit, value) = (self.new_exit(), self.new_value(self.ty(start)));
        self.emit_loop(
            &exit,
            Some(Counter { value, start, end }),
            &mut |this, exit| turn(this, value.into(), exit),
        )
    }

    fn emit_loop(
        &mut self,
        exit: &Exit,
        counter: Option<Counter>,
        turn: &mut dyn FnMut(&mut Self, &Exit) -> Flow<()>,
    ) -> Flow<()> {
        if self.loops == MAX_LOOPS {
            return Err(self.error(format!(
                "loops nest more than {MAX_LOOPS} deep here, with those of the callers; make some \
                 of them one loop"
            )));
        }
        let is_in_draft = self.draft.is_some();
        let mut is_draft = true;
        for _ in 0..MAX_ATTEMPTS {
            if !is_in_draft {
                self.draft = is_draft.then_some(Draft::Sound);
            }
            let watch = self.cells.watch();
            self.loops += 1;
            let (body, _) = self.nested(|this| turn(this, exit))?;
            self.loops -= 1;
            let grew = self.cells.grew_since(watch);
            if is_in_draft {
                self.draft = self.draft.max(grew.then_some(Draft::Void));
            } else if self.draft.take() == Some(Draft::Void) || grew {
                // Once this loop's own variables have settled, those inside can settle theirs.
                is_draft &= grew;
                continue;
            }
            self.push(Action::Loop {
                label: exit.jump.label,
                counter,
                body,
            });
            return Ok(());
        }
        Err(self.error(
            "a variable from outside this loop is made to refer to one inside it, which a kernel \
             cannot follow; declare both on the same side",
        ))
    }
}
