//! Weapons in JSON, TOML and RON, as people write them.

use std::collections::BTreeMap;
use std::time::Duration;

use jostle::{BlastResponse, Judge, Weapon};
use serde::Deserialize;

fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

#[derive(Clone, Copy, Debug)]
enum File<'a> {
    Json(&'a str),
    Toml(&'a str),
    Ron(&'a str),
}
use File::{Json, Ron, Toml};

impl File<'_> {
    fn read(self) -> Result<Weapon, String> {
        match self {
            Json(text) => serde_json::from_str(text).map_err(|error| error.to_string()),
            Toml(text) => toml::from_str(text).map_err(|error| error.to_string()),
            Ron(text) => ron::from_str(text).map_err(|error| error.to_string()),
        }
    }
}

#[track_caller]
fn assert_all_load_as(weapon: &Weapon, files: &[File<'_>]) {
    for file in files {
        assert_eq!(file.read().as_ref(), Ok(weapon), "{file:?}");
    }
}

fn rocket() -> Weapon {
    Weapon::projectile(500.0, ms(2000))
        .radius(4.0)
        .gravity([0.0, -90.5])
        .drag(0.1)
        .bounces(2, 0.3)
        .cooldown(ms(600))
        .judge(Judge::Target)
        .firing_delay(ms(100))
        .splash(80.0)
        .on_blast(BlastResponse::Push(30.0))
        .friendly_fire(true)
        .pierces(1)
        .pellets(3, 0.2)
        .max_radius(8.0)
        .min_cooldown(ms(250))
        .redirects(ms(100))
}

/// Games have such files on disk, so these samples never change.
#[test]
fn stored_files_load_with_the_same_values() {
    let json = r#"{
        "projectile": [500, 2], "trace": null, "radius": 4, "gravity": [0, -90.5], "drag": 0.1,
        "bounces": [2, 0.3], "cooldown": 0.6, "judge": "target", "firing_delay": 0.1, "splash": 80,
        "sticks": null, "on_blast": {"push": 30}, "friendly_fire": true, "pierces": 1,
        "pellets": [3, 0.2], "max_radius": 8, "min_cooldown": 0.25, "redirects": 0.1
    }"#;
    let toml = r#"
        projectile = [500, 2]
        radius = 4
        gravity = [0, -90.5]
        drag = 0.1
        bounces = [2, 0.3]
        cooldown = 0.6
        judge = "target"
        firing_delay = 0.1
        splash = 80
        on_blast = { push = 30 }
        friendly_fire = true
        pierces = 1
        pellets = [3, 0.2]
        max_radius = 8
        min_cooldown = 0.25
        redirects = 0.1
    "#;
    let ron = "Weapon(
        projectile: Some((500, 2)), trace: None, radius: Some(4), gravity: Some((0, -90.5)),
        drag: Some(0.1), bounces: Some((2, 0.3)), cooldown: Some(0.6), judge: Some(target),
        firing_delay: Some(0.1), splash: Some(80.0), on_blast: Some(push(30)), // A comment.
        friendly_fire: Some(true), pierces: Some(1), pellets: Some((3, 0.2)), max_radius: Some(8),
        min_cooldown: Some(0.25), redirects: Some(0.1),
    )";
    assert_all_load_as(&rocket(), &[Json(json), Toml(toml), Ron(ron)]);

    let orb = Weapon::projectile(9.0, ms(1000)).judge(Judge::Target);
    assert_all_load_as(
        &orb.on_blast(BlastResponse::Push(3.0)),
        &[
            Ron("#![enable(implicit_some)] (projectile: (9, 1), judge: target, on_blast: push(3))"),
            Ron("#![enable(unwrap_variant_newtypes)]
                (projectile: Some(9, 1), judge: Some(target), on_blast: Some(push(3)))"),
            Json(r#"{"projectile": [9, 1], "judge": {"target": null}, "on_blast": {"push": 3}}"#),
            Toml("projectile = [9, 1]\n[judge.target]\n[on_blast]\npush = 3"),
            Json(
                r#"[[9, 1], null, null, null, null, null, null, null, "target", null, null, null,
                {"push": 3}, null, null, null, null, null, null, null, null]"#,
            ),
        ],
    );
    let sword = Weapon::melee(40.0, 12.0).active(ms(100)).clashes(true);
    let ron = "(melee: Some((40, 12)), active: Some(0.1), clashes: Some(true))";
    assert_all_load_as(&sword, &[Ron(ron)]);
    let arrow = Weapon::projectile(700.0, ms(2000)).sticks(ms(3000));
    assert_all_load_as(&arrow, &[Toml("projectile = [700, 2]\nsticks = 3\non_blast = 'ignore'")]);
}

#[test]
fn plain_ron_needs_no_some() {
    let ron = "(
        projectile: (500, 2), radius: 4, gravity: [0, -90.5], drag: 0.1, bounces: (2, 0.3),
        cooldown: 0.6, judge: Target, firing_delay: 0.1, splash: 80, on_blast: Push(30),
        friendly_fire: true, pierces: 1, pellets: (3, 0.2), max_radius: 8, min_cooldown: 0.25,
        redirects: 0.1,
    )";
    assert_all_load_as(&rocket(), &[Ron(ron)]);
}

