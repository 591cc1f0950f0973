//! Listing and choosing accelerators.

use std::collections::HashSet;

use amp::prelude::*;
use amp::{Error, ErrorKind, Result};

crate::cases![
    the_required_accelerators_are_here,
    each_has_its_own_path,
    each_describes_itself,
    a_choice_that_fits_nothing_lists_the_others,
    views_are_equal_if_they_are_one_queue,
    everything_can_be_shared_between_threads,
];

fn the_required_accelerators_are_here(_: &AcceleratorView) -> Result<()> {
    let required = std::env::var("AMP_TEST_REQUIRE").unwrap_or_else(|_| "host".into());
    required
        .split(',')
        .filter(|part| !part.is_empty())
        .try_for_each(|part| Accelerator::find(part).map(drop))
}

fn each_has_its_own_path(_: &AcceleratorView) -> Result<()> {
    let all = Accelerator::all();
    assert_eq!(all.last(), Some(&Accelerator::host()));
    assert_eq!(all.iter().collect::<HashSet<_>>().len(), all.len());
    for accelerator in all {
        assert_eq!(
            Accelerator::find(&accelerator.device_path().to_uppercase())?,
            accelerator
        );
    }
    Ok(())
}

fn a_choice_that_fits_nothing_lists_the_others(_: &AcceleratorView) -> Result<()> {
    for choice in ["abacus", "", " ", "opencl:99:0"] {
        let error = Accelerator::find(choice).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NoAccelerator);
        assert!(
            Accelerator::all()
                .iter()
                .all(|listed| error.to_string().contains(listed.description())),
            "{error}"
        );
    }
    if let Err(error) = Accelerator::find("gpu") {
        assert!(error.to_string().contains("cargo amp doctor"), "{error}");
    }
    Ok(())
}

fn views_are_equal_if_they_are_one_queue(on: &AcceleratorView) -> Result<()> {
    let accelerator = on.accelerator();
    assert_eq!(on.clone(), *on);
    assert_eq!(accelerator.default_view(), accelerator.default_view());
    assert_ne!(accelerator.default_view(), *on);
    Ok(())
}

fn everything_can_be_shared_between_threads(on: &AcceleratorView) -> Result<()> {
    type Shared<'a> = (
        Array<bool, 2>,
        ArrayView<'a, u8>,
        ArrayViewMut<'a, f32>,
        Error,
        Accelerator,
        AcceleratorView,
    );
    fn shared<T: Send + Sync>() {}
    shared::<Shared<'_>>();
    let array = Array::from_slice_on(on, 2, &[4, 5])?;
    assert_eq!(std::thread::spawn(move || array[1]).join().unwrap(), 5);
    Ok(())
}

fn each_describes_itself(_: &AcceleratorView) -> Result<()> {
    for accelerator in Accelerator::all() {
        let is_host = accelerator == Accelerator::host();
        assert_eq!(
            accelerator
                .version()
                .is_some_and(|version| version >= (1, 2)),
            !is_host
        );
        assert_eq!(
            accelerator.memory().is_some_and(|bytes| bytes > 0),
            !is_host
        );
        assert_eq!(
            accelerator.is_debug(),
            accelerator.description().contains("Oclgrind")
        );
        assert!(accelerator.compute_units() > 0 && (accelerator.is_emulated() || !is_host));
        assert!(!accelerator.is_emulated() || accelerator.has_display() == Some(false));
    }
    Ok(())
}
