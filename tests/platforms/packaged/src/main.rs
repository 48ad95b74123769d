//! Ring out: archers shove and shoot each other off a floor. Bots play it, with no window.
//!
//! It uses jostle as a stranger would, and unlike the demo: in metres, with y up, at 50 ticks a
//! second, and with another version of glam. It fails if peers disagree or if nothing happens.

mod archer;
mod arena;
mod bot;
mod loopback;
mod peer;
mod rules;
mod simulated;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn ensure(holds: bool, claim: &str) -> Outcome {
    if holds { Ok(()) } else { Err(format!("expected that {claim}").into()) }
}

fn main() -> Outcome {
    simulated::play(1)?;
    loopback::play()
}
