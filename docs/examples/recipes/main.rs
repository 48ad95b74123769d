//! The code of `docs/recipes.md`. Each recipe is played on a bad network and checked, by
//! `cargo run --example recipes` and by `cargo test`.

mod levels;
mod melee;
mod shots;
mod stage;

use jostle::Error;

fn main() -> Result<(), Error> {
    melee::check()?;
    shots::check()?;
    levels::check()
}

#[test]
fn every_recipe_does_what_it_says() -> Result<(), Error> {
    main()
}
