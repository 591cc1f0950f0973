//! The text of generated programs. `cargo insta review` updates the snapshots.

use amp_core::domain::Grid;

use super::sketch::{CPU, GPU, Slice, program, sketch};
use crate::ir::{
    Action, Address, Binary, Comparison, Constant, Expression, FloatMode, Kernel, Math, Scalar,
    Table, usize,
};
use crate::{Argument, Feature, Planner, Target, anonymise, locations, shrink, write_opencl};

const UNALIGNED: Target = Target {
    aligned_buffers: false,
    ..GPU
};

/// `y[i] = y[i] op a * x[i]`
fn axpy(ty: Scalar, op: Binary) -> Kernel {
    let (mut builder, i) = sketch();
    let (x, y) = (
        Slice::new(&mut builder, "x", ty, false),
        Slice::new(&mut builder, "y", ty, true),
    );
    let a = builder.parameter("a", ty);
    builder.location.line = 11;
    let (old, x) = (y.load(&mut builder, i), x.load(&mut builder, i));
    let product = builder.binary(Binary::Multiply, a, x);
    let new = builder.binary(op, old, product);
    y.store(&mut builder, i, new);
    builder.kernel
}

/// A search with a gather, and a jump out of two loops.
fn search() -> Kernel {
    let (mut builder, i) = sketch();
    let (x, y) = (
        Slice::new(&mut builder, "x", Scalar::I8, false),
        Slice::new(&mut builder, "y", Scalar::I8, true),
    );
    let sum = builder.variable("sum", Scalar::I8);
    builder.store(sum, Constant::integer(Scalar::I8, -128).into());
    builder.count(usize(0), i, |builder, outer, j| {
        builder.location.line = 12;
        builder.count(j, i, |builder, _, k| {
            builder.location.line = 13;
            let link = x.load(builder, k);
            let link = builder.cast(link, Scalar::USIZE);
            let (next, old) = (x.load(builder, link), builder.load(sum));
            let is_found = builder.compare(Comparison::Equal, next, old);
            builder.when(is_found, |builder| builder.push(Action::Break(outer)));
            let new = builder.binary(Binary::Add, old, next);
            builder.store(sum, new);
        });
    });
    builder.location.line = 15;
    let sum = builder.load(sum);
    y.store(&mut builder, i, sum);
    builder.kernel
}

#[test]
fn widened_for_a_gpu() {
    insta::assert_snapshot!(program(axpy(Scalar::F32, Binary::Add), &GPU).source);
}

#[test]
fn in_runs_for_a_cpu() {
    insta::assert_snapshot!(program(axpy(Scalar::I16, Binary::Subtract), &CPU).source);
}

#[test]
fn with_loops_and_a_check() {
    let program = program(search(), &GPU);
    insta::assert_snapshot!(program.source);
    assert_eq!(program.fault_bytes, 4 * 8);
    let line = 1 + program
        .source
        .lines()
        .position(|line| line.contains("goto"))
        .unwrap();
    assert_eq!(program.location_of_line(line).unwrap().line, 13);
    assert_eq!(program.location_of_line(0), None);
}

#[test]
fn the_ir_prints() {
    insta::assert_snapshot!(search());
}

#[test]
fn only_the_arguments_that_are_used_are_passed() {
    let program = program(axpy(Scalar::F32, Binary::Add), &UNALIGNED);
    assert_eq!(
        (program.arguments.len(), program.scalars.len()),
        (3, 3),
        "{}",
        program.source
    );
    assert!(!program.source.contains("len") && !program.source.contains("uint4"));
}

#[test]
fn scalars_are_packed_as_c_lays_them_out() {
    let (mut builder, i) = sketch();
    let y = Slice::new(&mut builder, "y", Scalar::U8, true);
    for ty in [Scalar::Bool, Scalar::I16, Scalar::U8] {
        let value = builder.parameter("p", ty);
        y.store(&mut builder, i, value);
    }
    let (planner, words) = (Planner::new(builder.kernel).unwrap(), [9, 1, 0xfffe, 7]);
    let launch = planner
        .plan(
            crate::Numbers {
                grid: Grid {
                    origin: 2,
                    extent: &[5],
                },
                words: &words,
                lens: &[9],
            },
            None,
        )
        .unwrap()
        .launch;
    let program = planner.generate(&launch.variant, &GPU).unwrap();
    let (work_items, origin) = (5_u64.to_le_bytes(), 2_u64.to_le_bytes());
    let expected = [work_items, origin, [0xfe, 0xff, 1, 7, 0, 0, 0, 0]].concat();
    assert_eq!(launch.pack(&program.scalars, &words)[..], expected);
    assert_eq!(program.argument_bytes(), 24 + 8);
}

