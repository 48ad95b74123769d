//! What each key does.

use ggez::input::keyboard::KeyCode;
use jostle::Side;

use crate::brawl::controls::{Button, Switch};
use crate::brawl::state::LocalPlayer;
use crate::brawl::weapons::WeaponKind;

/// A change to the match or to this peer's session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Ready,
    Pause,
    LessLag,
    MoreLag,
    Jitter,
    Loss,
    Line,
    Rule,
    LagCompensation,
    View,
    Anticipation,
    Reactions,
    Bots,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Button(LocalPlayer, Button),
    Command(Command),
    NetworkOverlay,
    CombatOverlay,
    Help,
}

pub fn action(key: KeyCode) -> Option<Action> {
    let first = |button| Action::Button(LocalPlayer::First, button);
    let second = |button| Action::Button(LocalPlayer::Second, button);
    let weapon = |weapon| first(Button::Switch(Switch::To(weapon)));
    Some(match key {
        KeyCode::KeyA => first(Button::Run(Side::Left)),
        KeyCode::KeyD => first(Button::Run(Side::Right)),
        KeyCode::KeyW | KeyCode::Space => first(Button::Jump),
        KeyCode::KeyS => first(Button::Crouch),
        KeyCode::ShiftLeft => first(Button::Dash),
        KeyCode::KeyF => first(Button::Attack),
        KeyCode::KeyE => first(Button::Grab),
        KeyCode::KeyQ => first(Button::Parry),
        KeyCode::KeyG => first(Button::Switch(Switch::Next)),
        KeyCode::Digit1 => weapon(WeaponKind::Punch),
        KeyCode::Digit2 => weapon(WeaponKind::Laser),
        KeyCode::Digit3 => weapon(WeaponKind::Rocket),
        KeyCode::Digit4 => weapon(WeaponKind::Grenade),
        KeyCode::Digit5 => weapon(WeaponKind::Arrow),
        KeyCode::ArrowLeft => second(Button::Run(Side::Left)),
        KeyCode::ArrowRight => second(Button::Run(Side::Right)),
        KeyCode::ArrowUp => second(Button::Jump),
        KeyCode::ArrowDown => second(Button::Crouch),
        KeyCode::KeyJ | KeyCode::ShiftRight => second(Button::Dash),
        KeyCode::KeyK => second(Button::Attack),
        KeyCode::KeyI => second(Button::Grab),
        KeyCode::KeyO => second(Button::Parry),
        KeyCode::KeyL => second(Button::Switch(Switch::Next)),
        KeyCode::Enter | KeyCode::NumpadEnter => Action::Command(Command::Ready),
        KeyCode::Minus | KeyCode::NumpadSubtract => Action::Command(Command::LessLag),
        KeyCode::Equal | KeyCode::NumpadAdd => Action::Command(Command::MoreLag),
        KeyCode::Digit0 => Action::Command(Command::Jitter),
        KeyCode::Digit9 => Action::Command(Command::Loss),
        KeyCode::KeyN => Action::Command(Command::Line),
        KeyCode::Digit6 => Action::Command(Command::Rule),
        KeyCode::Digit7 => Action::Command(Command::LagCompensation),
        KeyCode::Digit8 => Action::Command(Command::View),
        KeyCode::KeyC => Action::Command(Command::Anticipation),
        KeyCode::KeyR => Action::Command(Command::Reactions),
        KeyCode::KeyP => Action::Command(Command::Pause),
        KeyCode::KeyB => Action::Command(Command::Bots),
        KeyCode::Tab => Action::NetworkOverlay,
        KeyCode::KeyH => Action::CombatOverlay,
        KeyCode::F1 | KeyCode::Slash => Action::Help,
        _ => return None,
    })
}
