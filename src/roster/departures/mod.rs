//! Who is dropped from the match: one member's part in agreeing on that.
//!
//! 1. A member that loses a link *cuts* it for good, and reports that to its *coordinator*: the
//!    longest-standing member that it has not cut, which is normally the arbiter.
//! 2. Whoever gets a report cuts the end of that link that it has seen go silent. If it has seen
//!    neither, the arbiter waits for twice `stall_after`, and then cuts the end with more broken
//!    links. A report that a member has left is believed at once, as is one of bad data by the arbiter.
//! 3. A coordinator that has cut anyone *flushes*: it asks every survivor to cut the same members,
//!    and to hand over what it has from them.
//! 4. A survivor answers. But it cuts a coordinator that was itself the silent one, and waits for as
//!    long as it still hears an older member that the coordinator would replace.
//! 5. When all have answered, the coordinator drops the members that it has cut. If it cuts another
//!    first, it flushes again. If it is lost itself, the next in line starts at rule 3.
//!
//! [`Departures`] sends nothing and reads no clock. It is told what has happened, and returns
//! [`Decision`]s. Peer ids count up, so the lowest id is the longest-standing member.

#[cfg(test)]
mod explore;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use crate::codec::Malformed;
use crate::values::{Departure, Limit, PeerId};

/// Members that are on their way out, each with the reason.
pub(super) type LostPeers = BTreeMap<PeerId, Departure>;

/// What this member has seen of the others for itself.
#[derive(Clone, Copy)]
pub(super) struct Evidence<'a> {
    /// Whether a peer is silent now. One that this member has no link to counts as silent.
    pub(super) is_stalled: &'a dyn Fn(PeerId) -> bool,
    /// Whether the first peer has lately been silent and the second has not, so that a broken link
    /// between the two is the fault of the first.
    pub(super) is_to_blame: &'a dyn Fn(PeerId, PeerId) -> bool,
}

/// Something for the caller to carry out, in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Decision {
    /// End the link to a member for good.
    Cut { peer: PeerId, reason: Departure },
    /// Tell the coordinator that the link to `peer` is cut.
    Report { to: PeerId, peer: PeerId, reason: Departure },
    /// Send this flush to every survivor.
    Flush(Flush),
    /// Answer a coordinator's flush, with all that this member has from the peers that it names.
    Answer { to: PeerId, flush: Flush },
    /// Decree that these members have left. Every survivor has cut them.
    Drop(LostPeers),
}

/// A coordinator's call to cut some members.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Flush {
    /// Counts that coordinator's flushes, so that a late answer is not taken for a current one.
    pub(super) round: u32,
    pub(super) cut: LostPeers,
}

/// A link between two other members, of which one has said that it is broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct BrokenLink {
    reporter: PeerId,
    lost: PeerId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Report {
    reason: Departure,
    received: Duration,
}

/// A cut that a coordinator knows of, and so need not be told again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct KnownCut {
    coordinator: PeerId,
    peer: PeerId,
}

/// The flush that this member runs as the coordinator.
#[derive(Clone, Debug, PartialEq, Eq)]
struct OwnFlush {
    cut: LostPeers,
    survivors: BTreeSet<PeerId>,
    /// The survivors that have not answered yet.
    waiting: BTreeSet<PeerId>,
}

/// What a survivor does with a flush.
enum Response {
    Answer,
    /// Keep it until the older members that it would replace have gone silent here too.
    Wait,
    CutCoordinator,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Departures {
    me: PeerId,
    members: BTreeSet<PeerId>,
    /// The id that the next joiner gets.
    next_peer: PeerId,
    /// How long the arbiter waits for either end of a broken link to go silent.
    patience: Duration,
    /// The peers that are cut, and have not been dropped yet.
    cut: LostPeers,
    known_cuts: BTreeSet<KnownCut>,
    reports: BTreeMap<BrokenLink, Report>,
    /// The latest flush of each would-be coordinator that has not been answered.
    unanswered: BTreeMap<PeerId, Flush>,
    /// The number of this member's latest flush.
    round: u32,
    own_flush: Option<OwnFlush>,
}

/// What happens.
impl Departures {
    pub(super) fn new(
        me: PeerId,
        members: BTreeSet<PeerId>,
        next_peer: PeerId,
        patience: Duration,
    ) -> Self {
        Self {
            me,
            members,
            next_peer,
            patience,
            cut: LostPeers::new(),
            known_cuts: BTreeSet::new(),
            reports: BTreeMap::new(),
            unanswered: BTreeMap::new(),
            round: 0,
            own_flush: None,
        }
    }

