//! Who is dropped from the match, and who leads it: one member's part in agreeing on that.
//!
//! 1. A member that loses a link *cuts* it for good, and reports that to its *coordinator*: the
//!    first in line that it has not cut, which is normally the arbiter.
//! 2. Whoever gets a report cuts the end of that link that it has seen go silent. If it has seen
//!    neither, the arbiter waits for twice `stall_after`, and then cuts the end with more broken
//!    links. A report that a member has left is believed at once, as is one of bad data by the arbiter.
//! 3. A coordinator that has cut anyone *flushes*: it asks every survivor to cut the same members,
//!    and to hand over what it has from them.
//! 4. A survivor answers. But it cuts a coordinator that was itself the silent one, and waits for as
//!    long as it still hears an older member that the coordinator would replace.
//! 5. When all have answered, the coordinator drops the members that it has cut. If it cuts another
//!    first, it flushes again. If it is lost itself, the next in line starts at rule 3.
//! 6. The next in line may *pass over* an arbiter that nobody hears. It raises the *floor* above that
//!    one's rank, and all who hear of it repeat it. A member below the floor counts as the last in
//!    line. Its successor flushes as in rule 3, and needs its answer only if someone is cut, who might
//!    have been the only other to have its last decrees.
//!
//! [`Departures`] sends nothing and reads no clock. It is told what has happened, and returns
//! [`Decision`]s.

#[cfg(test)]
mod explore;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::ledger::Rank;
use crate::codec::Malformed;
use crate::values::{Departure, Limit, PeerId};

/// In a smaller match, nobody can tell whether it is the arbiter that is cut off.
pub(super) const FEWEST_FOR_TAKEOVER: usize = 3;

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
    /// Send a survivor this flush.
    Flush { to: PeerId, flush: Flush },
    /// Answer a coordinator's flush, with all that this member has from the peers that it names.
    Answer { to: PeerId, flush: Flush },
    /// Decree that some members go to the back of the line, in this order, and that others have left.
    Conclude { passed_over: Vec<PeerId>, cut: LostPeers },
}