#[test]
fn f64_is_required_only_where_it_is_used() {
    let mut kernel = axpy(Scalar::F32, Binary::Divide);
    kernel.parameters.push(crate::ir::Parameter {
        name: "unused".into(),
        ty: Scalar::F64,
    });
    let single = program(
        kernel,
        &Target {
            exact_f32_division: false,
            ..GPU
        },
    );
    assert!(single.requirements.is_empty() && !single.source.contains("double"));
    let double = program(axpy(Scalar::F64, Binary::Add), &GPU);
    let needs: Vec<_> = double
        .requirements
        .iter()
        .map(|need| (need.feature, need.location.line))
        .collect();
    assert_eq!(needs, [(Feature::F64, 11)]);
}

#[test]
fn division_is_exact_by_option_or_in_software_unless_floats_are_fast() {
    let how = |floats, exact_f32_division| {
        let kernel = Kernel {
            floats,
            ..axpy(Scalar::F32, Binary::Divide)
        };
        let program = program(
            kernel,
            &Target {
                exact_f32_division,
                ..GPU
            },
        );
        let mentions = |text| program.source.contains(text) || program.options.contains(text);
        ["correctly-rounded", "amp_divide", "FP_CONTRACT OFF"].map(mentions)
    };
    assert_eq!(how(FloatMode::Exact, true), [true, false, true]);
    assert_eq!(how(FloatMode::Exact, false), [false, true, true]);
    assert_eq!(how(FloatMode::Fast, false), [false, false, false]);
}

#[test]
fn a_large_table_stays_out_of_constant_memory() {
    let (mut builder, i) = sketch();
    let y = Slice::new(&mut builder, "y", Scalar::F32, true);
    let entries = vec![1.5_f32.to_bits().into(); 100_000];
    let table = builder.kernel.tables.push(Table {
        ty: Scalar::F32,
        entries,
    });
    let entry = builder.define(Expression::Load(Address::Table(table, i)), Scalar::F32);
    let logarithm = builder.define(Expression::Math(Math::Ln, vec![entry]), Scalar::F32);
    y.store(&mut builder, i, logarithm);
    let program = program(builder.kernel, &GPU);
    assert!(program.arguments.contains(&Argument::Tables) && !program.source.contains("constant"));
    assert_eq!(program.tables, 1.5_f32.to_le_bytes().repeat(100_000));
}

#[test]
fn any_text_makes_a_distinct_identifier_and_nothing_else() {
    let names = [
        "half",
        "M_PI",
        "x",
        "x",
        "X",
        "x_2",
        "x__2",
        "r#kernel",
        "größe",
        "π",
        "",
        "1st",
        "t1",
        "*/ #error \\\n??/",
    ];
    let (mut builder, i) = sketch();
    builder.location.file = "dir/*/ #error ??/\\\n#error.rs\\".into();
    builder.kernel.location = builder.location.clone();
    builder.kernel.name = "a::b() {} #error".into();
    for name in names {
        Slice::new(&mut builder, name, Scalar::U8, true).store(&mut builder, i, i);
    }
    let program = program(builder.kernel, &UNALIGNED);
    assert_eq!(program.entry, "amp_b_error__10");
    assert!(program.source.is_ascii());
    assert!(
        !["#error", "*/", "\\", "??"]
            .iter()
            .any(|text| program.source.contains(text))
    );
    let buffers = program
        .source
        .lines()
        .filter_map(|line| line.split("restrict ").nth(1));
    let buffers: Vec<_> = buffers.map(|name| name.trim_end_matches(',')).collect();
    let expected = "half_ m_pi_ x_ x__2_ x__3_ x_2_ x_2__2_ r_kernel_ gr_e_ t5 t6 n1st_ t1_ error_";
    assert_eq!(buffers.join(" "), expected);
}

#[test]
fn an_anonymous_kernel_keeps_only_its_lines() {
    let kernel = anonymise(&search());
    let text = format!("{kernel:?}");
    assert!(
        !["main", "app", "example", "sum", "\"x", "\"y"]
            .iter()
            .any(|name| text.contains(name)),
        "{text}"
    );
    let lines: Vec<_> = locations(&kernel).iter().map(ToString::to_string).collect();
    assert_eq!(lines, ["file1.rs:10:5", "file1.rs:13:5", "file1.rs:15:5"]);
}

#[test]
fn shrinking_finds_the_line_that_a_driver_dislikes() {
    let crashes = |kernel: &Kernel| {
        write_opencl(kernel, &GPU)
            .unwrap()
            .source
            .contains("amp_claim_fault")
    };
    let mut kernel = search();
    while let Some(smaller) = { shrink(&kernel).find(crashes) } {
        kernel = smaller;
    }
    assert_eq!(kernel.body.len(), 1, "{kernel}");
    assert!(matches!(kernel.body[0].action, Action::Check(..)));
    assert_eq!(locations(&kernel).len(), 1);
}
