//! Plays a match against any level, with a script that also sees each event as it is read.

use jostle::{Event, Level, Status};

use crate::support::*;

/// When a script is called.
pub enum Cue<'a> {
    /// The fighters have moved, and the shots have not.
    Act,
    /// The shots have moved too, so this is what the player sees.
    Look,
    Read(&'a Event<Brawl>),
}

/// The round trips that every promise about combat is made for.
pub const ROUND_TRIPS: [u64; 4] = [0, 100, 200, 300];

pub fn play(game: &mut Match, millis: u64, script: impl FnMut(Turn<'_>, Cue<'_>)) {
    let level = game.level();
    play_in(game, &[&level], millis, script);
}

/// Each machine has its own level, or all have the one that is given.
pub fn play_in(
    game: &mut Match,
    levels: &[&dyn Level],
    millis: u64,
    mut script: impl FnMut(Turn<'_>, Cue<'_>),
) {
    let seats = game.seats.clone();
    let mut players = Vec::from_iter(seats.iter().map(|&seat| std::mem::take(&mut game[seat])));
    let frame = |seat: jostle::sim::Seat, net: &mut Net| {
        let player = &mut players[seat.index()];
        for _ in 0..net.ticks_due() {
            net.tick();
            if net.status() == Status::Joined {
                player.step(net, &game.walls)?;
                script(Turn { seat, net, player }, Cue::Act);
                net.step_projectiles(levels[seat.index() % levels.len()]);
                script(Turn { seat, net, player }, Cue::Look);
            }
        }
        while let Some(event) = net.next_event() {
            script(Turn { seat, net, player }, Cue::Read(&event));
            player.events.push(event);
        }
        Ok(())
    };
    game.sim.run(ms(millis), frame).unwrap();
    seats.into_iter().zip(players).for_each(|(seat, player)| game[seat] = player);
}

/// The share of a player's predicted hits that were confirmed, in per cent, and their number.
pub fn confirmed(player: &Player) -> (f64, usize) {
    let predicted = seen!(player, Event::HitPredicted { .. } => ()).len();
    let denied = seen!(player, Event::HitDenied { .. } => ()).len();
    (100.0 * (predicted - denied) as f64 / predicted as f64, predicted)
}
