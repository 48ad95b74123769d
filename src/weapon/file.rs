//! A weapon as a data file writes it: the builder's calls by name, with times in seconds.

use std::fmt;

use serde::de::{DeserializeSeed, Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::Weapon;
use super::argument::Argument;
use super::written::Written;
use crate::values::Step;

/// The coarsest step that a config may have. A length that only a finer step rules out is caught
/// when the session is made.
const COARSEST: Step = Step(1e3);

/// A new key goes last, since serde also lets a file give a struct as a list in this order.
const KEYS: &[&str] = &[
    "projectile",
    "trace",
    "melee",
    "radius",
    "gravity",
    "drag",
    "bounces",
    "cooldown",
    "judge",
    "firing_delay",
    "splash",
    "sticks",
    "on_blast",
    "friendly_fire",
    "active",
    "clashes",
    "pierces",
    "pellets",
    "max_radius",
    "min_cooldown",
    "redirects",
    "knockback",
    "allies_only",
];

/// One call of the builder, with its arguments.
enum Call {
    Start(Weapon),
    Change(Box<dyn FnOnce(Weapon) -> Weapon>),
}

impl Call {
    fn read(key: &str, value: &Written) -> Result<Self, String> {
        let argument = Argument::new(key, value);
        Ok(match key {
            "projectile" => {
                let [speed, lifetime] = argument.pair(["speed", "lifetime"])?;
                Self::Start(Weapon::projectile(speed.number()?, lifetime.seconds()?))
            }
            "trace" => Self::Start(Weapon::trace(argument.number()?)),
            "melee" => {
                let [reach, radius] = argument.pair(["reach", "radius"])?;
                Self::Start(Weapon::melee(reach.number()?, radius.number()?))
            }
            "bounces" => {
                let [count, restitution] = argument.pair(["count", "restitution"])?;
                Self::of_two(Weapon::bounces, count.count()?, restitution.number()?)
            }
            "pellets" => {
                let [count, spread] = argument.pair(["count", "spread"])?;
                Self::of_two(Weapon::pellets, count.count()?, spread.number()?)
            }
            "knockback" => {
                let [velocity, time] = argument.pair(["velocity", "time"])?;
                Self::of_two(Weapon::knockback, velocity.vector()?, time.seconds()?)
            }
            "radius" => Self::of(Weapon::radius, argument.number()?),
            "gravity" => Self::of(Weapon::gravity, argument.vector()?),
            "drag" => Self::of(Weapon::drag, argument.number()?),
            "cooldown" => Self::of(Weapon::cooldown, argument.seconds()?),
            "judge" => Self::of(Weapon::judge, argument.judge()?),
            "firing_delay" => Self::of(Weapon::firing_delay, argument.seconds()?),
            "splash" => Self::of(Weapon::splash, argument.number()?),
            "sticks" => Self::of(Weapon::sticks, argument.seconds()?),
            "on_blast" => Self::of(Weapon::on_blast, argument.blast_response()?),
            "friendly_fire" => Self::of(Weapon::friendly_fire, argument.flag()?),
            "allies_only" => Self::of(Weapon::allies_only, argument.flag()?),
            "active" => Self::of(Weapon::active, argument.seconds()?),
            "clashes" => Self::of(Weapon::clashes, argument.flag()?),
            "pierces" => Self::of(Weapon::pierces, argument.count()?),
            "max_radius" => Self::of(Weapon::max_radius, argument.number()?),
            "min_cooldown" => Self::of(Weapon::min_cooldown, argument.seconds()?),
            "redirects" => Self::of(Weapon::redirects, argument.seconds()?),
            _ => return Err(unknown_key(key)),
        })
    }

    fn of<A: 'static>(call: fn(Weapon, A) -> Weapon, argument: A) -> Self {
        Self::Change(Box::new(move |weapon| call(weapon, argument)))
    }

    fn of_two<A: 'static, B: 'static>(
        call: fn(Weapon, A, B) -> Weapon,
        first: A,
        second: B,
    ) -> Self {
        Self::Change(Box::new(move |weapon| call(weapon, first, second)))
    }
}

fn unknown_key(key: &str) -> String {
    format!("a weapon has no key `{}`: its keys are {}", key.escape_debug(), KEYS.join(", "))
}

/// Makes the calls, in whatever order the file has them.
fn build<E: Error>(calls: Vec<Call>) -> Result<Weapon, E> {
    let mut starts = Vec::new();
    let mut changes = Vec::new();
    for call in calls {
        match call {
            Call::Start(weapon) => starts.push(weapon),
            Call::Change(change) => changes.push(change),
        }
    }
    let Ok([mut weapon]) = <[Weapon; 1]>::try_from(starts) else {
        return Err(E::custom("a weapon must have exactly one of projectile, trace and melee"));
    };
    for change in changes {
        weapon = change(weapon);
    }
    weapon.validate("the weapon", COARSEST).map_err(E::custom)?;
    Ok(weapon)
}

/// Reads the value of this key, so that the format can add the value's line to an error.
struct ValueOf(&'static str);

impl<'de> DeserializeSeed<'de> for ValueOf {
    type Value = Option<Call>;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Option<Call>, D::Error> {
        match Written::read(from)? {
            Written::Nothing => Ok(None),
            value => Call::read(self.0, &value).map(Some).map_err(Error::custom),
        }
    }
}

/// One of `KEYS`, however the file spells it.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Key(usize);

impl TryFrom<String> for Key {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let word = Written::Word(text.clone());
        KEYS.iter().position(|key| word.is_named(key)).map(Self).ok_or_else(|| unknown_key(&text))
    }
}

struct WeaponFile;

impl<'de> Visitor<'de> for WeaponFile {
    type Value = Weapon;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a weapon, which is a table with one of the keys projectile, trace and melee")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<Weapon, A::Error> {
        let mut seen = Vec::new();
        let mut calls = Vec::new();
        while let Some(Key(index)) = table.next_key()? {
            let key = KEYS[index];
            if seen.contains(&key) {
                return Err(Error::custom(format!("`{key}` is given twice: keep one")));
            }
            seen.push(key);
            calls.extend(table.next_value_seed(ValueOf(key))?);
        }
        build(calls)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Weapon, A::Error> {
        let mut calls = Vec::new();
        for key in KEYS {
            let Some(call) = list.next_element_seed(ValueOf(key))? else { break };
            calls.extend(call);
        }
        build(calls)
    }
}

impl<'de> Deserialize<'de> for Weapon {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_struct("Weapon", KEYS, WeaponFile)
    }
}
