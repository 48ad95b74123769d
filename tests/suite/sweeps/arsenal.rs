//! Every kind of weapon, under each judge.

use jostle::{BlastResponse, Config, Judge, Weapon, WeaponId};

use crate::support::*;

struct Entry {
    weapon: Weapon,
    /// How many bodies can stop one shot.
    room: usize,
    is_changeable: bool,
}

pub struct Arsenal(Vec<Entry>);

impl Arsenal {
    pub fn new() -> Self {
        let shot = |speed| Weapon::projectile(speed, ms(1500)).radius(3.0);
        let plain = |weapon, room| (weapon, room, false);
        let changeable = |weapon: Weapon, room| (weapon.redirects(ms(100)), room, true);
        let grenade = shot(400.0).gravity([0.0, 900.0]).bounces(6, 0.5).splash(80.0);
        let kinds = [
            plain(shot(450.0), 1),
            plain(shot(900.0).pellets(3, 0.2).knockback([200.0, 0.0], ms(100)), 1),
            plain(shot(700.0).pierces(1), 2),
            plain(shot(450.0).splash(80.0).on_blast(BlastResponse::Detonate), 1),
            plain(Weapon::trace(800.0), 1),
            plain(Weapon::trace(300.0).splash(60.0).pierces(1), 2),
            plain(Weapon::melee(40.0, 12.0).active(ms(150)).clashes(true), usize::MAX),
            changeable(shot(500.0), 1),
            changeable(shot(500.0).pierces(1).bounces(2, 0.8), 2),
            changeable(shot(700.0).sticks(ms(1000)), 1),
            changeable(grenade.on_blast(BlastResponse::Push(500.0)), 1),
        ];
        let judged = |(weapon, room, is_changeable): (Weapon, usize, bool)| {
            [Judge::Shooter, Judge::Target].map(|judge| Entry {
                weapon: weapon.clone().judge(judge),
                room,
                is_changeable,
            })
        };
        Self(kinds.into_iter().flat_map(judged).collect())
    }

    pub fn ids(&self) -> Vec<WeaponId> {
        (0..self.0.len() as u8).map(WeaponId::new).collect()
    }

    fn get(&self, id: WeaponId) -> Option<&Entry> {
        self.0.get(usize::from(id.number()))
    }

    pub fn config(&self) -> Config {
        let entries = self.ids().into_iter().zip(&self.0);
        entries.fold(config(), |config, (id, entry)| config.weapon(id, entry.weapon.clone()))
    }

    pub fn changeable(&self) -> Vec<WeaponId> {
        self.ids()
            .into_iter()
            .filter(|&id| self.get(id).is_some_and(|it| it.is_changeable))
            .collect()
    }

    /// A weapon from elsewhere is taken for a swing.
    pub fn room(&self, id: WeaponId) -> usize {
        self.get(id).map_or(usize::MAX, |entry| entry.room)
    }
}
