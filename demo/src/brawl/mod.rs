//! The brawler. It knows neither windows, sockets nor the command line, so windows, headless peers
//! and `sim` all play the same game. Start reading at `Peer::frame` in `peer.rs`.

pub mod arena;
mod attacks;
pub mod ball;
pub mod blocks;
mod bot;
pub mod controls;
pub mod creep;
pub mod fighter;
mod grab;
pub mod health;
pub mod lift;
pub mod match_state;
pub mod message;
mod movement;
pub mod name;
pub mod options;
mod parry;
pub mod peer;
pub mod pickup;
pub mod pose;
mod reactions;
pub mod rules;
pub mod state;
mod terrain;
#[cfg(test)]
mod tests;
mod timer;
pub mod weapons;

use std::collections::BTreeMap;

use jostle::{Fact, Object, PeerId, Picture, Session};

use name::Name;

#[derive(Debug)]
pub struct Brawl;

impl jostle::Game for Brawl {
    type State = state::State;
    type Message = message::Message;
    type Shot = ();
    type Match = match_state::MatchState;

    fn apply(state: &mut Self::Match, fact: Fact<Self::Message>) {
        state.apply(fact);
    }
}

pub type Net = Session<Brawl>;

/// Whether `other` is a live fighter that `own` is up against.
pub fn is_enemy(own: &Object<'_, Brawl>, other: &Object<'_, Brawl>) -> bool {
    other.id() != own.id()
        && other.state().is_live_fighter()
        && (own.team().is_none() || own.team() != other.team())
}

/// The peers that have brought a name.
pub fn names(net: &impl Picture<Brawl>) -> BTreeMap<PeerId, Name> {
    net.peers()
        .filter_map(|peer| Some((peer, Name::from_join_data(net.join_data(peer)?)?)))
        .collect()
}
