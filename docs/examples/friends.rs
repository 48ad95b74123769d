//! A match that friends run by themselves: a lobby, rounds, a player that comes back, and a save.
//! It plays on `sim` at 150 ms with loss, and checks the outcome: `cargo run --example friends`.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;
use std::{env, fs, io, process};

use jostle::sim::Sim;
use jostle::{Config, Error, Event, Fact, Lag, PlayerId, PlayerKey, Session, Status};
use serde::{Deserialize, Serialize};

#[derive(Debug)]
struct Friends;

impl jostle::Game for Friends {
    type State = ();
    type Message = Call;
    type Shot = ();
    type Match = Table;

    fn apply(table: &mut Table, fact: Fact<Call>) {
        match fact {
            Fact::Announced { player, message: Call::Pick { character }, .. } => {
                let has_one = table.characters.values().any(|&owner| owner == player);
                if !has_one {
                    table.characters.entry(character).or_insert(player);
                }
            }
            Fact::Starting(_) => table.knockouts.clear(),
            Fact::Announced { message: Call::Knockout { by }, before_start: false, .. }
                if !table.is_won() =>
            {
                *table.knockouts.entry(by).or_default() += 1;
                if table.is_won() {
                    table.winners.push(by);
                }
            }
            _ => {}
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Call {
    Pick { character: u8 },
    Knockout { by: PlayerId },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Table {
    characters: BTreeMap<u8, PlayerId>,
    knockouts: BTreeMap<PlayerId, u32>,
    winners: Vec<PlayerId>,
}

impl Table {
    fn is_won(&self) -> bool {
        self.knockouts.values().any(|&count| count == 5)
    }
}

fn config(name: &str, key: PlayerKey) -> Config {
    Config::new("friends", "1").max_peers(3).screen_joiners(true).join_data(name).player_key(key)
}

type Failure = Box<dyn std::error::Error>;

fn load_key(file: &Path) -> Result<PlayerKey, Failure> {
    match fs::read_to_string(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            let key = PlayerKey::generate()?;
            fs::write(file, key.to_string())?;
            Ok(key)
        }
        text => Ok(text?.parse()?),
    }
}

fn lobby_screen(net: &Session<Friends>) -> Vec<String> {
    if let Some(start) = net.start().filter(|start| start.tick > net.current_tick()) {
        let ticks_left = start.tick - net.current_tick();
        return vec![format!("Starting in {}", (ticks_left + 59) / 60)];
    }
    let line = |peer| {
        let name = String::from_utf8_lossy(net.join_data(peer).unwrap_or_default());
        format!("{name} is {}", if net.is_ready(peer) { "ready" } else { "not ready" })
    };
    net.peers().map(line).collect()
}

fn screen_joiner(net: &mut Session<Friends>, event: Event<Friends>) -> Result<(), Error> {
    let Event::JoinRequested { request, data, .. } = event else { return Ok(()) };
    match str::from_utf8(&data) {
        Ok(name) if !name.is_empty() && !name.contains(char::is_control) => {
            net.accept_joiner(request)
        }
        _ => net.decline_joiner(request, "that name cannot be shown"),
    }
}

/// Lets every machine say what `call` gives for its player, and plays on for a little under a countdown.
fn play(sim: &mut Sim<Friends>, call: impl Fn(PlayerId) -> Vec<Call>) -> Result<(), Error> {
    for seat in sim.seats() {
        let net = &mut sim[seat];
        if let Some(player) = net.me().and_then(|me| net.player_id(me)) {
            call(player).iter().try_for_each(|call| net.announce(call))?;
        }
    }
    sim.play(Duration::from_millis(2700), |_, net, now| net.frame(now, &(), screen_joiner))
}

fn main() -> Result<(), Failure> {
    let key = |number| PlayerKey::from_bytes([number; 32]);
    let key_file = env::temp_dir().join(format!("jostle-friends-{}.key", process::id()));
    let mut sim = Sim::new(1);
    sim.set_lag(Lag::round_trip(Duration::from_millis(150)).loss(0.05))?;
    let host = sim.host(config("red", key(1)))?;
    let rude = sim.join(host, config("\u{1b}[2J", key(2)))?;
    let green = sim.join(host, config("green", key(3)))?;
    let blue = sim.join(host, config("blue", load_key(&key_file)?))?;
    play(&mut sim, |_| vec![])?;
    assert_eq!((sim[rude].status(), sim[host].peers().count()), (Status::Closed, 3));

    sim[green].set_ready(true)?;
    play(&mut sim, |_| vec![])?;
    for seat in [host, green, blue] {
        let mut lines = lobby_screen(&sim[seat]);
        lines.sort();
        assert_eq!(lines, ["blue is not ready", "green is ready", "red is not ready"]);
    }

    // All want the same characters, and all score six times in the same moment.
    play(&mut sim, |_| Vec::from_iter((0..3).map(|character| Call::Pick { character })))?;
    for knockouts in [6, 1] {
        sim.seats().filter(|&seat| seat != rude).try_for_each(|seat| sim[seat].set_ready(true))?;
        play(&mut sim, |_| vec![])?;
        assert!([host, green, blue].iter().all(|&s| lobby_screen(&sim[s]) == ["Starting in 1"]));
        play(&mut sim, |_| vec![])?;
        play(&mut sim, |by| vec![Call::Knockout { by }; knockouts])?;
    }
    let table = sim[green].match_state().clone();
    assert_eq!((table.characters.len(), table.winners.len()), (3, 1));

    sim.crash(blue)?;
    let blue_key = load_key(&key_file)?;
    fs::remove_file(key_file)?;
    let blue = sim.join(green, config("blue", blue_key.clone()))?;
    play(&mut sim, |_| vec![])?;
    assert!([host, blue].iter().all(|&seat| *sim[seat].match_state() == table));
    assert_eq!(table.knockouts[&blue_key.id()], 1);

    let net = &mut sim[host];
    let saved = serde_json::to_string(&net.match_state().winners)?;
    let winners = serde_json::from_str(&saved)?;
    net.load_match(&Table { winners, ..Table::default() })?;
    play(&mut sim, |_| vec![])?;
    let loaded = Table { winners: table.winners, ..Table::default() };
    assert!([host, green, blue].iter().all(|&seat| *sim[seat].match_state() == loaded));
    println!("one round has one winner, and the player that came back has its score");
    Ok(())
}

#[test]
fn the_lobby_the_rounds_and_the_return_play_out() -> Result<(), Failure> {
    main()
}
