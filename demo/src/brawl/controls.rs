//! What a player or a bot asks of a fighter in one tick.

use glam::Vec2;
use jostle::Side;

use super::arms::Arm;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Controls {
    pub run: Option<Side>,
    /// With `jump`, it drops through a ledge.
    pub crouch: bool,
    /// True in the tick of the press only.
    pub jump: bool,
    /// Letting go early makes a jump lower.
    pub hold_jump: bool,
    pub dash: bool,
    pub attack: bool,
    /// With none, the fighter aims ahead, with a little help.
    pub aim: Option<Vec2>,
    pub switch: Option<Switch>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    Next,
    To(Arm),
}
