//! The timeline, in Chrome's trace event format.

use std::collections::HashMap;
use std::io::{self, BufWriter, Write};
use std::time::Duration;

use serde_json::json;

use super::{Activity, Row, Track};

/// Later ones still count in the table.
const MOST_SLICES: usize = 1_000_000;

/// One activity, with positions among the rows, the tracks and the methods.
pub(super) struct Slice {
    pub(super) row: usize,
    track: usize,
    method: Option<usize>,
    bytes: u64,
    /// Since the recording began.
    pub(super) begin: Duration,
    pub(super) time: Duration,
}

#[derive(Default)]
pub(super) struct Trace {
    slices: Vec<Slice>,
    tracks: HashMap<Track, usize>,
    methods: HashMap<String, usize>,
}

fn number<T: Clone + Eq + std::hash::Hash>(all: &mut HashMap<T, usize>, one: &T) -> usize {
    all.get(one).copied().unwrap_or_else(|| {
        all.insert(one.clone(), all.len());
        all.len() - 1
    })
}

fn in_order<T>(numbered: &HashMap<T, usize>) -> Vec<&T> {
    let mut all = Vec::from_iter(numbered);
    all.sort_by_key(|&(_, number)| number);
    all.into_iter().map(|(one, _)| one).collect()
}

impl Trace {
    /// One that has no times yet.
    pub(super) fn slice(&mut self, row: usize, track: &Track, activity: &Activity) -> Slice {
        Slice {
            row,
            track: number(&mut self.tracks, track),
            method: (activity.method.as_ref()).map(|method| number(&mut self.methods, method)),
            bytes: activity.bytes,
            begin: Duration::ZERO,
            time: Duration::ZERO,
        }
    }

    pub(super) fn push(&mut self, slice: Slice) {
        if self.slices.len() < MOST_SLICES {
            self.slices.push(slice);
        }
    }

    pub(super) fn write(&self, rows: &[Row], out: impl Write) -> io::Result<()> {
        let (tracks, methods) = (in_order(&self.tracks), in_order(&self.methods));
        let mut out = BufWriter::new(out);
        let process = json!({"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "amp"}});
        write!(out, "{{\"traceEvents\": [\n{process}")?;
        // Perfetto takes a thread with the process's number for its main one, and zero for none.
        let thread = |track: usize| track + 2;
        for (position, track) in tracks.iter().enumerate() {
            let name = match track {
                Track::Thread { id, name } => name.clone().unwrap_or_else(|| format!("{id:?}")),
                Track::Queue { device, .. } => format!("queue on {device}"),
            };
            let event = json!({
                "ph": "M", "name": "thread_name", "pid": 1, "tid": thread(position),
                "args": {"name": name},
            });
            write!(out, ",\n{event}")?;
        }
        let mut slices = Vec::from_iter(&self.slices);
        slices.sort_by_key(|slice| slice.begin);
        let mut ends = vec![Duration::ZERO; tracks.len()];
        let microseconds = |time: Duration| time.as_nanos() as f64 / 1e3;
        for slice in slices {
            // A queue's commands never overlap, but the two clocks are matched only roughly.
            let begin = match tracks[slice.track] {
                Track::Queue { .. } => slice.begin.max(ends[slice.track]),
                Track::Thread { .. } => slice.begin,
            };
            ends[slice.track] = begin + slice.time;
            let row = &rows[slice.row];
            let event = json!({
                "ph": "X", "name": format!("{} {}", row.work, row.name), "cat": row.work.to_string(),
                "pid": 1, "tid": thread(slice.track),
                "ts": microseconds(begin), "dur": microseconds(slice.time),
                "args": {
                    "at": row.place(), "accelerator": row.accelerator, "bytes": slice.bytes,
                    "method": slice.method.map_or("", |method| methods[method]),
                },
            });
            write!(out, ",\n{event}")?;
        }
        out.write_all(b"\n]}\n")?;
        out.flush()
    }
}