    /// A join has been decreed. If a flush overtook the decree and named the joiner, this returns
    /// the reason for which its link must end at once.
    pub(super) fn joined(&mut self, peer: PeerId) -> Option<Departure> {
        self.members.insert(peer);
        self.next_peer = PeerId(peer.0.saturating_add(1));
        self.cut.get(&peer).copied()
    }

    /// A member's departure has been decreed, here or by the coordinator.
    pub(super) fn left(&mut self, peer: PeerId) {
        self.members.remove(&peer);
        self.cut.remove(&peer);
        self.known_cuts.retain(|cut| cut.peer != peer);
    }

    /// This member's own link to `peer` is over, or must be ended. Returns whether that is news.
    pub(super) fn lose(&mut self, peer: PeerId, reason: Departure) -> bool {
        let is_news = peer != self.me && self.is_present(peer);
        if is_news {
            self.cut.insert(peer, reason);
        }
        is_news
    }

    /// `reporter` says that it has cut `lost`.
    pub(super) fn hear_report(
        &mut self,
        reporter: PeerId,
        lost: PeerId,
        reason: Departure,
        now: Duration,
    ) {
        if lost != self.me && lost != reporter && self.members.contains(&lost) {
            let report = Report { reason, received: now };
            self.reports.entry(BrokenLink { reporter, lost }).or_insert(report);
        }
    }

    /// A flush has arrived. It is malformed if no coordinator could have sent it to this member.
    pub(super) fn hear_flush(&mut self, from: PeerId, flush: Flush) -> Result<(), Malformed> {
        let names_an_end = flush.cut.contains_key(&self.me) || flush.cut.contains_key(&from);
        if from > self.me || names_an_end || flush.cut.len() > Limit::Peers.max() {
            return Err(Malformed);
        }
        self.unanswered.insert(from, flush);
        Ok(())
    }

    /// A survivor has answered a flush. Returns the peers that the flush named, or `None` if it has
    /// been superseded. An answer that was not awaited is malformed.
    pub(super) fn hear_answer(
        &mut self,
        from: PeerId,
        round: u32,
    ) -> Result<Option<&LostPeers>, Malformed> {
        let Some(flush) = &mut self.own_flush else { return Ok(None) };
        if round != self.round {
            return Ok(None);
        }
        if flush.waiting.remove(&from) { Ok(Some(&flush.cut)) } else { Err(Malformed) }
    }
}

/// What follows from it.
impl Departures {
    /// Applies the rules to all that has been heard.
    pub(super) fn decide(&mut self, evidence: Evidence<'_>, now: Duration) -> Vec<Decision> {
        let mut decisions = Vec::new();
        if !self.is_under_way() {
            return decisions;
        }
        self.judge_reports(evidence, &mut decisions);
        self.break_tie(evidence, now, &mut decisions);
        self.answer_flushes(evidence, &mut decisions);
        if self.coordinator() == self.me {
            self.coordinate(&mut decisions);
        } else {
            self.report_cuts(&mut decisions);
        }
        decisions
    }

    fn cut(&mut self, peer: PeerId, reason: Departure, decisions: &mut Vec<Decision>) {
        if self.lose(peer, reason) {
            decisions.push(Decision::Cut { peer, reason });
        }
    }

    /// Rule 1.
    fn report_cuts(&mut self, decisions: &mut Vec<Decision>) {
        let coordinator = self.coordinator();
        for (&peer, &reason) in &self.cut {
            if self.known_cuts.insert(KnownCut { coordinator, peer }) {
                decisions.push(Decision::Report { to: coordinator, peer, reason });
            }
        }
    }

