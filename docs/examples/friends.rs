//! A match that friends run by themselves: a lobby, rounds, and a player that comes back.
//! It plays on `sim` at 150 ms with loss, and checks the outcome: `cargo run --example friends`.

use std::collections::BTreeMap;
use std::time::Duration;

use jostle::sim::Sim;
use jostle::{Config, Error, Event, Lag, PlayerId, PlayerKey, Session, Status};
use serde::{Deserialize, Serialize};

#[derive(Debug)]
struct Friends;

impl jostle::Game for Friends {
    type State = ();
    type Message = Call;
    type Shot = ();
    type Match = Table;
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Call {
    Pick { player: PlayerId, character: u8 },
    Knockout { by: PlayerId, round: u32 },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Table {
    characters: BTreeMap<u8, PlayerId>,
    round: u32,
    knockouts: BTreeMap<PlayerId, u32>,
    winners: Vec<PlayerId>,
}

fn config(name: &str, key: PlayerKey) -> Config {
    Config::new("friends", "1").max_peers(3).screen_joiners(true).join_data(name).player_key(key)
}

fn lobby(net: &mut Session<Friends>, event: &Event<Friends>) -> Result<(), Error> {
    match *event {
        Event::JoinRequested { request, ref data, .. } => match str::from_utf8(data) {
            Ok(name) if !name.is_empty() && !name.contains(char::is_control) => {
                net.accept_joiner(request)?
            }
            _ => net.decline_joiner(request, "that name cannot be shown")?,
        },
        Event::Announced { message: Call::Pick { player, character }, .. } => {
            let characters = &mut net.match_state_mut().characters;
            if !characters.values().any(|&owner| owner == player) {
                characters.entry(character).or_insert(player);
            }
        }
        _ => {}
    }
    Ok(())
}

fn rounds(table: &mut Table, event: &Event<Friends>) {
    if let Event::Announced { message: Call::Knockout { by, round }, .. } = *event
        && round == table.round
    {
        let knockouts = table.knockouts.entry(by).or_default();
        *knockouts += 1;
        if *knockouts == 5 {
            table.winners.push(by);
            table.knockouts.clear();
            table.round += 1;
        }
    }
}

/// Lets every machine say what `call` gives for its player, and plays on for three seconds.
fn play(sim: &mut Sim<Friends>, call: impl Fn(PlayerId, &Table) -> Vec<Call>) -> Result<(), Error> {
    for seat in sim.seats() {
        let net = &mut sim[seat];
        if let Some(player) = net.me().and_then(|me| net.player_id(me)) {
            call(player, net.match_state())
                .iter()
                .try_for_each(|call| net.announce_ordered(call))?;
        }
    }
    sim.run(Duration::from_secs(3), |_, net| {
        (0..net.ticks_due()).for_each(|_| _ = net.tick());
        while let Some(event) = net.next_event() {
            lobby(net, &event)?;
            rounds(net.match_state_mut(), &event);
        }
        Ok(())
    })
}

fn main() -> Result<(), Error> {
    let key = |number| PlayerKey::from_bytes([number; 32]);
    let mut sim = Sim::new(1);
    sim.set_lag(Lag::round_trip(Duration::from_millis(150)).loss(0.05))?;
    let host = sim.host(config("red", key(1)))?;
    let rude = sim.join(host, config("\u{1b}[2J", key(2)))?;
    let green = sim.join(host, config("green", key(3)))?;
    let blue = sim.join(host, config("blue", key(4)))?;
    play(&mut sim, |_, _| vec![])?;
    assert_eq!((sim[rude].status(), sim[host].peers().count()), (Status::Closed, 3));

    // All want the same characters, and all score six times in the same moment.
    play(&mut sim, |player, _| {
        Vec::from_iter((0..3).map(|character| Call::Pick { player, character }))
    })?;
    play(&mut sim, |by, table| vec![Call::Knockout { by, round: table.round }; 6])?;
    play(&mut sim, |by, table| vec![Call::Knockout { by, round: table.round }; 2])?;
    let table = sim[green].match_state().clone();
    assert_eq!((table.characters.len(), table.winners.len()), (3, 1));

    sim.crash(blue)?;
    let blue = sim.join(green, config("blue", key(4)))?;
    play(&mut sim, |_, _| vec![])?;
    assert!([host, blue].iter().all(|&seat| *sim[seat].match_state() == table));
    assert_eq!(table.knockouts[&key(4).id()], 2);
    println!("one round has one winner, and the player that came back has its score");
    Ok(())
}

#[test]
fn the_lobby_the_rounds_and_the_return_play_out() -> Result<(), Error> {
    main()
}
