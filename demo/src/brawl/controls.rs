//! What a player or a bot asks of a fighter in one tick, and the buttons that a player asks with.

use glam::Vec2;
use jostle::Side;

use super::weapons::WeaponKind;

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
    pub grab: bool,
    pub parry: bool,
    /// With none, the fighter aims ahead, with a little help.
    pub aim: Option<Vec2>,
    pub switch: Option<Switch>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    Next,
    To(WeaponKind),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Button {
    Run(Side),
    Jump,
    Crouch,
    Dash,
    Attack,
    Grab,
    Parry,
    Switch(Switch),
}

/// One player's buttons. A press is kept until a tick reads it, so the quickest tap counts.
#[derive(Debug, Default)]
pub struct Gamepad {
    /// In the order of pressing.
    held: Vec<Button>,
    pressed: Vec<Button>,
}

impl Gamepad {
    pub fn set(&mut self, button: Button, down: bool) {
        self.held.retain(|&held| held != button);
        if down {
            self.held.push(button);
            self.pressed.push(button);
        }
    }

    pub fn read(&mut self) -> Controls {
        let pressed = std::mem::take(&mut self.pressed);
        let active = || self.held.iter().chain(&pressed).copied();
        let is_active = |button| active().any(|active| active == button);
        let run = |button| if let Button::Run(side) = button { Some(side) } else { None };
        let switch =
            |&button| if let Button::Switch(switch) = button { Some(switch) } else { None };
        Controls {
            // Of left and right together, the later press wins.
            run: active().rev().find_map(run),
            crouch: is_active(Button::Crouch),
            jump: pressed.contains(&Button::Jump),
            hold_jump: is_active(Button::Jump),
            dash: pressed.contains(&Button::Dash),
            attack: is_active(Button::Attack),
            grab: pressed.contains(&Button::Grab),
            parry: pressed.contains(&Button::Parry),
            aim: None,
            switch: pressed.iter().rev().find_map(switch),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tap_between_two_ticks_counts_once() {
        let mut pad = Gamepad::default();
        pad.set(Button::Attack, true);
        pad.set(Button::Attack, false);
        assert_eq!([pad.read().attack, pad.read().attack], [true, false]);
    }

    #[test]
    fn the_later_direction_wins_until_it_is_let_go() {
        let mut pad = Gamepad::default();
        pad.set(Button::Run(Side::Left), true);
        pad.set(Button::Run(Side::Right), true);
        assert_eq!([pad.read().run, pad.read().run], [Some(Side::Right); 2]);
        pad.set(Button::Run(Side::Right), false);
        assert_eq!(pad.read().run, Some(Side::Left));
    }
}
