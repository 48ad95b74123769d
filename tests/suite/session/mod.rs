//! What holds for the API as a whole.

mod causality;
mod diagnostics;
mod encoding;
mod facts;
mod frames;
mod limits;
mod misuse;
mod stored;
