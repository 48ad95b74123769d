#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| jostle_fuzz::bodies::replay::run(input));
