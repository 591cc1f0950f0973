//! Kernels far longer and deeper than people write, compiled on a small stack.

use std::thread;

use amp_core::domain::Grid;

use super::sketch::{GPU, LEN, Slice, sketch};
use crate::ir::{self, Action, Binary, Block, Comparison, Kernel, Scalar, usize};
use crate::{Fallback, Planner, anonymise};

#[derive(Clone, Copy, Debug)]
enum Shape {
    /// `if a { .. } else if b { .. } else ..`
    ElseIfChain,
    /// `if a { return } if b { return } ..`
    EarlyReturns,
    /// `if a { if b { .. } .. }`
    NestedIfs,
    /// Nests of three loops with jumps, one after another.
    LoopNests,
}

/// Each step reads `x` near the item, tests it, and adds to a sum that ends in `y[i]`.
fn kernel(shape: Shape, steps: usize) -> Kernel {
    let (mut builder, i) = sketch();
    let x = Slice::new(&mut builder, "x", Scalar::USIZE, false);
    let y = Slice::new(&mut builder, "y", Scalar::USIZE, true);
    let (sum, exit) = (builder.variable("sum", Scalar::USIZE), builder.label());
    builder.store(sum, usize(0));
    let mut rest = Block::new();
    for step in 0..steps {
        let (inner, after) = match shape {
            Shape::ElseIfChain | Shape::NestedIfs => (rest, Block::new()),
            Shape::EarlyReturns | Shape::LoopNests => (Block::new(), rest),
        };
        let test = |builder: &mut ir::Builder, at| {
            let moved = builder.binary(Binary::Add, at, usize(step));
            let element = builder.binary(Binary::Remainder, moved, usize(LEN));
            let (datum, old) = (x.load(builder, element), builder.load(sum));
            let new = builder.binary(Binary::Add, old, datum);
            builder.store(sum, new);
            builder.compare(Comparison::Less, datum, new)
        };
        let jump = |builder: &mut ir::Builder, at, jump| {
            let condition = test(builder, at);
            builder.when(condition, |builder| builder.push(jump));
        };
        rest = builder.nested(|builder| match shape {
            Shape::ElseIfChain => {
                let (condition, then) = (
                    test(builder, i),
                    builder.nested(|builder| y.store(builder, i, i)),
                );
                builder.branch(condition, then, inner);
            }
            Shape::NestedIfs => {
                let condition = test(builder, i);
                builder.branch(condition, inner, Block::new());
                test(builder, i);
            }
            Shape::EarlyReturns => jump(builder, i, Action::Break(exit)),
            Shape::LoopNests => builder.count(usize(0), i, |builder, outer, j| {
                builder.count(j, i, |builder, middle, k| {
                    jump(builder, k, Action::Break(outer));
                    builder.count(j, k, |builder, _, l| {
                        jump(builder, l, Action::Continue(middle))
                    });
                });
            }),
        });
        rest.extend(after);
    }
    builder.push(Action::Block(exit, rest));
    let sum = builder.load(sum);
    y.store(&mut builder, i, sum);
    builder.kernel
}

fn compile(kernel: Kernel) -> Planner {
    let statements = ir::statements(&anonymise(&kernel).body).count();
    let planner = Planner::new(kernel).unwrap();
    let grid = Grid {
        origin: 0,
        extent: &[LEN],
    };
    let plan = planner
        .plan(
            crate::Numbers {
                grid,
                words: &[LEN as u64; 2],
                lens: &[LEN; 2],
            },
            Some(&GPU),
        )
        .unwrap();
    assert!(plan.independent && !plan.launch.can_fail && !plan.buffers[1].needs_contents);
    for launch in [
        planner.fallback(&plan.launch.variant, grid, Fallback::Flags),
        plan.launch,
    ] {
        let source = planner.generate(&launch.variant, &GPU).unwrap().source;
        let braces = source.bytes().scan(0, |open, byte| {
            *open += i32::from(byte == b'{') - i32::from(byte == b'}');
            Some(*open)
        });
        assert!(braces.max() < Some(127), "C99 promises no deeper nesting");
        assert!(source.lines().count() < 10 * statements);
    }
    planner
}

fn assert_compiles(shape: Shape, steps: usize) {
    let kernel = kernel(shape, steps);
    let small_stack = thread::Builder::new().stack_size(512 << 10);
    small_stack
        .spawn(|| drop(compile(kernel)))
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn a_long_else_if_chain() {
    assert_compiles(Shape::ElseIfChain, 1000);
}

#[test]
fn many_early_returns() {
    assert_compiles(Shape::EarlyReturns, 1000);
}

#[test]
fn deeply_nested_ifs() {
    assert_compiles(Shape::NestedIfs, 1000);
}

#[test]
fn many_nests_of_loops() {
    assert_compiles(Shape::LoopNests, 400);
}
