//! Each broken rule is an error that names it, and never a panic.

use super::sketch::{Slice, sketch};
use crate::Planner;
use crate::ir::{
    Action, Address, Binary, Builder, Constant, Expression, Label, Operand, Scalar, usize,
};

#[track_caller]
fn assert_refused(expected: &str, write: impl FnOnce(&mut Builder, Operand)) {
    let (mut builder, i) = sketch();
    builder.location.line = 12;
    write(&mut builder, i);
    let message = Planner::new(builder.kernel).unwrap_err().to_string();
    assert_eq!(
        message,
        format!("internal compiler error after lowering, at src/main.rs:12:5: {expected}")
    );
}

#[test]
fn types_must_agree() {
    assert_refused("`Add(%0, 1.0f32)` cannot give a u64", |builder, i| {
        builder.binary(Binary::Add, i, Constant::float(Scalar::F32, 1.0).into());
    });
    assert_refused("%0 is a u64, not a bool", |builder, i| {
        builder.when(i, |_| {})
    });
    assert_refused("there is no u64 at `variable#0`", |builder, i| {
        let variable = builder.variable("v", Scalar::I8);
        builder.store(variable, i);
    });
}

#[test]
fn a_value_is_defined_once_and_used_in_its_scope() {
    assert_refused("value #0 is defined twice", |builder, _| {
        builder.push(builder.kernel.body[0].action.clone())
    });
    assert_refused("%1 is not in scope", |builder, mut i| {
        builder.count(usize(0), usize(3), |_, _, counter| i = counter);
        builder.cast(i, Scalar::U8);
    });
}

#[test]
fn a_jump_ends_its_block_inside_its_label() {
    assert_refused("'7 does not enclose its break", |builder, _| {
        builder.push(Action::Break(Label(7)))
    });
    assert_refused("'0 is not an enclosing loop", |builder, _| {
        let body = builder.nested(|builder| builder.push(Action::Continue(Label(0))));
        builder.push(Action::Block(Label(0), body));
    });
    assert_refused("'0 is defined twice", |builder, _| {
        builder.count(usize(0), usize(3), |builder, label, _| {
            builder.push(Action::Block(label, Vec::new()))
        });
    });
    assert_refused("a statement follows a jump or a panic", |builder, i| {
        builder.count(usize(0), usize(3), |builder, label, _| {
            builder.push(Action::Break(label));
            builder.cast(i, Scalar::U8);
        });
    });
}

#[test]
fn memory_must_exist_and_allow_the_access() {
    assert_refused("buffer #0 is not writable", |builder, i| {
        Slice::new(builder, "x", Scalar::U8, false).store(builder, i, i);
    });
    assert_refused("there is no variable #0", |builder, _| {
        let foreign = sketch().0.variable("v", Scalar::U8);
        builder.define(
            Expression::Load(Address::Variable(foreign, None)),
            Scalar::U8,
        );
    });
}
