//! The fault record and the print log, as a device leaves them.

use crate::ir::MessageId;
use crate::report::{Log, Report, decode_fault, decode_log, log_bytes_used, log_header};

fn bytes(words: &[u64]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn report(message: u32, item: usize, payload: &[u64]) -> Report {
    Report {
        message: MessageId(message),
        item,
        payload: payload.to_vec(),
    }
}

#[test]
fn a_zeroed_or_missing_record_has_no_fault() {
    assert_eq!(decode_fault(&[0; 32]), None);
    assert_eq!(decode_fault(&[]), None);
}

#[test]
fn a_fault_has_only_its_own_payload() {
    assert_eq!(
        decode_fault(&bytes(&[2 << 32 | 1, 7, 42, 99])),
        Some(report(0, 7, &[42]))
    );
}

#[test]
fn a_new_log_is_empty_whatever_follows_its_header() {
    let header = log_header(64);
    assert_eq!(log_bytes_used(header), 8);
    assert_eq!(
        decode_log(&[&header[..], &[0xff; 56]].concat()),
        Log::default()
    );
}

#[test]
fn a_full_log_keeps_the_reports_that_fitted() {
    let log = bytes(&[
        5 << 32 | 9,
        1 << 32 | 4,
        0,
        2 << 32 | 1,
        6,
        11,
        1 << 32 | 8,
        3,
    ]);
    let reports = vec![report(3, 0, &[]), report(0, 6, &[11])];
    assert_eq!(
        decode_log(&log),
        Log {
            reports,
            overflowed: true
        }
    );
    assert_eq!(log_bytes_used(log[..8].try_into().unwrap()), 48);
}
