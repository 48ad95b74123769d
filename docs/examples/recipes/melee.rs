//! Parry and clash.

use jostle::{Error, Event, Hit, ObjectId, Weapon, WeaponId};

use crate::stage::{Brawl, Net, Script, Stage, config, ms};

const SWORD: WeaponId = WeaponId::new(0);

#[derive(Default)]
struct Fencer {
    held: Vec<Hit<()>>,
    /// How many ticks after a hit is proposed the player presses parry, if at all.
    reaction: Option<u32>,
    staggered: bool,
}

impl Script for Fencer {
    fn event(&mut self, net: &mut Net, me: ObjectId, event: &Event<Brawl>) -> Result<(), Error> {
        match event {
            Event::HitProposed { hit, .. } => {
                net.hold_hit(hit, ms(100))?;
                self.held.push(hit.clone());
            }
            Event::Hit(hit) => self.held.retain(|held| held.shot != hit.shot),
            _ => {}
        }

        if let Event::Clash { shooters, .. } = event {
            self.staggered |= shooters.contains(&me);
        }
        Ok(())
    }

    fn tick(&mut self, net: &mut Net, _: ObjectId) -> Result<(), Error> {
        let waited = u32::from(!self.held.is_empty());
        self.reaction = self.reaction.and_then(|ticks| ticks.checked_sub(waited));
        let parry_pressed = self.reaction == Some(0);

        if parry_pressed {
            for hit in self.held.drain(..) {
                // It fails only if the window has just closed, and then the hit stands.
                _ = net.refuse(&hit);
            }
        }
        Ok(())
    }
}

pub fn check() -> Result<(), Error> {
    let sword = Weapon::melee(40.0, 12.0).active(ms(100)).clashes(true);

    for (reaction, hits) in [(4, 0), (12, 1)] {
        let mut stage = Stage::new(config().weapon(SWORD, sword.clone()), [60.0, 0.0])?;
        stage.fire(0, SWORD, [1.0, 0.0])?;
        stage
            .play(1000, [&mut (), &mut Fencer { reaction: Some(reaction), ..Fencer::default() }])?;
        let parries = stage.count(|event| matches!(event, Event::HitRefused { .. }));
        assert_eq!((stage.hits().len(), parries), (hits, 1 - hits));
    }

    let mut stage = Stage::new(config().weapon(SWORD, sword), [90.0, 0.0])?;
    let [mut left, mut right] = [Fencer::default(), Fencer::default()];
    stage.fire(0, SWORD, [1.0, 0.0])?;
    stage.fire(1, SWORD, [-1.0, 0.0])?;
    stage.play(1000, [&mut left, &mut right])?;
    assert!(left.staggered && right.staggered && stage.hits().is_empty());
    Ok(())
}
