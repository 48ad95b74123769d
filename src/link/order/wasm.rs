//! Ordered streams that behave as laminar's do, and need no clock.

use std::collections::BTreeMap;

#[derive(Default)]
struct OrderedStream {
    expected: u16,
    /// The caller admits only a window of chunks ahead, which bounds this.
    early: BTreeMap<u16, Vec<u8>>,
}

pub(super) struct ClocklessOrder(BTreeMap<u8, OrderedStream>);

impl ClocklessOrder {
    pub(super) fn new() -> Self {
        Self(BTreeMap::new())
    }

    /// Hands `deliver` every chunk that this one's arrival puts in order.
    pub(super) fn arrange(
        &mut self,
        stream: u8,
        number: u16,
        chunk: &[u8],
        mut deliver: impl FnMut(&[u8]),
    ) {
        let stream = self.0.entry(stream).or_default();
        if number.wrapping_sub(stream.expected) as i16 >= 0 {
            stream.early.insert(number, chunk.to_vec());
        }
        while let Some(chunk) = stream.early.remove(&stream.expected) {
            stream.expected = stream.expected.wrapping_add(1);
            deliver(&chunk);
        }
    }
}
