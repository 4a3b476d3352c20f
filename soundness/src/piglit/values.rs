//! The numbers of a test file, as bytes, and how closely a result must match them.

use std::str::FromStr;

use anyhow::{Context, Error, Result, bail, ensure};
use clasp::half::f16;

/// A scalar or vector type.
#[derive(Clone, Copy)]
pub struct Shape {
    kind: Kind,
    lane_bytes: usize,
    lanes: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Integer,
    Float,
}

impl FromStr for Shape {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let scalar = text.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let (kind, lane_bytes) = match scalar.trim_start_matches('u') {
            "char" => (Kind::Integer, 1),
            "short" => (Kind::Integer, 2),
            "int" => (Kind::Integer, 4),
            "long" => (Kind::Integer, 8),
            "half" => (Kind::Float, 2),
            "float" => (Kind::Float, 4),
            "double" => (Kind::Float, 8),
            _ => bail!("unknown type {text}"),
        };
        let lanes = text[scalar.len()..].parse().unwrap_or(1);
        Ok(Shape {
            kind,
            lane_bytes,
            lanes,
        })
    }
}

impl Shape {
    /// The element and the length of `float4[3]`.
    pub fn of_array(text: &str) -> Result<(Self, usize)> {
        let (shape, length) = text.split_once('[').context("no length")?;
        Ok((shape.parse()?, length.trim_end_matches(']').parse()?))
    }

    pub fn bytes(self) -> usize {
        self.lane_bytes * self.lanes.next_power_of_two()
    }

    /// Where the lane with this number lies in an array.
    fn offset(self, lane: usize) -> usize {
        lane / self.lanes * self.bytes() + lane % self.lanes * self.lane_bytes
    }

    fn parse_lane(self, word: &str) -> Result<u64> {
        if self.kind == Kind::Integer {
            return Ok(integer(word)? as u64 & (u64::MAX >> (64 - 8 * self.lane_bytes)));
        }
        let value = float(word)?;
        Ok(match self.lane_bytes {
            2 => f16::from_f64(value).to_bits().into(),
            4 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        })
    }

    fn to_float(self, bits: u64) -> f64 {
        match self.lane_bytes {
            2 => f16::from_bits(bits as u16).into(),
            4 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    /// How many representable values lie between two.
    fn steps_between(self, a: u64, b: u64) -> u128 {
        let sign = 1 << (8 * self.lane_bytes - 1);
        let rank = |bits: u64| match self.kind {
            Kind::Float if bits & sign != 0 => -i128::from(bits ^ sign),
            _ => i128::from(bits),
        };
        rank(a).abs_diff(rank(b))
    }
}

#[derive(Clone, Copy)]
enum Tolerance {
    Absolute(f64),
    Ulps(u128),
}

/// The values of an argument.
#[derive(Clone)]
pub struct Expected {
    shape: Shape,
    length: usize,
    /// The bits of each lane; they repeat until the argument is full.
    lanes: Vec<u64>,
    tolerance: Tolerance,
}

impl Expected {
    pub fn new(shape: Shape, length: usize, words: &[&str]) -> Result<Self> {
        let (words, tolerance) = match words {
            [words @ .., "tolerance", ulps, "ulp"] => (words, Tolerance::Ulps(ulps.parse()?)),
            [words @ .., "tolerance", most] => (words, Tolerance::Absolute(most.parse()?)),
            _ => (words, Tolerance::Ulps(0)),
        };
        let words = match words {
            ["random"] => &["3", "1", "4", "1", "5"],
            ["repeat", words @ ..] => words,
            _ => words,
        };
        let lanes = words
            .iter()
            .map(|word| shape.parse_lane(word).context(word.to_string()));
        Ok(Expected {
            shape,
            length,
            lanes: lanes.collect::<Result<_>>()?,
            tolerance,
        })
    }

    /// Each lane's offset and bits.
    fn lanes(&self) -> impl Iterator<Item = (usize, u64)> {
        let offsets = (0..self.length * self.shape.lanes).map(|lane| self.shape.offset(lane));
        offsets.zip(self.lanes.iter().copied().cycle())
    }

    pub fn bytes(&self) -> Vec<u8> {
        let (size, mut bytes) = (
            self.shape.lane_bytes,
            vec![0; self.length * self.shape.bytes()],
        );
        for (offset, bits) in self.lanes() {
            bytes[offset..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
        }
        bytes
    }

    pub fn check(&self, result: &[u8]) -> Result<()> {
        let size = self.shape.lane_bytes;
        for (offset, expected) in self.lanes() {
            let mut found = [0; 8];
            found[..size].copy_from_slice(result.get(offset..offset + size).context("too short")?);
            let found = u64::from_le_bytes(found);
            ensure!(
                self.is_close(found, expected),
                "at byte {offset} stands {found:#x}, not {expected:#x}"
            );
        }
        Ok(())
    }

    fn is_close(&self, found: u64, expected: u64) -> bool {
        let steps = self.shape.steps_between(found, expected);
        let [a, b] = [found, expected].map(|bits| self.shape.to_float(bits));
        match (self.shape.kind, self.tolerance) {
            (Kind::Float, _) if a.is_nan() || b.is_nan() => a.is_nan() && b.is_nan(),
            (Kind::Float, Tolerance::Absolute(most)) => a == b || (a - b).abs() <= most,
            (_, Tolerance::Absolute(most)) => steps as f64 <= most,
            (_, Tolerance::Ulps(most)) => steps <= most,
        }
    }
}

fn integer(word: &str) -> Result<i128> {
    let word = word.to_ascii_lowercase();
    Ok(match word.split_once("0x") {
        Some((sign, digits)) => i128::from_str_radix(&format!("{sign}{digits}"), 16)?,
        None => word.parse()?,
    })
}

/// As C's `strtod` reads it, hexadecimal included.
fn float(word: &str) -> Result<f64> {
    let word = word.to_ascii_lowercase();
    let Some((sign, digits)) = word.split_once("0x") else {
        return Ok(word.parse()?);
    };
    let (digits, exponent) = digits.split_once('p').unwrap_or((digits, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let significand = u128::from_str_radix(&format!("{whole}{fraction}"), 16)? as f64;
    let scaled = significand / 16f64.powi(fraction.len() as i32);
    let value = scaled * f64::from(exponent.parse::<i32>()?).exp2();
    Ok(if sign == "-" { -value } else { value })
}
