//! Memory that a device is still using when its owner lets go.

use std::panic::{AssertUnwindSafe, catch_unwind};

use std::thread;
use std::time::Duration;

use amp::Result;
use amp::prelude::*;
use amp_fault_layer::{BuildEffect, Entry, Theatre};
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

use crate::kernels::{bystander, slowly, victim};

crate::repertoire! {
    tests: [a_queue_that_is_being_dropped_keeps_its_buffers, a_launch_that_unwinds_outlasts_its_kernel],
    scenes: [drops_a_busy_queue, panics_during_a_launch],
}

fn a_queue_that_is_being_dropped_keeps_its_buffers(mut theatre: Theatre) {
    theatre.faults.fatal_call = Some(("clFinish".into(), BuildEffect::Hang));
    theatre.play(drops_a_busy_queue);
    let journal = theatre.take_journal();
    let arrays = journal
        .iter()
        .filter(|&entry| *entry == Entry::Allocated(1024));
    assert_eq!(arrays.count(), 3, "{journal:?}");
}

fn drops_a_busy_queue() -> Result<()> {
    let (on, busy) = (victim()?, victim()?.accelerator().create_view());
    let mut source = ArrayViewMut::<u8>::without_source(1024)?;
    let mut target = ArrayViewMut::without_source(1024)?;
    parallel_for_each!(&busy, 1024, |i| source[i] = 1)?;
    busy.create_marker()?.wait()?;
    drop(busy);
    // The copy goes to the queue that wrote the source, which now lasts only as long as these two.
    amp::copy(&source, &mut target)?;
    thread::spawn(|| drop((source, target)));
    thread::sleep(Duration::from_millis(200));
    Array::<u8>::zeros_on(&on, 1024).map(drop)
}

/// Panics when a transfer starts.
struct Squeamish;

impl Subscriber for Squeamish {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.name() == "transfer"
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        panic!("no transfers");
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn event(&self, _: &Event<'_>) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}

fn a_launch_that_unwinds_outlasts_its_kernel(theatre: Theatre) {
    theatre.play(panics_during_a_launch);
}

fn panics_during_a_launch() -> Result<()> {
    let (on, mut copied, mut in_place, seed) = (bystander()?, vec![false], vec![0], 1);
    tracing::subscriber::set_global_default(Squeamish).unwrap();
    let launch = || {
        parallel_for_each!(&on, 1, |i| {
            copied[i] = true;
            in_place[i] = slowly(seed);
        })
    };
    catch_unwind(AssertUnwindSafe(launch)).unwrap_err();
    assert_ne!(in_place, [0]);
    Ok(())
}
