//! Recordings and their playback.

mod files;
mod killcam;
mod playback;

use std::io::{self, Cursor, Write};
use std::sync::{Arc, Mutex};

use jostle::sim::Seat;
use jostle::{Error, Event, Picture, Replay};

use crate::support::*;

/// A file that a test can read while a session writes to it. It is full at its `capacity`.
#[derive(Clone, Default)]
struct Disk {
    bytes: Arc<Mutex<Vec<u8>>>,
    capacity: Option<usize>,
}

impl Disk {
    fn of(game: &mut Match, seat: Seat) -> Self {
        let disk = Self::default();
        game.sim[seat].record(disk.clone()).unwrap();
        disk
    }

    fn bytes(&self) -> Vec<u8> {
        self.bytes.lock().unwrap().clone()
    }

    fn replay(&self) -> Replay<Brawl> {
        open(self.bytes()).unwrap()
    }
}

impl Write for Disk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut stored = self.bytes.lock().unwrap();
        let room = self.capacity.map_or(bytes.len(), |capacity| capacity - stored.len());
        if room == 0 {
            return Err(io::ErrorKind::StorageFull.into());
        }
        stored.write(&bytes[..bytes.len().min(room)])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn open(bytes: Vec<u8>) -> Result<Replay<Brawl>, Error> {
    Replay::open(Cursor::new(bytes), &config())
}

fn all_events(replay: &mut Replay<Brawl>) -> Vec<Event<Brawl>> {
    let mut events = Vec::new();
    while replay.step(|_, event| events.push(event)).unwrap() {}
    events
}

/// All that a game could draw, by one function for a live match and for a replay.
#[derive(Debug)]
struct Drawing {
    points: Vec<[f32; 2]>,
    rest: String,
}

impl Drawing {
    fn of(picture: &impl Picture<Brawl>) -> Self {
        let mut points = Vec::new();
        let peers = Vec::from_iter(picture.peers().map(|peer| (peer, picture.player_id(peer))));
        let contacts = Vec::from_iter(picture.contacts());
        let (me, score, start) = (picture.me(), picture.match_state(), picture.start());
        let mut rest = format!("{me:?} {peers:?} {contacts:?} {score:?} {start:?}");
        for it in picture.objects() {
            points.extend([it.position(), it.velocity()]);
            points.extend(it.hitboxes().flat_map(|(_, rect)| [rect.min(), rect.max()]));
            let who = (it.id(), it.owner(), it.is_own(), it.team());
            rest += &format!("{:?}", (who, it.facing(), it.pose(), it.life(), it.state()));
        }
        for it in picture.projectiles() {
            points.extend([it.position, it.velocity, it.origin, it.first_seen]);
            rest += &format!("{:?}", (it.shot, it.weapon, it.age, it.stuck, it.stuck_in));
        }
        Self { points, rest }
    }

    #[track_caller]
    fn assert_is(&self, live: &Self) {
        assert_eq!((&self.rest, self.points.len()), (&live.rest, live.points.len()));
        let apart = self.points.iter().zip(&live.points).map(|(&a, &b)| distance(a, b));
        assert!(apart.fold(0.0, f32::max) < 0.5, "{self:?}\n{live:?}");
    }
}
