//! The WebRTC transport, natively. One program holds all the tests, as each link takes a while.

mod matches;
