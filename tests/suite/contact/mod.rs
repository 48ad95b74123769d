//! Bodies that block, push and stand on each other.

mod anticipation;
mod crowds;
mod platforms;
mod sides;
mod standing;
mod wrapping;
