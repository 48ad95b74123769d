//! How far behind two peers draw each other's bodies.

use std::thread::sleep;
use std::time::{Duration, Instant};

use jostle::{Address, Body, Config, Event, Motion, RoomKey, Session, Transport};

const LENGTH: Duration = Duration::from_secs(60);
/// The picture finds its delay in this time, which is not counted.
const WARM_UP: Duration = Duration::from_secs(10);
/// In pixels a second. The body's x tells when it was there.
const SPEED: f32 = 100.0;

pub struct Race;

impl jostle::Game for Race {
    /// Changes on every tick, so that every tick sends it.
    type State = Vec<u8>;
    type Message = ();
    type Shot = ();
    type Match = ();
}

/// Each peer runs one body with a state of `size` bytes. Returns the delays in milliseconds.
pub fn measure(size: usize, [host, guest]: [(Box<dyn Transport>, Address); 2]) -> Vec<f64> {
    let config = Config::new("race", "1").key(RoomKey::generate().unwrap());
    let host = Session::<Race>::host(host.0, config.clone()).unwrap();
    let mut peers = [(host, None), (Session::join(guest.0, guest.1, config).unwrap(), None)];
    let (start, mut delays, mut noise) = (Instant::now(), Vec::new(), 1_u32);
    while start.elapsed() < LENGTH {
        for (lane, (net, body)) in peers.iter_mut().enumerate() {
            net.receive(start.elapsed()).unwrap();
            let at = [start.elapsed().as_secs_f32() * SPEED, lane as f32 * 100.0];
            for _ in 0..net.ticks_due() {
                net.tick();
                let Some(body) = *body else { continue };
                let state = Vec::from_iter((0..size).map(|_| {
                    noise = noise.wrapping_mul(747_796_405).wrapping_add(1);
                    noise.to_be_bytes()[0]
                }));
                net.update(body, Motion::new(at, [SPEED, 0.0]), &state).unwrap();
                let other = net.objects().find(|object| object.id() != body);
                if let Some(other) = other.filter(|_| start.elapsed() > WARM_UP) {
                    delays.push(f64::from((at[0] - other.position()[0]) / SPEED) * 1000.0);
                }
            }
            while let Some(event) = net.next_event() {
                match event {
                    Event::Joined { .. } => {
                        println!("joined after {:.1?}", start.elapsed());
                        *body = Some(net.spawn(Body::new(at, [32.0; 2]), &vec![0; size]).unwrap());
                    }
                    Event::JoinFailed { reason, .. } => panic!("cannot join: {reason}"),
                    Event::PeerLeft { reason, .. } => panic!("a peer {reason}"),
                    _ => {}
                }
            }
            net.send().unwrap();
        }
        sleep(Duration::from_millis(2));
    }
    delays
}
