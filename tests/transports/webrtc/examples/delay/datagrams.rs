//! How long datagrams take, at 60 a second each way.

use std::thread::sleep;
use std::time::{Duration, Instant};

use jostle::{Address, MAX_DATAGRAM, Transport};

const FRAME: Duration = Duration::from_micros(16_667);
const FRAMES: u32 = 1200;
/// How long datagrams are awaited after the last has been sent.
const DRAIN: Duration = Duration::from_secs(3);

/// Takes each transport with the other's address, and returns the delays in milliseconds.
pub fn measure(size: usize, mut ends: [(Box<dyn Transport>, Address); 2]) -> Vec<f64> {
    let (start, mut sent, mut delays) = (Instant::now(), 0, Vec::new());
    let mut buffer = [0; MAX_DATAGRAM];
    while start.elapsed() < FRAME * FRAMES + DRAIN {
        let due = sent < FRAMES && start.elapsed() > FRAME * sent;
        sent += u32::from(due);
        for (transport, other) in &mut ends {
            if due {
                buffer[..8].copy_from_slice(&start.elapsed().as_secs_f64().to_le_bytes());
                transport.send(other, &buffer[..size]).expect("the transport sends");
            }
            while let Some((_, length)) = transport.receive(&mut buffer).expect("it receives") {
                if length == size {
                    let sent_at =
                        f64::from_le_bytes(*buffer.first_chunk().expect("it has 8 bytes"));
                    delays.push((start.elapsed().as_secs_f64() - sent_at) * 1000.0);
                }
            }
        }
        sleep(Duration::from_micros(100));
    }
    delays
}
