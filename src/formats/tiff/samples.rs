//! From the bytes of a row to numbers.

use exr::prelude::f16;

#[derive(Clone, Copy, PartialEq)]
pub enum Number {
    Unsigned,
    Signed,
    Float,
}

/// What was done to a row so that it would compress better.
#[derive(Clone, Copy, PartialEq)]
pub enum Predictor {
    None,
    /// Each sample is its difference from the pixel before.
    Difference,
    /// The high bytes of all samples come first, then the next, and each byte is a difference.
    BytePlanes,
}

#[derive(Clone, Copy)]
pub struct SampleType {
    pub number: Number,
    /// From 1 to 64.
    pub bits: usize,
    pub predictor: Predictor,
    pub is_big_endian: bool,
}

impl SampleType {
    /// Fills `words` with the bits of each sample of a row, whose pixels have `stride` samples.
    pub fn read_row(self, row: &mut [u8], stride: usize, words: &mut [u64]) {
        let append = |word: u64, &byte: &u8| word << 8 | u64::from(byte);
        if self.predictor == Predictor::BytePlanes {
            for index in stride..row.len() {
                row[index] = row[index].wrapping_add(row[index - stride]);
            }
            let count = words.len();
            for (index, word) in words.iter_mut().enumerate() {
                *word = row[index..].iter().step_by(count).fold(0, append);
            }
        } else if self.bits.is_multiple_of(8) {
            for (word, bytes) in words.iter_mut().zip(row.chunks_exact(self.bits / 8)) {
                *word = match self.is_big_endian {
                    true => bytes.iter().fold(0, append),
                    false => bytes.iter().rev().fold(0, append),
                };
            }
        } else {
            for (index, word) in words.iter_mut().enumerate() {
                let end = (index + 1) * self.bits;
                let bytes = &row[index * self.bits / 8..end.div_ceil(8)];
                let unused_bits = end.next_multiple_of(8) - end;
                *word = (bytes.iter().fold(0, append) >> unused_bits) & self.mask();
            }
        }
        if self.predictor == Predictor::Difference {
            for index in stride..words.len() {
                words[index] = words[index].wrapping_add(words[index - stride]) & self.mask();
            }
        }
    }

    fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    /// The number that is read as 1.
    pub fn full(self) -> f64 {
        match self.number {
            Number::Unsigned => self.mask() as f64,
            Number::Signed => (self.mask() >> 1) as f64,
            Number::Float => 1.0,
        }
    }

    pub fn value(self, word: u64) -> f32 {
        let unused_bits = 64 - self.bits;
        match (self.number, self.bits) {
            (Number::Unsigned, _) => (word as f64 / self.full()) as f32,
            (Number::Signed, _) => {
                let whole = ((word << unused_bits) as i64) >> unused_bits;
                (whole as f64 / self.full()) as f32
            }
            (Number::Float, 16) => f16::from_bits(word as u16).to_f32(),
            (Number::Float, 32) => f32::from_bits(word as u32),
            (Number::Float, _) => f64::from_bits(word) as f32,
        }
    }
}
