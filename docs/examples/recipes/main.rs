//! The code of `docs/recipes.md`. Each recipe is played on a bad network and checked, by
//! `cargo run --example recipes` and by `cargo test`.

mod dodge;
mod levels;
mod melee;
mod reactions;
mod shots;
mod stage;
mod stomp;
mod targets;
mod train;

use jostle::Error;

fn main() -> Result<(), Error> {
    reactions::check()?;
    stomp::check()?;
    melee::check()?;
    dodge::check()?;
    shots::check()?;
    targets::check()?;
    train::check()?;
    levels::check()
}

#[test]
fn every_recipe_does_what_it_says() -> Result<(), Error> {
    main()
}