/// A coordinator's call to cut some members.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Flush {
    /// The rank with which that coordinator leads.
    pub(super) rank: Rank,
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
    asked: BTreeSet<PeerId>,
    /// Those of them that have not answered yet.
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
    members: BTreeMap<PeerId, Rank>,
    /// The members with a lower rank have been passed over, and wait for a new one.
    floor: Rank,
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
        members: BTreeMap<PeerId, Rank>,
        next_peer: PeerId,
        floor: Rank,
        patience: Duration,
    ) -> Self {
        Self {
            me,
            members,
            floor,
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
    pub(super) fn joined(&mut self, peer: PeerId, rank: Rank) -> Option<Departure> {
        self.members.insert(peer, rank);
        self.next_peer = PeerId(peer.0.saturating_add(1));
        self.cut.get(&peer).copied()
    }

    /// A member that was passed over has been given its new rank.
    pub(super) fn moved(&mut self, peer: PeerId, rank: Rank) {
        self.members.insert(peer, rank);
    }

    /// Someone has passed over the members below `floor`. Returns whether that is news.
    pub(super) fn raise_floor(&mut self, floor: Rank) -> bool {
        let is_news = floor > self.floor;
        if is_news {
            self.floor = floor;
            self.own_flush = None;
            self.unanswered.retain(|_, flush| flush.rank >= floor);
        }
        is_news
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
        if lost != self.me && lost != reporter && self.members.contains_key(&lost) {
            let report = Report { reason, received: now };
            self.reports.entry(BrokenLink { reporter, lost }).or_insert(report);
        }
    }

    /// A flush has arrived. It is malformed if no coordinator could have sent it to this member.
    pub(super) fn hear_flush(&mut self, from: PeerId, flush: Flush) -> Result<(), Malformed> {
        let names_an_end = flush.cut.contains_key(&self.me) || flush.cut.contains_key(&from);
        if flush.rank < self.floor {
            return Ok(());
        } else if self.place(from) > self.place(self.me)
            || names_an_end
            || flush.cut.len() > Limit::Peers.max()
        {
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
            Departure::Malformed | Departure::OverLimit(_) if self.is_in_office() => Some(lost),
            _ if was_silent => Some(lost),
            _ => None,
        }
    }

    /// Rule 2, where both ends seem well. Of two with as many broken links, the newer member goes.
    fn break_tie(&mut self, evidence: Evidence<'_>, now: Duration, decisions: &mut Vec<Decision>) {
        let is_overdue = |(link, report): (&BrokenLink, &Report)| {
            // Once both ends have spoken, only the reports of other members can still be on their way.
            let is_mutual =
                self.reports.contains_key(&BrokenLink { reporter: link.lost, lost: link.reporter });
            let patience = if is_mutual { self.patience / 4 } else { self.patience };
            now > report.received.saturating_add(patience) && !(evidence.is_stalled)(link.reporter)
        };
        let overdue = self.reports.iter().filter(|&report| is_overdue(report));
        let ends: BTreeSet<_> = overdue.flat_map(|(link, _)| [link.reporter, link.lost]).collect();
        if !self.is_in_office() || ends.is_empty() {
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

    /// Rules 3, 5 and 6.
    fn coordinate(&mut self, decisions: &mut Vec<Decision>) {
        self.cut.retain(|peer, _| self.members.contains_key(peer));
        let mut passed_over = Vec::from_iter(self.passed_over());
        if self.cut.is_empty() && passed_over.is_empty() {
            self.own_flush = None;
            return;
        }
        let mut asked = BTreeSet::from_iter(self.survivors());
        if let [arbiter] = passed_over[..]
            && self.cut.is_empty()
            && self.members.len() >= FEWEST_FOR_TAKEOVER
        {
            asked.remove(&arbiter);
        }
        let is_current = |flush: &OwnFlush| flush.cut == self.cut && flush.asked == asked;
        if !self.own_flush.as_ref().is_some_and(is_current) {
            self.round = self.round.wrapping_add(1);
            let flush =
                Flush { rank: self.leading_rank(), round: self.round, cut: self.cut.clone() };
            decisions.extend(asked.iter().map(|&to| Decision::Flush { to, flush: flush.clone() }));
            self.own_flush = Some(OwnFlush { cut: flush.cut, waiting: asked.clone(), asked });
        }
        if let Some(flush) = self.own_flush.take_if(|flush| flush.waiting.is_empty()) {
            passed_over.sort_by_key(|&peer| self.place(peer));
            decisions.push(Decision::Conclude { passed_over, cut: flush.cut });
        }
    }
}

/// How things stand.
impl Departures {
    /// Sorts the members into the line of succession.
    fn place(&self, peer: PeerId) -> impl Ord + use<> {
        let rank = self.members.get(&peer).copied();
        (rank < Some(self.floor), rank)
    }

    /// The first in line that has not been cut. Only its decrees count.
    pub(super) fn coordinator(&self) -> PeerId {
        self.survivors().chain([self.me]).min_by_key(|&peer| self.place(peer)).unwrap_or(self.me)
    }

    /// The other members that have not been cut.
    pub(super) fn survivors(&self) -> impl Iterator<Item = PeerId> {
        self.members.keys().copied().filter(|&peer| peer != self.me && !self.is_cut(peer))
    }

    /// The survivors that are ahead of a member in the line.
    pub(super) fn elders_of(&self, member: PeerId) -> impl Iterator<Item = PeerId> {
        self.survivors().filter(move |&peer| self.place(peer) < self.place(member))
    }

    /// The members below the floor, but for those that are cut anyway.
    fn passed_over(&self) -> impl Iterator<Item = PeerId> {
        let below = self.members.iter().filter(|(_, rank)| **rank < self.floor);
        below.map(|(&peer, _)| peer).filter(|&peer| !self.is_cut(peer))
    }

    /// The arbiter, unless it has been passed over.
    pub(super) fn in_office(&self) -> Option<PeerId> {
        let (&first, &rank) = self.members.iter().min_by_key(|&(_, rank)| rank)?;
        (rank >= self.floor).then_some(first)
    }

    pub(super) fn is_in_office(&self) -> bool {
        self.in_office() == Some(self.me)
    }

    pub(super) fn is_succession_due(&self) -> bool {
        self.in_office().is_none()
    }

    pub(super) fn floor(&self) -> Rank {
        self.floor
    }

    /// The rank on this member's decrees and flushes. One that has been passed over may still have to
    /// lead, when all others are cut, and then shows that it knows the floor.
    pub(super) fn leading_rank(&self) -> Rank {
        self.members.get(&self.me).map_or(self.floor, |&rank| rank.max(self.floor))
    }

    /// Whether this member is next in line, and nothing else is being settled.
    pub(super) fn may_take_over(&self) -> bool {
        self.members.len() >= FEWEST_FOR_TAKEOVER
            && !self.is_under_way()
            && self.elders_of(self.me).count() == 1
    }

    pub(super) fn is_cut(&self, peer: PeerId) -> bool {
        self.cut.contains_key(&peer)
    }

    /// Whether a peer is a member that has not been cut.
    pub(super) fn is_present(&self, peer: PeerId) -> bool {
        self.members.contains_key(&peer) && !self.is_cut(peer)
    }

    /// Whether anyone has been cut, and not dropped yet.
    pub(super) fn has_cuts(&self) -> bool {
        !self.cut.is_empty()
    }

    /// Whether anyone is passed over, lost, or said to be lost.
    pub(super) fn is_under_way(&self) -> bool {
        self.has_cuts()
            || !self.reports.is_empty()
            || !self.unanswered.is_empty()
            || self.is_succession_due()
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
        let members = (0..5).map(|peer| (PeerId(peer), Rank(peer))).collect();
        let mut arbiter = Departures::new(PeerId(0), members, PeerId(5), Rank(0), seconds(2));
        arbiter.hear_report(PeerId(1), PeerId(2), Departure::TimedOut, seconds(0));
        arbiter.hear_report(PeerId(3), PeerId(4), Departure::TimedOut, seconds(2));
        let all_seem_well = Evidence { is_stalled: &|_| false, is_to_blame: &|_, _| false };
        let first = arbiter.decide(all_seem_well, seconds(3)).into_iter().next();
        assert_eq!(first, Some(Decision::Cut { peer: PeerId(2), reason: Departure::TimedOut }));
    }
}