    /// Rule 2, where there is evidence. A report is kept for as long as both its ends are present.
    fn judge_reports(&mut self, evidence: Evidence<'_>, decisions: &mut Vec<Decision>) {
        let mut reports = std::mem::take(&mut self.reports);
        for (&link, report) in &reports {
            if self.is_in_dispute(link)
                && let Some(culprit) = self.culprit(link, report.reason, evidence)
            {
                self.cut(culprit, report.reason, decisions);
            }
        }
        reports.retain(|&link, _| self.is_in_dispute(link));
        self.reports = reports;
    }

    fn is_in_dispute(&self, link: BrokenLink) -> bool {
        self.is_present(link.reporter) && self.is_present(link.lost)
    }

    /// The end of a broken link that must go, if that is clear.
    fn culprit(
        &self,
        link: BrokenLink,
        reason: Departure,
        evidence: Evidence<'_>,
    ) -> Option<PeerId> {
        let BrokenLink { reporter, lost } = link;
        let was_silent = (evidence.is_stalled)(lost) || (evidence.is_to_blame)(lost, reporter);
        match reason {
            // To a member that was cut off itself, it is the others that seem to time out.
            Departure::TimedOut if (evidence.is_to_blame)(reporter, lost) => Some(reporter),
            Departure::Left => Some(lost),
            Departure::Malformed | Departure::OverLimit(_) if self.is_arbiter() => Some(lost),
            _ if was_silent => Some(lost),
            _ => None,
        }
    }

    /// Rule 2, where both ends seem well. Of two with as many broken links, the newer member goes.
    fn break_tie(&mut self, evidence: Evidence<'_>, now: Duration, decisions: &mut Vec<Decision>) {
        let is_overdue = |(link, report): (&BrokenLink, &Report)| {
            now > report.received.saturating_add(self.patience)
                && !(evidence.is_stalled)(link.reporter)
        };
        let overdue = self.reports.iter().filter(|&report| is_overdue(report));
        let ends: BTreeSet<_> = overdue.flat_map(|(link, _)| [link.reporter, link.lost]).collect();
        if !self.is_arbiter() || ends.is_empty() {
            return;
        }
        let mut unreachable_from = BTreeMap::<PeerId, BTreeSet<PeerId>>::new();
        for link in self.reports.keys() {
            unreachable_from.entry(link.reporter).or_default().insert(link.lost);
            unreachable_from.entry(link.lost).or_default().insert(link.reporter);
        }
        unreachable_from.retain(|peer, _| ends.contains(peer));
        let worst = unreachable_from.iter().max_by_key(|&(&peer, others)| (others.len(), peer));
        if let Some((&peer, _)) = worst {
            self.cut(peer, Departure::TimedOut, decisions);
        }
    }

    /// Rule 4.
    fn answer_flushes(&mut self, evidence: Evidence<'_>, decisions: &mut Vec<Decision>) {
        for (from, flush) in std::mem::take(&mut self.unanswered) {
            if !self.is_present(from) {
                continue;
            }
            match self.response(from, &flush, evidence) {
                Response::Answer => self.answer(from, flush, decisions),
                Response::Wait => {
                    self.unanswered.insert(from, flush);
                }
                Response::CutCoordinator => self.cut(from, Departure::TimedOut, decisions),
            }
        }
    }

    fn response(&self, coordinator: PeerId, flush: &Flush, evidence: Evidence<'_>) -> Response {
        let was_cut_off_itself = flush.cut.iter().any(|(&peer, &reason)| {
            reason == Departure::TimedOut && (evidence.is_to_blame)(coordinator, peer)
        });
        let may_be_replaced = |elder: PeerId| {
            (evidence.is_stalled)(elder)
                || (evidence.is_to_blame)(elder, coordinator)
                || flush.cut.get(&elder) == Some(&Departure::Left)
        };
        if was_cut_off_itself {
            Response::CutCoordinator
        } else if self.elders_of(coordinator).all(may_be_replaced) {
            Response::Answer
        } else {
            Response::Wait
        }
    }

