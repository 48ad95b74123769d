//! Numbers the reliable chunks, puts them back in order and drops repeats.
//!
//! laminar does that wherever it can run. It reads the system clock, which WebAssembly does not
//! have, so that target has a stand-in. A browser and a native peer must agree on every chunk.

#[cfg(not(target_family = "wasm"))]
mod native;
#[cfg(any(target_family = "wasm", test))]
mod wasm;

#[cfg(not(target_family = "wasm"))]
pub(super) use native::LaminarOrder as Order;
#[cfg(target_family = "wasm")]
pub(super) use wasm::ClocklessOrder as Order;

#[cfg(all(test, not(target_family = "wasm")))]
mod tests {
    use super::native::LaminarOrder;
    use super::wasm::ClocklessOrder;
    use crate::link::chunk::WINDOW;
    use crate::values::Random;

    #[test]
    fn the_stand_in_numbers_and_delivers_as_laminar_does_until_the_numbers_have_wrapped() {
        let (mut laminar, mut stand_in) = (LaminarOrder::new(), ClocklessOrder::new());
        let (mut random, mut delivered) = (Random::seeded(1), [0_usize; 2]);
        while delivered.iter().any(|&count| count < 70_000) {
            let [stream, ahead, reach, body] = random.bytes();
            let stream = stream % 2;
            assert_eq!(stand_in.number(stream), laminar.number(stream));

            // Most chunks are near the next in line. Some are repeats, with other bytes.
            let reach = if reach < 16 { WINDOW } else { 4 };
            let count = &mut delivered[usize::from(stream)];
            let number = ((*count + usize::from(ahead) % reach) as u16).wrapping_sub(1);
            let chunk = vec![body; usize::from(body % 4)];
            let (mut expected, mut found) = (Vec::new(), Vec::new());
            laminar.arrange(stream, number, &chunk, |chunk| expected.push(chunk.to_vec()));
            stand_in.arrange(stream, number, &chunk, |chunk| found.push(chunk.to_vec()));
            assert_eq!(found, expected, "chunk {number} of stream {stream}");
            *count += found.len();
        }
    }
}