#[test]
fn two_arguments_may_go_by_name_in_any_order() {
    let shot = Weapon::projectile(900.0, ms(1000));
    let json = r#"{"bounces": {"restitution": 0.5, "count": 2}, "gravity": {"x": 0, "y": 9},
        "pellets": {"count": 9, "spread": 0.3}, "projectile": {"speed": 900, "lifetime": 1}}"#;
    let toml = "projectile = { speed = 900, lifetime = 1 }\ngravity = { y = 9, x = 0 }
        bounces.count = 2\nbounces.restitution = 0.5\n[pellets]\ncount = 9\nspread = 0.3";
    let ron = r#"(projectile: (lifetime: 1, speed: 900), bounces: Some((count: 2, restitution: 0.5)),
        pellets: {"count": 9, "spread": 0.3}, gravity: (x: 0, y: 9))"#;
    assert_all_load_as(
        &shot.bounces(2, 0.5).pellets(9, 0.3).gravity([0.0, 9.0]),
        &[Json(json), Toml(toml), Ron(ron)],
    );
    assert_all_load_as(&Weapon::melee(40.0, 12.0), &[Toml("melee = { reach = 40, radius = 12 }")]);
}

#[test]
fn knockback_has_a_velocity_and_a_time() {
    assert_all_load_as(
        &Weapon::trace(9.0).knockback([300.0, 0.0], ms(160)),
        &[
            Json(r#"{"trace": 9, "knockback": [[300, 0], 0.16]}"#),
            Toml("trace = 9\nknockback = { velocity = [300, 0], time = 0.16 }"),
            Ron("(trace: 9, knockback: (velocity: (x: 300, y: 0), time: 0.16))"),
        ],
    );
    let error = Toml("trace = 9\nknockback = [300, 0]").read().unwrap_err();
    assert!(error.contains("`knockback.velocity` must be [x, y]"), "{error}");
}

#[test]
fn words_and_keys_may_be_in_any_case() {
    let mine = Weapon::projectile(9.0, ms(1000)).splash(5.0).on_blast(BlastResponse::Detonate);
    for word in ["target", "Target", "TARGET"] {
        let json = format!(
            r#"{{"Projectile": [9, 1], "splash": 5, "onBlast": "Detonate", "judge": "{word}"}}"#
        );
        let toml =
            format!("projectile = [9, 1]\nsplash = 5\non-blast = 'DETONATE'\njudge = '{word}'");
        let bare = format!("(projectile: (9, 1), splash: 5, on_blast: Detonate, judge: {word})");
        let quoted = bare.replace(word, &format!("{word:?}"));
        let marked = bare.replace(word, &format!("Some({word})"));
        assert_all_load_as(
            &mine.clone().judge(Judge::Target),
            &[Json(&json), Toml(&toml), Ron(&bare), Ron(&quoted), Ron(&marked)],
        );
    }
}

#[test]
fn a_heal_and_attacks_that_their_target_judges_load() {
    assert_all_load_as(
        &Weapon::trace(600.0).allies_only(true),
        &[
            Json(r#"{"trace": 600, "alliesOnly": true}"#),
            Toml("trace = 600\nallies_only = true"),
            Ron("(trace: 600, allies_only: true)"),
        ],
    );
    let bite = Weapon::melee(4.0, 2.0).judge(Judge::Target);
    assert_all_load_as(&bite, &[Toml("melee = [4, 2]\njudge = 'target'")]);
    let beam = Weapon::trace(600.0).judge(Judge::Target);
    assert_all_load_as(&beam, &[Toml("trace = 600\njudge = 'target'")]);
}

#[test]
fn a_count_may_have_a_point_and_a_number_may_have_quotes() {
    assert_all_load_as(
        &Weapon::trace(600.0).pellets(9, 0.3).pierces(2).friendly_fire(true),
        &[
            Json(r#"{"trace": 6e2, "pellets": [9.0, 0.3], "pierces": 2.0, "friendly_fire": true}"#),
            Toml("trace = '600'\npellets = [9.0, '0.3']\npierces = '2'\nfriendly_fire = 'TRUE'"),
            Ron("(trace: 600.0, pellets: (9.0, 0.3), pierces: 2., friendly_fire: true)"),
        ],
    );
}

#[test]
fn a_number_of_arbitrary_precision_is_a_number() {
    let json = r#"{"trace": {"$serde_json::private::Number": "600.5"}}"#;
    assert_all_load_as(&Weapon::trace(600.5), &[Json(json)]);
}

#[test]
fn a_weapon_loads_as_part_of_the_games_own_table() {
    #[derive(Deserialize)]
    struct Entry {
        damage: u8,
        #[serde(flatten)]
        weapon: Weapon,
    }
    let toml = "[laser]\ndamage = 7\ntrace = 600\ncooldown = 0.25";
    let table: BTreeMap<String, Entry> = toml::from_str(toml).unwrap();
    assert_eq!(table["laser"].damage, 7);
    assert_eq!(table["laser"].weapon, Weapon::trace(600.0).cooldown(ms(250)));

    let list: Vec<Weapon> = ron::from_str("[(trace: 600), Weapon(melee: (4, 2))]").unwrap();
    assert_eq!(list, [Weapon::trace(600.0), Weapon::melee(4.0, 2.0)]);
}

#[test]
fn an_error_names_the_key_and_what_it_takes() {
    let cases = [
        (Json(r#"{"trace": 1, "pellets": [9.5, 0.3]}"#), "`pellets.count` must be a whole number"),
        (Toml("trace = 1\npellets = [9.5, 0.3]"), "but is 9.5"),
        (Toml("trace = 1\npellets = [9.5, 0.3]"), "line 2"),
        (Ron("(trace: 1, pellets: (9.5, 0.3))"), "`pellets.count` must be a whole number"),
        (Toml("trace = 1\npierces = 256"), "`pierces` must be a whole number from 0 to 255"),
        (Toml("trace = 1\npierces = -1"), "`pierces` must be a whole number from 0 to 255"),
        (Toml("trace = 1\npellets = 9"), "`pellets` must be [count, spread] or a table"),
        (Toml("projectile = [1, 2, 3]"), "but is a list of 3"),
        (Toml("projectile = { speed = 9 }"), "`projectile.lifetime` is missing"),
        (
            Toml("projectile = { speed = 9, life = 1 }"),
            r#"no key "life": it must be [speed, lifetime]"#,
        ),
        (Ron("(melee: (reach: 1, radius: 1, Reach: 2))"), "`melee.reach` is given twice"),
        (Ron("(trace: 1, Trace: 2)"), "`trace` is given twice"),
        (Ron("(trace: 1, raduis: 2)"), "no key `raduis`: its keys are projectile, trace"),
        (Toml("trace = 1\ncooldown = '250ms'"), "`cooldown` must be a number of seconds"),
        (Toml("trace = 1\ncooldown = 250"), "cooldown must be at most 60 s"),
        (Toml("trace = '1,5'"), "`trace` must be a number, such as 12 or 0.5"),
        (Toml("trace = nan"), "`trace` must be a number"),
        (Ron("(trace: 1, judge: Victim)"), r#"must be "shooter" or "target", but is "Victim""#),
        (Ron("(trace: 1, on_blast: Push)"), "a table such as { push = 300 }"),
        (Ron("(trace: 1, on_blast: Push(far))"), "`on_blast.push` must be a number"),
        (Toml("trace = 1\nclashes = 1"), "`clashes` must be true or false"),
        (Json(r#""laser""#), "one of the keys projectile, trace and melee"),
    ];
    for (file, message) in cases {
        let error = file.read().unwrap_err();
        assert!(error.contains(message), "{file:?}: {error}");
    }
}

#[test]
fn the_samples_in_the_docs_are_one_weapon() {
    let page = include_str!("../../../docs/weapon-files.md");
    let block = |format: &str| page.split("```").find_map(|it| it.strip_prefix(format)).unwrap();
    let rocket = Weapon::projectile(500.0, ms(2000)).judge(Judge::Target).splash(80.0);
    assert_all_load_as(
        &rocket.on_blast(BlastResponse::Push(300.0)),
        &[Toml(block("toml")), Json(block("json")), Ron(block("ron"))],
    );
    let error = Json(r#"{"trace": 600, "pellets": [9.5, 0.3]}"#).read().unwrap_err();
    assert_eq!(error, block("text").trim());
}
