#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| rumple::fuzzing::picture(bytes));