    fn answer(&mut self, coordinator: PeerId, flush: Flush, decisions: &mut Vec<Decision>) {
        for (&peer, &reason) in &flush.cut {
            self.cut(peer, reason, decisions);
            // The peer's join may be among the decrees that this member has missed.
            if peer >= self.next_peer && self.cut.len() < 2 * Limit::Peers.max() {
                self.cut.insert(peer, reason);
            }
            self.known_cuts.insert(KnownCut { coordinator, peer });
        }
        // The coordinator leaves out an elder whose departure it has seen decreed already.
        for elder in Vec::from_iter(self.elders_of(coordinator)) {
            self.cut(elder, Departure::TimedOut, decisions);
        }
        decisions.push(Decision::Answer { to: coordinator, flush });
    }

    /// Rules 3 and 5.
    fn coordinate(&mut self, decisions: &mut Vec<Decision>) {
        self.cut.retain(|peer, _| self.members.contains(peer));
        if self.cut.is_empty() {
            self.own_flush = None;
            return;
        }
        let survivors = BTreeSet::from_iter(self.survivors());
        let is_current = |flush: &OwnFlush| flush.cut == self.cut && flush.survivors == survivors;
        if !self.own_flush.as_ref().is_some_and(is_current) {
            self.round = self.round.wrapping_add(1);
            let cut = self.cut.clone();
            decisions.push(Decision::Flush(Flush { round: self.round, cut: cut.clone() }));
            self.own_flush = Some(OwnFlush { cut, waiting: survivors.clone(), survivors });
        }
        if let Some(flush) = self.own_flush.take_if(|flush| flush.waiting.is_empty()) {
            decisions.push(Decision::Drop(flush.cut));
        }
    }
}

/// How things stand.
impl Departures {
    /// The longest-standing member that has not been cut. Only its decrees count.
    pub(super) fn coordinator(&self) -> PeerId {
        self.members.iter().copied().find(|&peer| !self.is_cut(peer)).unwrap_or(self.me)
    }

    /// The other members that have not been cut.
    pub(super) fn survivors(&self) -> impl Iterator<Item = PeerId> {
        self.members.iter().copied().filter(|&peer| peer != self.me && !self.is_cut(peer))
    }

    fn elders_of(&self, member: PeerId) -> impl Iterator<Item = PeerId> {
        self.survivors().filter(move |&peer| peer < member)
    }

    fn is_arbiter(&self) -> bool {
        self.members.first() == Some(&self.me)
    }

    pub(super) fn is_cut(&self, peer: PeerId) -> bool {
        self.cut.contains_key(&peer)
    }

    /// Whether a peer is a member that has not been cut.
    pub(super) fn is_present(&self, peer: PeerId) -> bool {
        self.members.contains(&peer) && !self.is_cut(peer)
    }

    /// Whether anyone has been cut, and not dropped yet.
    pub(super) fn has_cuts(&self) -> bool {
        !self.cut.is_empty()
    }

    /// Whether anyone is lost, or said to be.
    pub(super) fn is_under_way(&self) -> bool {
        self.has_cuts() || !self.reports.is_empty() || !self.unanswered.is_empty()
    }

    /// The survivors whose answer this member's flush waits for.
    pub(super) fn awaited(&self) -> impl Iterator<Item = PeerId> {
        self.own_flush.iter().flat_map(|flush| flush.waiting.iter().copied())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_overdue_report_does_not_cut_short_the_wait_for_another() {
        let seconds = Duration::from_secs;
        let members = (0..5).map(PeerId).collect();
        let mut arbiter = Departures::new(PeerId(0), members, PeerId(5), seconds(2));
        arbiter.hear_report(PeerId(1), PeerId(2), Departure::TimedOut, seconds(0));
        arbiter.hear_report(PeerId(3), PeerId(4), Departure::TimedOut, seconds(2));
        let all_seem_well = Evidence { is_stalled: &|_| false, is_to_blame: &|_, _| false };
        let first = arbiter.decide(all_seem_well, seconds(3)).into_iter().next();
        assert_eq!(first, Some(Decision::Cut { peer: PeerId(2), reason: Departure::TimedOut }));
    }
}
