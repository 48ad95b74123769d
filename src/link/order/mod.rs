//! Puts the reliable chunks of all links back in order, and drops duplicates.
//!
//! laminar does that wherever it can run. It reads the system clock, which WebAssembly does not
//! have, so that target has a stand-in. A browser and a native peer must agree on every chunk.
//!
//! A laminar connection takes nearly 2 MB, so a session has only one, and each incoming stream of
//! each link leases one of its 256 ordered streams. laminar cannot reset a stream. Before a stream
//! is leased again it is therefore run past every chunk that the last link can have left in it.

#[cfg(not(target_family = "wasm"))]
mod native;
#[cfg(any(target_family = "wasm", test))]
mod wasm;

use std::sync::{Arc, Weak};

use super::chunk::WINDOW;
#[cfg(not(target_family = "wasm"))]
use native::LaminarOrder as Order;
#[cfg(target_family = "wasm")]
use wasm::ClocklessOrder as Order;

/// The sole right to use one ordered stream. Dropping it frees the stream for another link.
#[derive(Debug)]
pub(super) struct Lease {
    stream: u8,
    held: Arc<()>,
}

/// An ordered stream that has been leased at least once.
#[derive(Default)]
struct Slot {
    /// Alive for as long as the [`Lease`] is.
    holder: Weak<()>,
    /// The order number that the stream delivers next. It runs on from one lease to the next.
    next: u16,
}

/// The ordered streams of a whole session.
#[derive(Default)]
pub(crate) struct Reorderer {
    /// Made when the first chunk arrives, so a session that is alone does not pay for it.
    order: Option<Box<Order>>,
    /// Indexed by stream id.
    slots: Vec<Slot>,
}

impl Reorderer {
    /// Leases an empty stream, unless all 256 are in use.
    ///
    /// A free stream is preferred to a new one, so memory follows the most links that were ever
    /// open at once, and not how many there have been.
    pub(super) fn lease(&mut self) -> Option<Lease> {
        let free = self.slots.iter().position(|slot| slot.holder.strong_count() == 0);
        let index = free.unwrap_or(self.slots.len());
        let lease = Lease { stream: u8::try_from(index).ok()?, held: Arc::new(()) };
        match free {
            Some(_) => self.discard_leftovers(&lease),
            None => self.slots.push(Slot::default()),
        }
        self.slots[index].holder = Arc::downgrade(&lease.held);
        Some(lease)
    }

    /// Fills every gap in the stream's window with an empty chunk, and discards all that comes out.
    fn discard_leftovers(&mut self, lease: &Lease) {
        let mut discarded = 0;
        for _ in 0..WINDOW {
            if discarded < WINDOW {
                self.arrange(lease, 0, &[], |_| discarded += 1);
            }
        }
    }

    /// Takes in the chunk that is `ahead` places after the next in line, and hands `deliver` every
    /// chunk that is now in order. A chunk beyond the window is ignored.
    pub(super) fn arrange(
        &mut self,
        lease: &Lease,
        ahead: usize,
        chunk: &[u8],
        mut deliver: impl FnMut(&[u8]),
    ) {
        let Some(slot) = self.slots.get_mut(usize::from(lease.stream)) else { return };
        if ahead >= WINDOW {
            return;
        }
        let number = slot.next.wrapping_add(ahead as u16);
        let order = self.order.get_or_insert_with(|| Box::new(Order::new()));
        order.arrange(lease.stream, number, chunk, |chunk| {
            slot.next = slot.next.wrapping_add(1);
            deliver(chunk);
        });
    }
}

#[cfg(all(test, not(target_family = "wasm")))]
mod tests {
    use super::native::LaminarOrder;
    use super::wasm::ClocklessOrder;
    use super::{Reorderer, WINDOW};
    use crate::values::Random;

    #[test]
    fn the_stand_in_delivers_as_laminar_does_until_the_numbers_have_wrapped() {
        let mut laminar = LaminarOrder::new();
        let mut stand_in = ClocklessOrder::new();
        let mut random = Random::seeded(1);
        let mut delivered = [0_usize; 2];
        while delivered.iter().any(|&count| count < 70_000) {
            let [stream, ahead, reach, body] = random.bytes();
            let stream = stream % 2;

            // Most chunks are near the next in line. Some are duplicates, with other bytes.
            let reach = if reach < 16 { WINDOW } else { 4 };
            let count = &mut delivered[usize::from(stream)];
            let number = ((*count + usize::from(ahead) % reach) as u16).wrapping_sub(1);
            let chunk = vec![body; usize::from(body % 4)];
            let mut expected = Vec::new();
            let mut found = Vec::new();
            laminar.arrange(stream, number, &chunk, |chunk| expected.push(chunk.to_vec()));
            stand_in.arrange(stream, number, &chunk, |chunk| found.push(chunk.to_vec()));
            assert_eq!(found, expected, "chunk {number} of stream {stream}");
            *count += found.len();
        }
    }

    #[test]
    fn a_stream_that_is_leased_again_holds_nothing_of_its_last_link() {
        let mut reorderer = Reorderer::default();
        let mut random = Random::seeded(2);
        let bystander = reorderer.lease().unwrap();
        reorderer.arrange(&bystander, 1, b"early", |_| panic!("it is not next in line"));

        // Enough links for the order numbers to wrap several times.
        for link in 0..1000_u16 {
            let lease = reorderer.lease().unwrap();
            let name = link.to_le_bytes();
            let mut delivered = Vec::new();
            for _ in 0..WINDOW {
                reorderer.arrange(&lease, 0, &name, |chunk| delivered.push(chunk.to_vec()));
            }
            assert_eq!(delivered, vec![name.to_vec(); WINDOW], "link {link}");

            // The link ends with chunks stranded behind a gap, up to the window's edge and past it.
            let anywhere = random.bytes::<8>().map(|ahead| usize::from(ahead).max(1));
            for ahead in anywhere.into_iter().chain([WINDOW - 1, WINDOW]) {
                reorderer.arrange(&lease, ahead, &name, |_| panic!("it is behind a gap"));
            }
        }
        assert_eq!(reorderer.slots.len(), 2);

        let mut delivered = Vec::new();
        reorderer.arrange(&bystander, 0, b"late ", |chunk| delivered.extend_from_slice(chunk));
        assert_eq!(delivered, b"late early");
    }

    #[test]
    fn no_stream_is_leased_twice_at_once() {
        let mut reorderer = Reorderer::default();
        let mut leases = Vec::from_iter(std::iter::from_fn(|| reorderer.lease()).take(300));
        assert!(leases.iter().map(|lease| lease.stream).eq(0..=u8::MAX));
        leases.remove(7);
        assert_eq!(reorderer.lease().map(|lease| lease.stream), Some(7));
    }
}
