//! A player's real process is killed, and another takes its seat back over real UDP.

use std::collections::BTreeMap;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use jostle::{Config, Event, Fact, FakeLag, Game, PlayerId, PlayerKey, Session, Udp};

use crate::support::{clean, ms};

struct Tally;

impl Game for Tally {
    type State = ();
    /// The sender scores, and believes its score to be this before that.
    type Message = u32;
    type Shot = ();
    type Match = BTreeMap<PlayerId, u32>;

    fn apply(scores: &mut Self::Match, fact: Fact<u32>) {
        if let Fact::Announced { player, .. } = fact {
            *scores.entry(player).or_default() += 1;
        }
    }
}

const KEY: PlayerKey = PlayerKey::from_bytes([5; 32]);
const HOST_VARIABLE: &str = "JOSTLE_TEST_HOST";

fn config() -> Config {
    Config::new("tally", "1").max_peers(2)
}

/// Plays until a score is announced, and returns what its sender believed.
fn play(net: &mut Session<Tally>, started: Instant, patience: Duration) -> Option<u32> {
    let deadline = Instant::now() + patience;
    while Instant::now() < deadline {
        net.receive(started.elapsed()).unwrap();
        (0..net.ticks_due()).for_each(|_| _ = net.tick());
        while let Some(event) = net.next_event() {
            match event {
                Event::Joined { .. } if !net.is_arbiter() => {
                    let score = net.match_state().get(&KEY.id()).copied().unwrap_or(0);
                    net.announce(&score).unwrap();
                }
                Event::Announced { from, message: before, .. } if Some(from) != net.me() => {
                    return Some(before);
                }
                _ => {}
            }
        }
        net.send().unwrap();
        std::thread::sleep(ms(4));
    }
    None
}

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// The test runs itself again as the player's process, which finds the host in a variable.
#[test]
fn a_killed_process_comes_back_from_a_new_address_with_its_score() {
    let (udp, started) = (Udp::bind("127.0.0.1:0").unwrap(), Instant::now());
    if let Ok(host) = std::env::var(HOST_VARIABLE) {
        let host = udp.resolve(host).unwrap();
        let lagged = FakeLag::new(udp, clean(150), 0).unwrap();
        play(
            &mut Session::join(lagged, host, config().player_key(KEY)).unwrap(),
            started,
            ms(30_000),
        );
        return;
    }
    let address = udp.local_addr().to_string();
    let mut host = Session::host(FakeLag::new(udp, clean(150), 0).unwrap(), config()).unwrap();
    for score in 0..3 {
        let (mut command, begun) = (Command::new(std::env::current_exe().unwrap()), Instant::now());
        command
            .arg("a_killed_process_comes_back")
            .env(HOST_VARIABLE, &address)
            .stdout(Stdio::null());
        let _player = Process(command.spawn().unwrap());
        // That is short of the timeout, after which the seat would be free anyway.
        assert_eq!(play(&mut host, started, ms(8000)), Some(score));
        println!("playing with a score of {score}, {:.2?} after its start", begun.elapsed());
        host.set_open(false).unwrap();
    }
}
