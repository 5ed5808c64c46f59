//! Counts in messages.

/// "1,200".
pub fn grouped(count: impl TryInto<u64>) -> String {
    indicatif::HumanCount(count.try_into().unwrap_or(u64::MAX)).to_string()
}

/// "1 frame", "1,200 frames".
pub fn counted(count: impl TryInto<u64>, one: &str, several: &str) -> String {
    let count = grouped(count);
    format!("{count} {}", if count == "1" { one } else { several })
}
