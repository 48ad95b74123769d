//! The results of `sim`, `host` and `join`, as JSON or as a table.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use jostle::PeerId;
use serde::Serialize;

use super::attacks::AttackCounts;
use super::contacts::ContactCounts;
use super::quality::Quality;
use crate::brawl::name::Name;
use crate::brawl::{self, Net};
use crate::output;
use crate::units::{Millis, Seconds};

/// The match as one peer has it at one moment.
#[derive(Debug, Serialize)]
pub struct Standing {
    peer: PeerId,
    roster: Vec<PeerId>,
    arbiter: PeerId,
    /// The mean over its links.
    rtt_ms: Millis,
    /// Everyone in the roster, and those that scored and left.
    scores: BTreeMap<PeerId, u64>,
    winner: Option<PeerId>,
    names: BTreeMap<PeerId, Name>,
}

impl Standing {
    fn label(&self, peer: PeerId) -> String {
        self.names.get(&peer).map_or(peer.to_string(), |name| format!("{peer} {name}"))
    }

    pub fn read(net: &Net) -> Option<Self> {
        let links: Vec<_> = net.peers().filter_map(|peer| net.peer_stats(peer)).collect();
        let round_trips: Duration = links.iter().map(|link| link.round_trip).sum();
        let mut scores: BTreeMap<_, _> = net.peers().map(|peer| (peer, 0)).collect();
        for (contestant, &score) in net.match_state().scores() {
            *scores.entry(contestant.peer).or_default() += u64::from(score);
        }
        Some(Self {
            peer: net.me()?,
            roster: net.peers().collect(),
            arbiter: net.arbiter()?,
            rtt_ms: round_trips.checked_div(links.len() as u32).unwrap_or_default().into(),
            scores,
            winner: net.match_state().winner().map(|winner| winner.peer),
            names: brawl::names(net),
        })
    }
}

#[derive(Debug, Serialize)]
pub struct PeerReport {
    #[serde(flatten)]
    pub standing: Standing,
    #[serde(flatten)]
    pub contacts: ContactCounts,
    #[serde(flatten)]
    pub attacks: AttackCounts,
    /// Other peers' attacks that failed the library's checks. Between honest peers there are none.
    pub shots_rejected: u64,
    pub packets_sent: u64,
    pub bytes_sent: u64,
    /// Over all its links.
    pub bytes_per_second: u64,
}

#[derive(Debug, Serialize)]
pub struct Report {
    seconds: Seconds,
    #[serde(flatten)]
    quality: Quality,
    peers: Vec<PeerReport>,
}

impl Report {
    pub fn new(seconds: Seconds, mut peers: Vec<PeerReport>) -> Self {
        peers.sort_by_key(|peer| peer.standing.peer);
        let quality = Quality::of(peers.iter().map(|peer| (&peer.contacts, &peer.attacks)));
        Self { seconds, quality, peers }
    }

    pub fn print(&self, json: bool) -> Result<()> {
        if json {
            return output::print_json(self);
        }
        let header = [
            "peer",
            "score",
            "round trip",
            "contacts",
            "suspended",
            "leaks",
            "slid unseen",
            "shots out/in",
            "hits confirmed",
            "B/s",
            "overlap",
        ];
        let row =
            |PeerReport { standing, contacts, attacks, bytes_per_second, .. }: &PeerReport| {
                [
                    standing.label(standing.peer),
                    standing.scores.get(&standing.peer).unwrap_or(&0).to_string(),
                    standing.rtt_ms.to_string(),
                    contacts.contacts.to_string(),
                    contacts.suspensions.to_string(),
                    contacts.leaks.to_string(),
                    contacts.slid_unseen.to_string(),
                    format!("{}/{}", attacks.shots_fired, attacks.shots_received),
                    format!("{} of {}", attacks.impacts_confirmed, attacks.impacts_predicted),
                    bytes_per_second.to_string(),
                    contacts.mean_deepest_overlap.to_string(),
                ]
            };
        output::print(output::table(header, self.peers.iter().map(row)))?;
        output::print(format_args!("\n{}", self.quality))?;
        if let Some(PeerReport { standing, .. }) = self.peers.first()
            && let Some(winner) = standing.winner
        {
            output::print(format_args!("\nPeer {} has won the round.", standing.label(winner)))?;
        }
        if self.peers.len() > 1 { output::print(self.agreement()) } else { Ok(()) }
    }

    fn agreement(&self) -> String {
        let fired: u64 = self.peers.iter().map(|peer| peer.attacks.shots_fired).sum();
        let heard =
            |peer: &PeerReport| peer.attacks.shots_fired + peer.attacks.shots_received == fired;
        let same =
            self.peers.windows(2).all(|two| two[0].standing.scores == two[1].standing.scores);
        format!(
            "\nThe scores {}, and {} peer received every shot.",
            if same { "are the same on every peer" } else { "DIFFER between peers" },
            if self.peers.iter().all(heard) { "every" } else { "NOT every" },
        )
    }
}
