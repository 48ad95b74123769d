//! Servers and room members that do not keep to the protocol, played by hand over a WebSocket.

use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use jostle::{Address, WebRtc, WebRtcOptions, WebRtcStatus};
use jostle_webrtc_tests::{LOOPBACK, Server, await_status, deliver, forbid_hidden_panics, join};
use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

/// The lower name of a pair makes the offer.
const LOWEST: [u8; 8] = [0; 8];
const HIGHEST: [u8; 8] = [255; 8];

fn name(address: &Address) -> &[u8] {
    &address.as_bytes()[3..11]
}

/// Keeps a transport going as a game's frames would, until the result is dropped.
fn keep_running(transport: &WebRtc) -> mpsc::Sender<()> {
    let (monitor, (running, stopped)) = (transport.monitor(), mpsc::channel::<()>());
    thread::spawn(move || {
        while stopped.recv_timeout(Duration::from_millis(5)) == Err(RecvTimeoutError::Timeout) {
            monitor.status();
        }
    });
    running
}

struct Socket(WebSocket<TcpStream>);

impl Socket {
    fn in_room_of(address: &Address, server: &Server) -> Self {
        let room = String::from_iter(address.as_bytes()[11..27].iter().map(|b| format!("{b:02x}")));
        let stream = TcpStream::connect(server.socket()).unwrap();
        Self(tungstenite::client(format!("{}/{room}", server.url()), stream).unwrap().0)
    }

    fn send(&mut self, json: Value) {
        self.0.send(Message::text(json.to_string())).unwrap();
    }

    fn signal(&mut self, to: &Value, data: Value) {
        self.send(json!({ "Signal": { "receiver": to, "data": data } }));
    }

    /// Reads until a message has something at this JSON pointer, and returns the message.
    fn until(&mut self, pointer: &str) -> Value {
        self.0.get_ref().set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        loop {
            let text = self.0.read().expect(pointer).into_text().unwrap();
            let message: Value = serde_json::from_str(&text).unwrap();
            if message.pointer(pointer).is_some() {
                return message;
            }
        }
    }

    /// Answers a transport's greeting with this name, and returns the transport's id.
    fn introduce(&mut self, name: &[u8]) -> Value {
        let id = self.until("/Signal/data/Hello")["Signal"]["sender"].take();
        self.signal(&id, json!({ "Welcome": name }));
        id
    }
}

fn description() -> Value {
    let fingerprint = [7; 32];
    json!({ "ufrag": "abcd", "password": "p".repeat(22), "fingerprint": fingerprint, "passive": false })
}

fn candidate() -> Value {
    json!({ "foundation": "1", "priority": 1, "host": "10.0.0.1", "port": 9999, "kind": "host" })
}

/// The value with each field in turn replaced by each kind of junk.
fn spoiled(good: &Value) -> Vec<Value> {
    let texts = ["", " ", "a\r\nm=video", "é", "0.0.0.0", "::", "example.com", "..local"];
    let mut junk = Vec::from(texts.map(Value::from));
    junk.extend([json!(null), json!(0), json!(-1), json!([]), json!("a".repeat(300))]);
    let fields = good.as_object().unwrap().keys();
    let with = |field: &str, junk: &Value| {
        let mut value = good.clone();
        value[field] = junk.clone();
        value
    };
    fields.flat_map(|field| junk.iter().map(|junk| with(field, junk))).collect()
}

