//! Loop acceleration: skips the rounds of a loop that all take the same path, to reach the end of a
//! long one.
//!
//! One trial round stands for many: each known value is its present one plus a slope times the
//! number of rounds from now, up to a horizon at which a comparison turns or a value wraps around.

use std::collections::HashMap;

use super::item::{Item, Stop};
use crate::analyse::slice::{Loop, Op, Temp, Var, changed_by};
use crate::ir::{BinaryOp, Scalar};

/// A value that wraps around within this many rounds is made unknown, so that it does not limit the
/// skip.
const SOON: i128 = 256;

/// A trace records this many rounds before any are skipped, since racing accesses are often in
/// different rounds.
const TRACED_ROUNDS: usize = 64;

/// How much each value of a trial round changes per round.
pub struct Slopes {
    /// The slopes of temporaries and of variables. Those not listed are zero.
    temps: HashMap<usize, i128>,
    vars: HashMap<usize, i128>,
    /// How many rounds take the same path.
    horizon: i128,
}

impl Slopes {
    pub fn slope(&self, temp: Temp) -> i128 {
        self.temps.get(&temp.0).copied().unwrap_or(0)
    }

    pub fn set(&mut self, var: Var, temp: Temp) {
        self.vars.insert(var.0, self.slope(temp));
    }

    /// Notes the slope of a new temporary. Gives `None` if it does not change linearly.
    pub fn follow(&mut self, temp: Temp, ty: Scalar, op: &Op, now: &[Option<i128>]) -> Option<()> {
        let mut is_steady = true;
        op.for_each_operand(|operand| is_steady &= self.slope(operand) == 0);
        let slope = match *op {
            Op::Read(var) => self.vars.get(&var.0).copied().unwrap_or(0),
            _ if is_steady => 0,
            Op::SmallOffset(pointer) => self.slope(pointer.offset),
            Op::Convert(a) if ty != Scalar::Bool => self.slope(a),
            Op::Binary(BinaryOp::Add, a, b, _) => self.slope(a) + self.slope(b),
            Op::Binary(BinaryOp::Subtract, a, b, _) => self.slope(a) - self.slope(b),
            Op::Distance(a, b, _) => self.slope(a.offset) - self.slope(b.offset),
            Op::Binary(BinaryOp::Multiply, a, b, _) | Op::Bytes(a, b) => {
                match (self.slope(a), self.slope(b)) {
                    (slope, 0) => slope.checked_mul(now[b.0]?)?,
                    (0, slope) => slope.checked_mul(now[a.0]?)?,
                    _ => return None,
                }
            }
            Op::Binary(BinaryOp::ShiftLeft, a, b, _) if self.slope(b) == 0 => {
                let factor = BinaryOp::ShiftLeft.apply(ty, 1, now[b.0]?)?;
                self.slope(a).checked_mul(factor)?
            }
            Op::Compare(_, a, b) => {
                let (gap, slope) = (now[a.0]? - now[b.0]?, self.slope(a) - self.slope(b));
                if slope != 0 && gap.signum() != slope.signum() {
                    self.horizon = self.horizon.min((gap.abs() - 1).max(0) / slope.abs() + 1);
                }
                0
            }
            _ => return None,
        };
        if slope != 0 {
            let limit = if slope > 0 {
                ty.range().1
            } else {
                ty.range().0
            };
            let rounds = (limit - now[temp.0]?) / slope + 1;
            (rounds >= SOON).then_some(())?;
            self.horizon = self.horizon.min(rounds);
            self.temps.insert(temp.0, slope);
        }
        Some(())
    }
}

impl Item<'_> {
    /// Runs a loop until something stops it. Each failed attempt to skip rounds doubles the wait
    /// for the next.
    pub(super) fn run_accelerated(&mut self, repeat: &Loop) -> Result<(), Stop> {
        let changed = changed_by(&repeat.body);
        let mut wait = if self.trace.is_some() {
            TRACED_ROUNDS
        } else {
            0
        };
        loop {
            for _ in 0..wait {
                self.steps(&repeat.body)?;
            }
            let before = self.values_of(&changed);
            self.steps(&repeat.body)?;
            let has_skipped = self.skip_rounds(repeat, &changed, &before)?;
            wait = if has_skipped { 0 } else { 2 * wait + 1 };
        }
    }

    fn values_of(&self, vars: &[Var]) -> Vec<Option<i128>> {
        vars.iter().map(|var| self.vars[var.0]).collect()
    }

    /// Goes to the last round that is like the next, if that is further on. Variables that do not
    /// keep changing as they did in the last round become unknown.
    fn skip_rounds(
        &mut self,
        repeat: &Loop,
        changed: &[Var],
        before: &[Option<i128>],
    ) -> Result<bool, Stop> {
        let now = self.values_of(changed);
        let mut lines = Vec::new();
        for (position, var) in changed.iter().enumerate() {
            if let (Some(before), Some(now)) = (before[position], now[position]) {
                lines.push((var.0, now, now - before));
            }
        }
        let horizon = loop {
            let mut slopes = Slopes {
                temps: HashMap::new(),
                vars: HashMap::new(),
                horizon: i128::from(u64::MAX),
            };
            changed.iter().for_each(|var| self.vars[var.0] = None);
            for &(var, start, slope) in &lines {
                self.vars[var] = Some(start);
                slopes.vars.insert(var, slope);
            }
            self.slopes = Some(slopes);
            let slopes = match (self.steps(&repeat.body), self.slopes.take()) {
                (Ok(()), Some(slopes)) => slopes,
                (Err(stop @ (Stop::OutOfFuel | Stop::Violation(..))), _) => return Err(stop),
                _ => break 0,
            };
            let guessed = lines.len();
            lines.retain(|&(var, start, slope)| {
                self.vars[var] == Some(start + slope) && slopes.vars[&var] == slope
            });
            if lines.len() == guessed {
                break slopes.horizon;
            }
        };
        let is_far = horizon > 2;
        for (var, now) in changed.iter().zip(now) {
            self.vars[var.0] = now.filter(|_| !is_far);
        }
        for (var, start, slope) in lines.into_iter().filter(|_| is_far) {
            self.vars[var] = Some(start + slope * (horizon - 1));
        }
        if let (Some(trace), true) = (&mut self.trace, is_far) {
            trace.skip_rounds(repeat, horizon as u64);
        }
        Ok(is_far)
    }
}
