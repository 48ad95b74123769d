//! What a session tells the game.
//!
//! Recordings store events by their variant's index, so a new variant goes at the end.

use serde::{Deserialize, Serialize};

use crate::clock::Tick;
use crate::combat::report::{Denial, Fired, Hit, Impact, Rewind};
use crate::config::Setting;
use crate::contact::pair::Suspension;
use crate::game::{Game, Start};
use crate::identity::{JoinRequest, PlayerId};
use crate::object::handover::Handover;
use crate::transport::address::Address;
use crate::values::{Departure, ObjectId, Part, PeerId, Prize, Refusal, ShotId, Side, WeaponId};

/// Something that has happened; see [`Session::frame`](crate::Session::frame).
///
/// Later releases may add variants and fields, so match with `..` and a `_` arm.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound = "")]
#[non_exhaustive]
pub enum Event<G: Game> {
    /// A tick has begun: move this peer's objects, and fire. Only
    /// [`Session::frame`](crate::Session::frame) gives this, and only while the peer is in the match.
    Tick,
    /// This peer is in the match. It is the first event, for the host too: spawn the player now.
    /// The peers, objects and projectiles that were there before follow as events. It comes again
    /// after [`Event::Reconnecting`].
    #[non_exhaustive]
    Joined {
        /// This peer's id.
        me: PeerId,
        /// The id that the same player had before, if it has come back with its
        /// [key](crate::Config::player_key).
        was: Option<PeerId>,
    },
    /// This peer was cut off, and has found the match that went on without it. What has happened
    /// on its own side since does not count. Once the match has arrived, every object and peer that
    /// the game knows gets its [`Event::Despawned`] or [`Event::PeerLeft`], and [`Event::Joined`]
    /// follows with a new id.
    Reconnecting,
    /// This peer could not join or come back, and the session is closed.
    #[non_exhaustive]
    JoinFailed {
        /// Why not.
        reason: Refusal,
        /// With [`Refusal::Weapons`], the first weapon that differs, if it could be told.
        weapon: Option<WeaponId>,
        /// With [`Refusal::Build`], the first 128 bytes of the host's build, without control characters.
        host_build: Option<String>,
        /// The reason that the arbiter's game gave for declining, without control characters. With
        /// [`Refusal::CannotSend`], the transport's error.
        note: Option<String>,
    },
    /// This peer is out of the match, and the session is closed.
    #[non_exhaustive]
    Closed {
        /// Why.
        reason: Departure,
        /// The reason that the arbiter's game gave for a kick, without control characters.
        note: Option<String>,
    },
    /// This peer turned a joiner away.
    #[non_exhaustive]
    PeerRefused {
        /// Where it called from.
        address: Address,
        /// Why.
        reason: Refusal,
        /// With [`Refusal::Weapons`], the first weapon that differs, if it could be told.
        weapon: Option<WeaponId>,
    },
    /// Another peer is in the match. Messages can be sent to it at once.
    #[non_exhaustive]
    PeerJoined {
        /// The peer.
        peer: PeerId,
        /// The id that the same player had before, if it has come back with its
        /// [key](crate::Config::player_key).
        was: Option<PeerId>,
    },
    /// Another peer is out of the match. All survivors get this, after the same hits and grants. Its
    /// [`player_id`](crate::Session::player_id) and join data can still be read.
    #[non_exhaustive]
    PeerLeft {
        /// The peer.
        peer: PeerId,
        /// Why.
        reason: Departure,
        /// The reason that the arbiter's game gave for a kick, without control characters.
        note: Option<String>,
    },
    /// A peer has gone quiet, or this peer's messages no longer reach it. Its bodies stop blocking
    /// until it resumes or leaves.
    #[non_exhaustive]
    Stalled {
        /// The peer.
        peer: PeerId,
    },
    /// A stalled peer is back, and nothing has been lost.
    #[non_exhaustive]
    Resumed {
        /// The peer.
        peer: PeerId,
    },
    /// The peers that remain go on as a match of their own. A crash and a partition look the same
    /// from here, so those that were lost may be playing on too. The session looks for them while
    /// their seats are held, and the smaller side then gets [`Event::Reconnecting`].
    #[non_exhaustive]
    Split {
        /// The peers that timed out. Each has had its [`Event::PeerLeft`].
        lost: Vec<PeerId>,
    },
    /// The arbiter has left or has fallen silent, and the next peer in line has taken over. One that
    /// was silent is still a member, and gets this too when it is back.
    #[non_exhaustive]
    ArbiterChanged {
        /// The new arbiter.
        arbiter: PeerId,
    },
    /// A peer, possibly this one, has become ready or is no longer.
    #[non_exhaustive]
    Ready {
        /// The peer.
        peer: PeerId,
        /// Whether it is ready.
        ready: bool,
    },
    /// Everyone was ready, and the countdown has begun. All are unready again, for a rematch. It
    /// replaces any countdown that is still running. A joiner gets this for the latest start, however old.
    Starting(Start),
    /// Fewer than [`min_peers`](crate::Config::min_peers) players are left, so the countdown has
    /// stopped, and no `Started` follows.
    StartCancelled,
    /// The start's tick has come, and the shots from before it are gone. A joiner gets this for the
    /// latest start too.
    Started(Start),
    /// Another peer has sent or broadcast a message.
    #[non_exhaustive]
    Message {
        /// Its sender.
        from: PeerId,
        /// The message.
        message: G::Message,
    },
    /// A peer, possibly this one, has called [`Session::announce`](crate::Session::announce). The
    /// match state counts it already.
    #[non_exhaustive]
    Announced {
        /// Its sender.
        from: PeerId,
        /// The message.
        message: G::Message,
    },
    /// The arbiter has replaced the match state with a [save](crate::Session::load_match).
    MatchLoaded,
    /// An object has appeared, possibly one of this peer's. For another peer's it comes when the
    /// picture reaches the object's first tick, or before any other event that names the object.
    #[non_exhaustive]
    Spawned {
        /// The object.
        object: ObjectId,
        /// Its owner.
        owner: PeerId,
    },
    /// An object is gone, and its last tick has been drawn. In this frame
    /// [`Session::object`](crate::Session::object) still gives its last state.
    #[non_exhaustive]
    Despawned {
        /// The object.
        object: ObjectId,
    },
    /// One [standable](crate::Body::standable) body has landed on another. Every peer gets this
    /// once, when the lower body's owner has agreed. That owner also gets [`Event::Stomped`].
    /// If lag lets each of two bodies land on the other, only the first landing counts.
    #[non_exhaustive]
    Landed {
        /// The body that landed.
        upper: ObjectId,
        /// The peer that owned it then.
        by: PeerId,
        /// The body that it landed on.
        lower: ObjectId,
        /// How many times that body had respawned; see [`Hit::life`].
        life: u32,
    },
    /// A body has landed on one of this peer's, in its present life: apply a stomp's damage. It
    /// follows the [`Event::Landed`], unless the body has respawned or is not hittable.
    #[non_exhaustive]
    Stomped {
        /// The body that landed.
        upper: ObjectId,
        /// Its player.
        by: PlayerId,
        /// This peer's body.
        lower: ObjectId,
        /// How many times that body has respawned.
        life: u32,
    },
    /// One of this peer's bodies names a [platform](crate::Motion::with_platform) that in turn rides
    /// it, directly or through others: let go of that platform. Such a ring would carry itself away,
    /// so from the next tick on the body stays where it is for as long as it names the platform.
    #[non_exhaustive]
    Dislodged {
        /// This peer's body.
        object: ObjectId,
        /// Its platform or its holder.
        platform: ObjectId,
    },
    /// An object has been handed over or adopted. Its new owner simulates it from now on.
    #[non_exhaustive]
    OwnerChanged {
        /// The object.
        object: ObjectId,
        /// Its new owner.
        owner: PeerId,
        /// What that owner starts from.
        handover: Handover<G>,
    },
    /// A peer asks for one of this peer's objects. Agree with [`Session::give`](crate::Session::give).
    #[non_exhaustive]
    Requested {
        /// The object.
        object: ObjectId,
        /// Who asks.
        by: PeerId,
    },
    /// A prize has been won. Every peer gets this.
    #[non_exhaustive]
    Granted {
        /// The prize.
        prize: Prize,
        /// Its one winner.
        winner: PeerId,
    },
    /// This peer's claim has lost.
    #[non_exhaustive]
    ClaimDenied {
        /// The prize.
        prize: Prize,
    },
    /// One of this peer's bodies has touched another.
    #[non_exhaustive]
    Contact {
        /// This peer's body.
        own: ObjectId,
        /// The other body.
        other: ObjectId,
        /// The side of the other that this peer's body keeps to.
        side: Side,
    },
    /// A contact has stopped colliding until the bodies separate.
    #[non_exhaustive]
    Suspended {
        /// This peer's body.
        own: ObjectId,
        /// The other body.
        other: ObjectId,
        /// Why.
        cause: Suspension,
    },
    /// A contact has ended.
    #[non_exhaustive]
    Separated {
        /// This peer's body.
        own: ObjectId,
        /// The other body.
        other: ObjectId,
    },
    /// A shot has been fired, by this peer or another.
    Fired(Fired<G::Shot>),
    /// A shot's flight has ended. A later one for the same shot corrects the first. A shot that
    /// [redirects](crate::Weapon::redirects) may even come back after it, reflected or steered.
    Impact(Impact),
    /// This peer's shot has hit on this screen: show a spark. A [`Event::Hit`] or a
    /// [`Event::HitDenied`] for the same shot and target follows. A target that judges for itself
    /// often answers before the shot gets there on this screen, and then there is no prediction.
    #[non_exhaustive]
    HitPredicted {
        /// The shot.
        shot: ShotId,
        /// The object that fired it.
        shooter: ObjectId,
        /// Its weapon.
        weapon: WeaponId,
        /// The body that it met.
        target: ObjectId,
        /// The hitbox that it met.
        part: Part,
        /// Where.
        point: [f32; 2],
        /// The [`Hit::direction`] that the hit will have. A target that judges for itself may meet a
        /// curved flight at another point, and so find another.
        direction: [f32; 2],
        /// The game's data from the shot.
        data: G::Shot,
    },
    /// One of this peer's bodies has been hit. In the frame after the game has read this it
    /// is confirmed to everyone, unless the game calls [`Session::refuse`](crate::Session::refuse)
    /// or [`Session::hold_hit`](crate::Session::hold_hit) first.
    #[non_exhaustive]
    HitProposed {
        /// The hit.
        hit: Hit<G::Shot>,
        /// How far the body was rewound for it.
        rewind: Rewind,
    },
    /// A confirmed hit on anybody: show blood or a damage number. Every peer gets it exactly once.
    Hit(Hit<G::Shot>),
    /// One of this peer's bodies has been hit, in its present life: apply damage and knockback.
    ///
    /// If the game answers with `respawn`, `despawn` or `set_hittable(false)`, the hits that came with
    /// this one are denied. So a shotgun blast ends one life, however many of its pellets hit.
    #[non_exhaustive]
    Hurt {
        /// The hit, which every peer gets as [`Event::Hit`].
        hit: Hit<G::Shot>,
        /// The player who fired.
        by: PlayerId,
    },
    /// A hit that this peer predicted does not count.
    #[non_exhaustive]
    HitDenied {
        /// The shot.
        shot: ShotId,
        /// The body that it seemed to hit.
        target: ObjectId,
        /// Why not.
        reason: Denial,
    },
    /// The target's game has refused a direct hit, as for a parry or a shield. Every peer gets this.
    #[non_exhaustive]
    HitRefused {
        /// The shot.
        shot: ShotId,
        /// The body that it met.
        target: ObjectId,
    },
    /// Two swings have met, and neither hits the other's shooter. Every peer gets it exactly once.
    #[non_exhaustive]
    Clash {
        /// The swings, the earlier first.
        shots: [ShotId; 2],
        /// Their shooters, in the same order.
        shooters: [ObjectId; 2],
        /// Where they met.
        point: [f32; 2],
    },
    /// A body has caught or reflected a shot. Every peer gets it exactly once, for one body.
    #[non_exhaustive]
    ShotTaken {
        /// The shot, which is gone.
        shot: ShotId,
        /// The body that took it.
        by: ObjectId,
        /// The shot that flies on in its place, if it was reflected.
        reflected: Option<ShotId>,
    },
    /// With [`Config::screen_joiners`](crate::Config::screen_joiners), a joiner that could have a
    /// place waits for [`accept_joiner`](crate::Session::accept_joiner) or
    /// [`decline_joiner`](crate::Session::decline_joiner).
    #[non_exhaustive]
    JoinRequested {
        /// What to answer.
        request: JoinRequest,
        /// Its join data, which may be any bytes.
        data: Vec<u8>,
        /// Who it has proved to be.
        player: PlayerId,
        /// Whether it only wants to watch.
        spectator: bool,
        /// Where it calls from.
        address: Address,
    },
    /// The match is being paused. A joiner gets this too, if it is.
    #[non_exhaustive]
    Paused {
        /// The peer that asked, or for a joiner the arbiter.
        by: PeerId,
        /// The last tick before the pause, which is usually a few ticks away still.
        tick: Tick,
    },
    /// Play is about to go on.
    #[non_exhaustive]
    Unpaused {
        /// The peer that asked.
        by: PeerId,
    },
    /// The arbiter, possibly this peer, has changed a setting of the match.
    #[non_exhaustive]
    SettingChanged {
        /// The peer.
        by: PeerId,
        /// The setting, as it is now.
        setting: Setting,
    },
    /// An object that this peer [asked for](crate::Session::request) was gone before any owner's
    /// game had heard of the request.
    #[non_exhaustive]
    RequestRefused {
        /// The object.
        object: ObjectId,
    },
    /// The [recording](crate::Session::record) has ended, as when the disk is full. The match goes
    /// on, and what was written before plays.
    #[non_exhaustive]
    RecordingFailed {
        /// What the writer said.
        cause: String,
    },
}
