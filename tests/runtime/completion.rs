//! Markers, and handles to work that is still going on.

use std::pin::pin;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Wake};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use amp::prelude::*;
use amp::{CompletionFuture, ErrorKind, QueuingMode, Result, copy_async};

use crate::copies::slowly_filled;
use crate::queues;

crate::cases![
    a_marker_follows_earlier_work,
    a_wait_can_time_out,
    callbacks_chain_and_can_launch,
    a_failed_callback_fails_its_handle,
    handles_can_be_awaited,
    timestamps_ascend,
    a_blocking_marker_holds_up_later_work,
    a_blocking_marker_follows_other_queues,
    immediate_views_work,
    threads_share_views_and_handles,
];

const LONG: Duration = Duration::from_secs(100);

/// A handle that ends when something is sent.
fn held(on: &AcceleratorView) -> Result<(mpsc::Sender<Result<()>>, CompletionFuture)> {
    let (release, released) = mpsc::channel();
    Ok((
        release,
        on.create_marker()?.then(move |_| released.recv().unwrap()),
    ))
}

fn a_marker_follows_earlier_work(on: &AcceleratorView) -> Result<()> {
    let first = on.create_marker()?;
    let _busy = slowly_filled(on, 1)?;
    let second = on.create_marker()?;
    assert!(second.clone().wait_for(LONG)?);
    assert!(first.is_ready() && second.is_ready());
    first.wait()
}

fn a_wait_can_time_out(on: &AcceleratorView) -> Result<()> {
    let (release, handle) = held(on)?;
    assert!(!handle.wait_for(Duration::from_millis(5))? && !handle.wait_until(Instant::now())?);
    assert!(!handle.is_ready());
    release.send(Ok(())).unwrap();
    assert!(handle.wait_for(Duration::MAX)?);
    Ok(())
}

fn callbacks_chain_and_can_launch(on: &AcceleratorView) -> Result<()> {
    let (report, reports) = mpsc::channel();
    let (mut array, view) = (slowly_filled(on, 2)?, on.clone());
    let mut last = on.create_marker()?.then(move |outcome| {
        outcome?;
        parallel_for_each!(2, |i| array[i] += 1)?;
        let nested = move |_| array.to_vec().map(|found| assert_eq!(found, [2, 2]));
        view.create_marker()?.then(nested).wait()
    });
    for link in 0..6 {
        let report = report.clone();
        last = last.then(move |outcome| outcome.map(|()| report.send(link).unwrap()));
    }
    last.wait()?;
    assert_eq!(Vec::from_iter(reports.try_iter()), [0, 1, 2, 3, 4, 5]);
    Ok(())
}

fn a_failed_callback_fails_its_handle(on: &AcceleratorView) -> Result<()> {
    let panicked = on
        .create_marker()?
        .then(|_| std::panic::resume_unwind(Box::new("it broke")));
    let error = panicked.then(|outcome| outcome).wait().unwrap_err();
    assert_eq!(
        (error.kind(), error.message()),
        (ErrorKind::Panic, "it broke")
    );
    assert!(panicked.wait_for(LONG).is_err());
    assert!(on.create_blocking_marker(&[panicked])?.wait().is_err());
    on.create_marker()?.wait()
}

fn block_on<F: Future>(future: F) -> F::Output {
    struct Sleeper(Thread);
    impl Wake for Sleeper {
        fn wake(self: Arc<Self>) {
            self.0.unpark();
        }
    }
    let (waker, mut future) = (Arc::new(Sleeper(thread::current())).into(), pin!(future));
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(output) => return output,
            Poll::Pending => thread::park(),
        }
    }
}

fn handles_can_be_awaited(on: &AcceleratorView) -> Result<()> {
    fn sendable<F: Send>(future: F) -> F {
        future
    }
    block_on(sendable(async {
        let (mut first, mut second) = ([0; 3], [0; 3]);
        copy_async(&slowly_filled(on, 3)?, &mut first)?.await?;
        let mut view = ArrayViewMut::new(3, &mut second)?;
        copy_async(&first, &mut view)?.await?;
        view.synchronize_to_async(on)?.await?;
        parallel_for_each!(on, 3, |i| view[i] += 1)?;
        view.synchronize_async()?.then(|outcome| outcome).await?;
        drop(view);
        assert_eq!((first, second), ([1; 3], [2; 3]));
        Ok(())
    }))
}

