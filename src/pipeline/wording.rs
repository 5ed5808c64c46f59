//! Tells when two messages say the same thing.

/// A message without the parts that vary.
pub struct Wording {
    /// Without its measurements, which change from frame to frame. A measurement is a number that stands alone and
    /// outside quotes, so the digits of `rock1` and of a file's name stay.
    pub gist: String,
    /// Without any digits or anything in quotes, which change from object to object.
    pub pattern: String,
}

impl Wording {
    pub fn of(message: &str) -> Self {
        let is_in_number = |c: char| c.is_ascii_digit() || "+-.,:;%()[]e".contains(c);
        let mut gist = String::new();
        let mut pattern = String::new();
        for (index, part) in message.split(['`', '"']).enumerate() {
            let is_quoted = index % 2 == 1;
            if is_quoted {
                gist.extend(["`", part, "`"]);
                continue;
            }
            for word in part.split(' ') {
                if !word.chars().all(is_in_number) {
                    gist.extend([word, " "]);
                    pattern.extend(word.split(|c: char| c.is_ascii_digit()));
                }
            }
        }
        Self { gist, pattern }
    }
}
