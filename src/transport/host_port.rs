//! `host:port` as a player types or pastes it.

/// What takes no room on a screen, and comes along with text that is copied from a page or a chat.
const INVISIBLE: &str = "\u{ad}\u{200b}\u{200c}\u{200d}\u{200e}\u{200f}\u{202a}\u{202b}\u{202c}\
                         \u{2060}\u{2066}\u{2067}\u{2068}\u{2069}\u{feff}";
/// The longest name that DNS allows, a final dot, and a port.
const MAX_LENGTH: usize = 253 + ".:65535".len();

/// The text without what surrounds it, if it has the form `host:port`, or else what is wrong with it.
pub(super) fn tidy(text: &str) -> Result<String, &'static str> {
    let is_gap = |c: char| c.is_whitespace() || c.is_control();
    let visible = text.replace(|c| INVISIBLE.contains(c), "");
    let word = visible.trim_matches(is_gap);
    if word.contains(is_gap) {
        return Err("it has a space, a line break or a control character inside it");
    }
    let (host, port) = word.rsplit_once(':').ok_or("it has no port, as in \"192.168.1.7:7777\"")?;
    if !port.bytes().all(|digit| digit.is_ascii_digit()) || port.parse::<u16>().is_err() {
        return Err("its port is not a number up to 65535");
    }
    let fits_a_host = |c: char| c.is_alphanumeric() || "-._:%[]".contains(c);
    if host.is_empty() || word.len() > MAX_LENGTH || !host.chars().all(fits_a_host) {
        return Err("what is before its port is not a host name or an IP address");
    }
    Ok(word.into())
}
