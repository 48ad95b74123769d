//! Who is in a match, and what its arbiter decides.

mod admission;
mod announcements;
mod codes;
mod departures;
mod healing;
mod joining;
mod lobby;
mod prizes;
mod profiles;
mod restarts;
mod returning;
mod rooms;
mod succession;
