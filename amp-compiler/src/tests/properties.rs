//! Random kernels, interpreted to test each pass and each claim of the analysis.
//!
//! `AMP_TEST_SEEDS=1000..50000` runs other seeds than the usual few hundred.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::panic;

use amp_core::domain::Grid;

use super::machine::{Kind, Run};
use super::random::{self, Case};
use super::sketch::{CPU, GPU};
use crate::ir::{self, Action, Kernel};
use crate::passes::{self, Keep};
use crate::schedule::{Share, Transfer};
use crate::{Fallback, Numbers, Plan, Planner, Target, shrink, write_opencl};

/// Runs `test` on each case. It names what the case exercised, and all of `wanted` must come up.
fn for_random_cases(seeds: Range<u64>, wanted: &[&str], test: Test) {
    for_cases(random::case, seeds, wanted, test);
}

type Test = fn(&Case) -> Vec<(&'static str, bool)>;

pub(super) fn for_cases(make: fn(u64) -> Case, seeds: Range<u64>, wanted: &[&str], test: Test) {
    let seeds = std::env::var("AMP_TEST_SEEDS").map_or(seeds, |range| {
        let (start, end) = range.split_once("..").expect("a range");
        start.parse().unwrap()..end.parse().unwrap()
    });
    let mut seen = HashMap::<_, usize>::new();
    for seed in seeds {
        let case = make(seed);
        let exercised = panic::catch_unwind(|| test(&case)).unwrap_or_else(|_| {
            panic!(
                "seed {seed}: {:?} with {:?}\n{}",
                case.grid(),
                case.words,
                case.kernel
            )
        });
        for (name, happened) in exercised {
            *seen.entry(name).or_default() += usize::from(happened);
        }
    }
    for name in wanted {
        assert!(seen[name] > 0, "no case had {name}: {seen:?}");
    }
    println!("{seen:?}");
}

pub(super) fn plan(case: &Case, planner: &Planner, target: Option<&Target>) -> Plan {
    planner.plan(case.numbers(&case.lens()), target).unwrap()
}

fn assert_same(case: &Case, expected: &Run, found: &Run, what: &str, kernel: &Kernel) {
    assert_eq!(
        expected.faults.first(),
        found.faults.first(),
        "{what}\n{kernel}"
    );
    if expected.faults.is_empty() {
        assert_eq!(expected.prints, found.prints, "{what}\n{kernel}");
        assert!(
            case.scalars(&expected.memory) == case.scalars(&found.memory),
            "{what}\n{kernel}"
        );
    }
}

pub(super) fn assert_within_ranges(case: &Case, plan: &Plan, run: &Run) {
    let sizes = case.element_sizes();
    for touch in &run.touches {
        let (used, size) = (&plan.buffers[touch.buffer], sizes[touch.buffer]);
        let allowed = match touch.kind {
            Kind::Load => &used.touched,
            Kind::Store => &used.written,
            Kind::Lend | Kind::Share => continue,
        };
        let is_inside =
            allowed.start * size <= touch.bytes.start && touch.bytes.end <= allowed.end * size;
        assert!(is_inside, "{touch:?} is outside {used:?}");
    }
}

fn has_race(case: &Case, run: &Run) -> bool {
    let sizes = case.element_sizes();
    let mut elements = HashMap::<_, (HashSet<usize>, bool)>::new();
    for touch in &run.touches {
        let size = sizes[touch.buffer];
        for element in touch.bytes.start / size..touch.bytes.end.div_ceil(size) {
            let (items, is_written) = elements.entry((touch.buffer, element)).or_default();
            items.insert(touch.by);
            *is_written |= matches!(touch.kind, Kind::Store | Kind::Lend);
        }
    }
    elements
        .values()
        .any(|(items, is_written)| items.len() > 1 && *is_written)
}

fn assert_overwritten(case: &Case, run: &Run, buffer: usize, touched: Range<usize>) {
    let mut stored = HashSet::new();
    for touch in run.touches.iter().filter(|touch| touch.buffer == buffer) {
        match touch.kind {
            Kind::Store => stored.extend(touch.bytes.clone().map(|byte| (byte, touch.by))),
            Kind::Load => assert!(
                stored.contains(&(touch.bytes.start, touch.by)),
                "{touch:?} reads old data"
            ),
            Kind::Lend | Kind::Share => {}
        }
    }
    let stored: HashSet<_> = stored.into_iter().map(|(byte, _)| byte).collect();
    let size = case.element_sizes()[buffer];
    for element in touched {
        for (offset, _) in &case.fields[buffer] {
            assert!(
                stored.contains(&(element * size + offset)),
                "buffer {buffer} keeps element {element}"
            );
        }
    }
}

#[test]
fn each_pass_keeps_results_and_errors() {
    for_random_cases(0..250, &["a fault", "a print", "a result"], |case| {
        let expected = case.run(&case.kernel);
        let others: [passes::Pass; 2] = [
            ("removing dead code", |kernel| {
                passes::remove_dead_code(kernel, Keep::Effects)
            }),
            ("making flags", passes::replace_jumps_with_flags),
        ];
        let mut kernel = case.kernel.clone();
        for (name, pass) in [&passes::CLEAN_UP[..], &passes::CLEAN_UP, &others].concat() {
            kernel = passes::validated(pass(kernel), name).unwrap();
            assert_same(case, &expected, &case.run(&kernel), name, &kernel);
        }
        vec![
            ("a fault", !expected.faults.is_empty()),
            (
                "a print",
                expected.faults.is_empty() && !expected.prints.is_empty(),
            ),
            (
                "a result",
                expected.faults.is_empty() && expected.memory != case.memory,
            ),
        ]
    });
}

#[test]
fn every_claim_of_a_plan_is_true() {
    for_random_cases(
        0..1000,
        &[
            "a race",
            "a proved race",
            "independent stores",
            "an overwrite",
            "proved checks",
        ],
        |case| {
            let (run, planner) = (
                case.run(&case.kernel),
                Planner::new(case.kernel.clone()).unwrap(),
            );
            let plan = plan(case, &planner, None);
            assert_within_ranges(case, &plan, &run);
            assert!(
                plan.launch.can_fail || run.faults.is_empty(),
                "{:?}",
                run.faults[0]
            );
            assert!(plan.launch.prints || run.prints.is_empty());
            let proved = case.run_variant(
                &planner.specialise(&plan.launch.variant).unwrap(),
                &plan.launch,
            );
            assert!(
                (&proved.faults, &proved.prints) == (&run.faults, &run.prints),
                "a report is lost"
            );
            let wrapping =
                passes::without_overflow_checks(&case.kernel).map(|kernel| case.run(&kernel));
            let races = has_race(case, &run) || wrapping.is_some_and(|run| has_race(case, &run));
            assert!(!(plan.independent && races));
            let proved = planner.proven_race(case.numbers(&case.lens()), &plan);
            for race in proved.iter().filter(|_| run.faults.is_empty()) {
                let start = race.element * case.element_sizes()[race.buffer.index()];
                let bytes = start..start + case.element_sizes()[race.buffer.index()];
                for side in &race.touches {
                    let is_made = run.touches.iter().any(|touch| {
                        (touch.by, touch.buffer) == (side.item, race.buffer.index())
                            && bytes.contains(&touch.bytes.start)
                            && (touch.kind == Kind::Store) == (side.kind == crate::TouchKind::Write)
                    });
                    assert!(is_made, "{race:?} does not happen");
                }
            }
            let mut overwrites = false;
            for (buffer, used) in plan.buffers.iter().enumerate() {
                assert!(used.touched.end <= case.lens()[buffer]);
                if !used.needs_contents && run.faults.is_empty() {
                    assert_overwritten(case, &run, buffer, used.touched.clone());
                    overwrites |= !used.touched.is_empty();
                }
            }
            vec![
                ("a race", races),
                ("a proved race", proved.is_some()),
                (
                    "independent stores",
                    plan.independent && run.memory != case.memory,
                ),
                ("an overwrite", overwrites),
                ("proved checks", !plan.launch.can_fail),
            ]
        },
    );
}

#[test]
fn extreme_numbers_overflow_nothing() {
    for_random_cases(0..500, &["over 2^32 items"], |case| {
        let mut rng = fastrand::Rng::with_seed(case.words.iter().fold(0, |seed, word| seed ^ word));
        let mut extreme = |bits: usize| {
            (usize::MAX >> (usize::BITS as usize - rng.usize(bits.max(3) - 2..=bits)))
                - rng.usize(..2)
        };
        let all = usize::BITS as usize;
        let extent: Vec<_> = case
            .extent
            .iter()
            .map(|_| extreme(all / case.extent.len()))
            .collect();
        let words: Vec<_> = case
            .words
            .iter()
            .map(|&word| {
                if word % 3 == 0 {
                    word
                } else {
                    extreme(all) as u64
                }
            })
            .collect();
        let lens: Vec<_> = case
            .element_sizes()
            .iter()
            .map(|size| extreme(all - 1) / size)
            .collect();
        let (planner, grid) = (
            Planner::new(case.kernel.clone()).unwrap(),
            Grid {
                origin: 0,
                extent: &extent,
            },
        );
        for target in [GPU, CPU] {
            let plan = planner
                .plan(
                    Numbers {
                        grid,
                        words: &words,
                        lens: &lens,
                    },
                    Some(&target),
                )
                .unwrap();
            assert!((1..=grid.size().unwrap()).contains(&plan.launch.work_items));
            assert!(
                plan.buffers
                    .iter()
                    .zip(&lens)
                    .all(|(used, &len)| used.touched.end <= len)
            );
        }
        vec![("over 2^32 items", grid.size() >= Some(u32::MAX as usize))]
    });
}

#[test]
fn a_plan_ignores_the_other_parameters() {
    for_random_cases(0..200, &["another parameter"], |case| {
        let (planner, mut changed) = (Planner::new(case.kernel.clone()).unwrap(), case.clone());
        for (id, _) in case.kernel.parameters.iter() {
            changed.words[id.index()] ^= u64::from(!planner.relevant_parameters().contains(&id));
        }
        assert_eq!(
            plan(case, &planner, Some(&GPU)),
            plan(&changed, &planner, Some(&GPU))
        );
        vec![("another parameter", changed.words != case.words)]
    });
}

#[test]
fn every_variant_does_the_same_within_the_same_ranges() {
    for_random_cases(
        0..400,
        &["lanes", "a shift", "lanes by rows", "runs by rows"],
        |case| {
            let (expected, planner) = (
                case.run(&case.kernel),
                Planner::new(case.kernel.clone()).unwrap(),
            );
            let (gpu, cpu) = (
                plan(case, &planner, Some(&GPU)),
                plan(case, &planner, Some(&CPU)),
            );
            let fallbacks = [Fallback::General, Fallback::Unoptimised, Fallback::Flags];
            let fallbacks = fallbacks
                .map(|fallback| planner.fallback(&gpu.launch.variant, case.grid(), fallback));
            for launch in [&gpu.launch, &cpu.launch].into_iter().chain(&fallbacks) {
                let kernel = planner.specialise(&launch.variant).unwrap();
                let run = case.run_variant(&kernel, launch);
                assert_same(case, &expected, &run, &format!("{launch:?}"), &kernel);
                assert_within_ranges(case, &gpu, &run);
                assert!(
                    !(gpu.independent && has_race(case, &run)),
                    "{launch:?} races"
                );
            }
            let schedule = gpu.launch.variant.schedule().unwrap();
            vec![
                ("lanes", matches!(schedule.share, Share::Lanes(_))),
                (
                    "a shift",
                    schedule
                        .streams
                        .iter()
                        .any(|stream| stream.transfer == Transfer::Shifted),
                ),
                ("lanes by rows", schedule.by_rows),
                (
                    "runs by rows",
                    cpu.launch.variant.schedule().unwrap().by_rows,
                ),
            ]
        },
    );
}

#[test]
fn flags_leave_no_jump_but_at_the_end_of_a_loop() {
    for_random_cases(0..200, &["a jump"], |case| {
        let kernel = passes::replace_jumps_with_flags(case.kernel.clone());
        let actions = || ir::actions(&kernel.body);
        let jumps = actions()
            .filter(|action| matches!(action, Action::Break(_) | Action::Continue(_)))
            .count();
        let ends_in_test = |action: &&Action| {
            let Action::Loop { label, body, .. } = action else {
                return false;
            };
            matches!(body.last().map(|last| &last.action), Some(Action::If { otherwise, .. })
                if otherwise.len() == 1 && otherwise[0].action == Action::Break(*label))
        };
        assert_eq!(jumps, actions().filter(ends_in_test).count());
        vec![("a jump", jumps > 0)]
    });
}

#[test]
fn every_shrinking_step_is_smaller_and_valid() {
    for_random_cases(0..25, &["a step"], |case| {
        let planner = Planner::new(case.kernel.clone()).unwrap();
        let kernel = planner
            .specialise(&plan(case, &planner, Some(&CPU)).launch.variant)
            .unwrap();
        let size = |kernel: &Kernel| ir::statements(&kernel.body).count();
        let steps = shrink(&kernel).inspect(|smaller| {
            assert!(size(smaller) < size(&kernel));
            write_opencl(smaller, &GPU).unwrap();
        });
        vec![("a step", steps.count() > 0)]
    });
}
