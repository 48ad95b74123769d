//! The WebRTC transport, natively. One program holds all the tests, as linking it takes a while.

mod datagrams;
#[path = "../../../../../docs/examples/webrtc.rs"]
mod example;
mod input;
mod junk;
mod matches;
mod outages;

#[test]
fn the_example_of_the_docs_plays() {
    let server = jostle_webrtc_tests::Server::start();
    example::play(&server.url()).unwrap();
}