#[test]
fn junk_from_the_room_does_no_harm_to_either_end_of_a_handshake() {
    let server = Server::start();
    let mut host = server.host();
    let _running = keep_running(&host);
    for (own_name, kind) in [(LOWEST, "Offer"), (HIGHEST, "Answer")] {
        let mut member = Socket::in_room_of(&host.address(), &server);
        let id = member.introduce(&own_name);
        if kind == "Answer" {
            member.until("/Signal/data/Handshake/1/Offer");
        }
        for junk in [json!(null), json!({ "Offer": "v=0" }), json!("a".repeat(100_000))] {
            member.signal(&id, junk);
        }
        let mut steps = vec![json!({ "Candidate": candidate() })];
        steps.extend(spoiled(&description()).into_iter().map(|bad| json!({ kind: bad })));
        steps.extend([kind, "Offer", "Answer"].map(|kind| json!({ kind: description() })));
        steps.extend(spoiled(&candidate()).into_iter().map(|bad| json!({ "Candidate": bad })));
        steps.extend(vec![json!({ "Candidate": candidate() }); 100]);
        for step in steps {
            member.signal(&id, json!({ "Handshake": [1, step] }));
        }
        // The one good description among them was taken.
        member.until("/Signal/data/Handshake/1/Candidate");
    }
    deliver(&mut join(&host.address()), &mut host, b"still here");
}

#[test]
fn junk_from_the_server_does_no_harm_and_a_server_that_falls_silent_is_left() {
    forbid_hidden_panics();
    let listener = TcpListener::bind(LOOPBACK).unwrap();
    let url = format!("ws://{}", listener.local_addr().unwrap());
    let host = WebRtc::host(&url, WebRtcOptions::new()).unwrap();
    let _running = keep_running(&host);
    let mut server = Socket(tungstenite::accept(listener.accept().unwrap().0).unwrap());
    let id = |number: u32| json!(format!("00000000-0000-0000-0000-{number:012}"));
    for event in ["NewPeer", "PeerLeft", "IdAssigned", "IdAssigned", "NewPeer", "Unknown"] {
        server.send(json!({ event: id(0) }));
        server.send(json!({ event: 7 }));
        server.0.send(Message::binary(vec![255; 10])).unwrap();
        server.0.send(Message::text("[".repeat(4000))).unwrap();
    }
    for number in [1, 1, 2] {
        server.send(json!({ "NewPeer": id(number) }));
    }
    while server.until("/Signal/data/Hello")["Signal"]["receiver"] != id(2) {}
    assert_eq!(host.monitor().status(), WebRtcStatus::Ready);
    await_status(&host.monitor(), WebRtcStatus::ServerLost);
}

#[test]
fn a_peer_that_is_in_the_room_and_cannot_be_reached_is_no_path() {
    let server = Server::start();
    let address = server.host().address();
    let mut walled_in = Socket::in_room_of(&address, &server);
    walled_in.until("/IdAssigned");
    let guest = join(&address);
    let _running = keep_running(&guest);
    let id = walled_in.until("/NewPeer")["NewPeer"].take();
    walled_in.signal(&id, json!({ "Hello": name(&address) }));
    await_status(&guest.monitor(), WebRtcStatus::NoPath);
    drop(walled_in);
    await_status(&guest.monitor(), WebRtcStatus::PeerAbsent);
}

#[test]
fn a_newcomer_cannot_take_the_name_of_a_peer_that_is_in_the_room() {
    let server = Server::start();
    let mut host = server.host();
    let mut guest = join(&host.address());
    deliver(&mut guest, &mut host, b"before");
    let _running = [&host, &guest].map(keep_running);
    let (low, high) = if name(&host.address()) < name(&guest.address()) {
        (&mut host, &mut guest)
    } else {
        (&mut guest, &mut host)
    };
    let mut impostor = Socket::in_room_of(&low.address(), &server);
    let id = loop {
        let mut hello = impostor.until("/Signal/data/Hello")["Signal"].take();
        if hello["data"]["Hello"] == json!(name(&high.address())) {
            break hello["sender"].take();
        }
    };
    impostor.signal(&id, json!({ "Welcome": name(&low.address()) }));
    impostor.signal(&id, json!({ "Handshake": [9, { "Offer": description() }] }));
    // The answer to this shows that the rest has been read.
    impostor.signal(&id, json!({ "Hello": name(&low.address()) }));
    impostor.until("/Signal/data/Welcome");
    deliver(low, high, b"after");
}
