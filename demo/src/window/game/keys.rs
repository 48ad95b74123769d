//! What each key does, and the state of each player's buttons.

use ggez::input::keyboard::KeyCode;
use jostle::Side;

use crate::brawl::arms::Arm;
use crate::brawl::controls::{Controls, Switch};
use crate::brawl::thing::Seat;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Button {
    Run(Side),
    Jump,
    Crouch,
    Dash,
    Attack,
    Switch(Switch),
}

/// A change to the match or to this peer's session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Ready,
    LessLag,
    MoreLag,
    Jitter,
    Loss,
    Rule,
    LagCompensation,
    View,
    StandIns,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Button(Seat, Button),
    Order(Order),
    NetworkOverlay,
    CombatOverlay,
}

pub fn action(key: KeyCode) -> Option<Action> {
    let first = |button| Action::Button(Seat::First, button);
    let second = |button| Action::Button(Seat::Second, button);
    let arm = |arm| first(Button::Switch(Switch::To(arm)));
    Some(match key {
        KeyCode::KeyA => first(Button::Run(Side::Left)),
        KeyCode::KeyD => first(Button::Run(Side::Right)),
        KeyCode::KeyW | KeyCode::Space => first(Button::Jump),
        KeyCode::KeyS => first(Button::Crouch),
        KeyCode::ShiftLeft => first(Button::Dash),
        KeyCode::KeyF => first(Button::Attack),
        KeyCode::KeyG => first(Button::Switch(Switch::Next)),
        KeyCode::Digit1 => arm(Arm::Punch),
        KeyCode::Digit2 => arm(Arm::Laser),
        KeyCode::Digit3 => arm(Arm::Rocket),
        KeyCode::Digit4 => arm(Arm::Grenade),
        KeyCode::Digit5 => arm(Arm::Arrow),
        KeyCode::ArrowLeft => second(Button::Run(Side::Left)),
        KeyCode::ArrowRight => second(Button::Run(Side::Right)),
        KeyCode::ArrowUp => second(Button::Jump),
        KeyCode::ArrowDown => second(Button::Crouch),
        KeyCode::KeyJ | KeyCode::ShiftRight => second(Button::Dash),
        KeyCode::KeyK => second(Button::Attack),
        KeyCode::KeyL => second(Button::Switch(Switch::Next)),
        KeyCode::Enter | KeyCode::NumpadEnter => Action::Order(Order::Ready),
        KeyCode::Minus | KeyCode::NumpadSubtract => Action::Order(Order::LessLag),
        KeyCode::Equal | KeyCode::NumpadAdd => Action::Order(Order::MoreLag),
        KeyCode::Digit0 => Action::Order(Order::Jitter),
        KeyCode::Digit9 => Action::Order(Order::Loss),
        KeyCode::Digit6 => Action::Order(Order::Rule),
        KeyCode::Digit7 => Action::Order(Order::LagCompensation),
        KeyCode::Digit8 => Action::Order(Order::View),
        KeyCode::KeyB => Action::Order(Order::StandIns),
        KeyCode::Tab => Action::NetworkOverlay,
        KeyCode::KeyH => Action::CombatOverlay,
        _ => return None,
    })
}

/// One player's buttons. A press is kept until a tick takes it, so the quickest tap counts.
#[derive(Debug, Default)]
pub struct Pad {
    /// In the order of pressing.
    held: Vec<Button>,
    pressed: Vec<Button>,
}

impl Pad {
    pub fn set(&mut self, button: Button, down: bool) {
        self.held.retain(|&held| held != button);
        if down {
            self.held.push(button);
            self.pressed.push(button);
        }
    }

    pub fn take(&mut self) -> Controls {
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
        let mut pad = Pad::default();
        pad.set(Button::Attack, true);
        pad.set(Button::Attack, false);
        assert_eq!([pad.take().attack, pad.take().attack], [true, false]);
    }

    #[test]
    fn the_later_direction_wins_until_it_is_let_go() {
        let mut pad = Pad::default();
        pad.set(Button::Run(Side::Left), true);
        pad.set(Button::Run(Side::Right), true);
        assert_eq!([pad.take().run, pad.take().run], [Some(Side::Right); 2]);
        pad.set(Button::Run(Side::Right), false);
        assert_eq!(pad.take().run, Some(Side::Left));
    }
}