fn timestamps_ascend(on: &AcceleratorView) -> Result<()> {
    let times = |handle: &CompletionFuture| {
        handle
            .timestamps()
            .map(|times| times.expect("it keeps time"))
    };
    drop(slowly_filled(on, 1)?);
    let (start, before) = (Instant::now(), on.create_marker()?);
    before.wait()?;
    let array = slowly_filled(on, 1000)?;
    let [before, after] = [times(&before)?, times(&on.create_marker()?)?];
    assert!(
        before.begin == before.end && before.end < after.end,
        "{before:?} {after:?}"
    );
    assert!(after.end - before.end <= start.elapsed() + Duration::from_millis(50));
    let copied = copy_async(&array, &mut Array::staging(on, 1000)?)?.timestamps()?;
    assert_eq!(copied.is_none(), on.accelerator() == Accelerator::host());
    assert!(copied.is_none_or(|copied| after.end <= copied.begin && copied.begin <= copied.end));
    Ok(())
}

fn a_blocking_marker_holds_up_later_work(on: &AcceleratorView) -> Result<()> {
    let mut array = Array::<u32>::zeros_on(on, 1)?;
    let mut add = || parallel_for_each!(1, |i| array[i] += 1);
    add()?;
    let (release, handle) = held(on)?;
    let markers = [
        on.create_blocking_marker(std::slice::from_ref(&handle))?,
        on.create_marker()?,
    ];
    assert!(!markers[0].wait_for(Duration::from_millis(5))? && !markers[1].is_ready());
    thread::scope(|scope| {
        let later = scope.spawn(|| add().map(|()| handle.is_ready()));
        thread::sleep(Duration::from_millis(20));
        release.send(Ok(())).unwrap();
        later.join().unwrap().map(|had_ended| assert!(had_ended))
    })?;
    markers.iter().try_for_each(CompletionFuture::wait)
}

fn a_blocking_marker_follows_other_queues(on: &AcceleratorView) -> Result<()> {
    for other in queues(on) {
        let _busy = slowly_filled(&other, 1)?;
        let theirs = other.create_marker()?;
        on.create_blocking_marker(std::slice::from_ref(&theirs))?;
        on.wait()?;
        assert!(theirs.is_ready(), "{other:?}");
    }
    Ok(())
}

fn immediate_views_work(on: &AcceleratorView) -> Result<()> {
    let eager = on.accelerator().create_view_with(QueuingMode::Immediate);
    assert_eq!(
        [on.queuing_mode(), eager.queuing_mode()],
        [QueuingMode::Automatic, QueuingMode::Immediate]
    );
    assert_eq!(slowly_filled(&eager, 2)?.to_vec()?, [1, 1]);
    Ok(())
}

fn threads_share_views_and_handles(on: &AcceleratorView) -> Result<()> {
    let calls = Arc::new(AtomicU32::new(0));
    let shared = slowly_filled(on, 8).and_then(|_| on.create_marker())?;
    let work = || {
        let (mut array, mut found) = (Array::<u32>::zeros_on(on, 8)?, [0; 8]);
        for round in 1..=25 {
            parallel_for_each!(8, |i| array[i] += 1)?;
            let (pending, calls) = (copy_async(&array, &mut found)?, Arc::clone(&calls));
            let both =
                on.create_blocking_marker(&[shared.clone(), pending.completion().clone()])?;
            both.then(move |outcome| outcome.map(|()| _ = calls.fetch_add(1, Ordering::Relaxed)))
                .wait()?;
            pending.wait()?;
            assert_eq!(found, [round; 8]);
        }
        Result::<()>::Ok(())
    };
    thread::scope(|scope| {
        [(); 4]
            .map(|()| scope.spawn(work))
            .into_iter()
            .try_for_each(|thread| thread.join().unwrap())
    })?;
    assert_eq!(calls.load(Ordering::Relaxed), 100);
    Ok(())
}
