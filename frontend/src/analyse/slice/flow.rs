//! What holds for a value on every launch: where it may point, and what it depends on.

use std::collections::HashSet;

use super::{
    Check, FloatOp, Loop, Op, Pointer, Slice, Step, Temp, Var, WindowKind, changed_by, walk,
};
use crate::ir::{BinaryOp, Scalar};

/// What is known of one value, whatever the path to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Origin {
    /// The windows whose number it may be, in order.
    pub windows: Vec<usize>,
    /// How many of its low bits are zero.
    pub zeros: u32,
    /// It depends on memory, or on floating point.
    pub is_data: bool,
    /// It depends on the number of rounds of a loop whose exit depends on data.
    pub counts_data: bool,
    /// Some of that data has no bound, unlike a table of literals, a flag, a narrow integer, a count
    /// of rounds or arithmetic on floats.
    pub is_opaque: bool,
    /// It is made by `^` of data, as the state of a hash is.
    pub is_hashed: bool,
    /// A bound from masks, comparisons and types alone. It is `u64::MAX` if it may be negative.
    pub most: u64,
    values: Values,
    /// Whether it depends on any variable.
    is_read: bool,
}

/// How many values something may have.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Values {
    None,
    One(i64),
    Many,
}

impl Origin {
    const NOTHING: Self = Self {
        windows: Vec::new(),
        zeros: 64,
        is_data: false,
        is_opaque: false,
        counts_data: false,
        most: 0,
        values: Values::None,
        is_read: false,
        is_hashed: false,
    };

    /// Its value, if it is made of literals alone.
    pub fn literal(&self) -> Option<i64> {
        self.constant().filter(|_| !self.is_read)
    }

    /// Its value, unless it comes from a variable that is read before it is set. That cannot
    /// be so for the offset of a pointer, unless the pointer is null.
    pub fn constant(&self) -> Option<i64> {
        match self.values {
            Values::One(value) => Some(value),
            _ => None,
        }
    }

    fn depend_on(&mut self, other: &Self) {
        self.is_data |= other.is_data;
        self.is_opaque |= other.is_opaque;
        self.is_read |= other.is_read;
        self.is_hashed |= other.is_hashed;
        self.counts_data |= other.counts_data;
    }

    /// Widens it to cover the values of `other`, and tells whether that changed anything.
    fn include(&mut self, other: &Self) -> bool {
        let summary = |it: &Self| {
            (
                it.windows.len(),
                it.zeros,
                it.is_data,
                it.is_opaque,
                it.counts_data,
                it.is_hashed,
                it.most,
                it.values,
            )
        };
        let before = summary(self);
        self.depend_on(other);
        self.zeros = self.zeros.min(other.zeros);
        self.most = self.most.max(other.most);
        for window in &other.windows {
            if let Err(position) = self.windows.binary_search(window) {
                self.windows.insert(position, *window);
            }
        }
        self.values = match (self.values, other.values) {
            (values, Values::None) | (Values::None, values) => values,
            (own, other) if own == other => own,
            _ => Values::Many,
        };
        before != summary(self)
    }
}

/// The origins of all values of a slice.
#[derive(Debug)]
pub struct Flow {
    temps: Vec<Origin>,
    vars: Vec<Origin>,
    escaped: Origin,
    /// For each window, the whole arguments and variables that it is, or may be a part of.
    objects: Vec<Origin>,
    /// For each window, the earliest variable that may point into it.
    earliest_holder: Vec<Var>,
    changed: bool,
}

impl std::ops::Index<Temp> for Flow {
    type Output = Origin;
    fn index(&self, temp: Temp) -> &Origin {
        &self.temps[temp.0]
    }
}

impl Flow {
    pub fn new(slice: &Slice) -> Self {
        let mut flow = Self {
            temps: vec![Origin::NOTHING; slice.temps.len()],
            vars: vec![Origin::NOTHING; slice.vars.len()],
            escaped: Origin::NOTHING,
            objects: (slice.windows.iter().enumerate())
                .map(|(number, window)| Origin {
                    windows: Vec::from_iter((window.kind != WindowKind::Part).then_some(number)),
                    ..Origin::NOTHING
                })
                .collect(),
            earliest_holder: vec![Var(usize::MAX); slice.windows.len()],
            changed: true,
        };
        while std::mem::take(&mut flow.changed) {
            walk(&slice.steps, &mut |step| flow.propagate(slice, step));
        }
        for var in (0..flow.vars.len()).rev() {
            for window in flow.objects(&flow.vars[var].windows) {
                flow.earliest_holder[window] = Var(var);
            }
        }
        flow
    }

    /// The whole arguments and variables that the windows are, or are parts of, in order.
    pub fn objects(&self, windows: &[usize]) -> Vec<usize> {
        let each = windows.iter().map(|window| &self.objects[*window].windows);
        let mut found: Vec<usize> = each.flatten().copied().collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Notes that a window may be part of what a pointer leads to.
    fn place_within(&mut self, part: usize, pointer: Pointer) {
        let whole = Origin {
            windows: self.objects(&self[pointer.window].windows),
            ..Origin::NOTHING
        };
        self.changed |= self.objects[part].include(&whole);
    }

    /// Whether a pointer into the window may be kept after the scope that declares it.
    pub fn outlives_scope(&self, slice: &Slice, window: usize) -> bool {
        self.earliest_holder[window] < slice.windows[window].scope
    }

    /// The objects that a pointer may lead to which is not followed.
    pub fn escaped(&self) -> Vec<usize> {
        self.objects(&self.escaped.windows)
    }

    /// Why the scalars, the lengths and the grid alone may not settle a check.
    pub fn obstacle(&self, slice: &Slice, check: &Check) -> Option<&'static str> {
        if let Check::Memory(access) = check {
            let window = &self[access.pointer.window];
            let objects = self.objects(&window.windows);
            if objects
                .iter()
                .any(|object| self.outlives_scope(slice, *object))
            {
                return Some("the pointer may outlive its variable");
            }
            if window.is_data {
                return Some("the pointer depends on data in memory");
            }
        }
        let operands = check.operands();
        if operands.iter().any(|operand| self[*operand].is_data) {
            Some("the index depends on data in memory or on floating point")
        } else if operands.iter().any(|operand| self[*operand].counts_data) {
            Some("the index counts a loop whose end depends on data")
        } else {
            None
        }
    }

    fn propagate(&mut self, slice: &Slice, step: &Step) {
        match step {
            Step::Let(temp, op) => {
                self.temps[temp.0] = Origin {
                    most: self.most_of(slice.temps[temp.0], op),
                    values: self.values_of(slice.temps[temp.0], op),
                    ..self.origin_of(slice, slice.temps[temp.0], op)
                };
                if let Op::Narrow(access, member) = op {
                    self.place_within(*member, access.pointer);
                }
            }
            Step::Check(_, Check::Call(call)) => {
                for (window, pointer) in &call.pointers {
                    self.place_within(*window, *pointer);
                    let mut given = Origin::NOTHING;
                    given.depend_on(&self[pointer.window]);
                    given.depend_on(&self[pointer.offset]);
                    self.changed |= self.objects[*window].include(&given);
                }
            }
            Step::Set(var, temp) => self.changed |= self.vars[var.0].include(&self.temps[temp.0]),
            Step::Escape(window) => self.changed |= self.escaped.include(&self.temps[window.0]),
            Step::Loop(repeat) if self.data_ends(repeat) => {
                let counter = Origin {
                    counts_data: true,
                    ..Origin::NOTHING
                };
                // What each round declares anew does not count the rounds.
                let mut declared = HashSet::new();
                walk(&repeat.body, &mut |step| {
                    if let Step::Forget(var) = step {
                        declared.insert(var.0);
                    }
                });
                for var in changed_by(&repeat.body) {
                    if !declared.contains(&var.0) {
                        self.changed |= self.vars[var.0].include(&counter);
                    }
                }
            }
            _ => {}
        }
    }

    /// Whether every condition under which a loop is left depends on data.
    fn data_ends(&self, repeat: &Loop) -> bool {
        let mut is_counted = false;
        walk(&repeat.body, &mut |step| {
            if let Step::If(condition, then, otherwise) = step
                && repeat.limit != Some(*condition)
            {
                let leaves =
                    |step: &Step| matches!(step, Step::Exit(label) if label.0 <= repeat.end.0);
                is_counted |= !self[*condition].is_data && then.iter().chain(otherwise).any(leaves);
            }
        });
        !is_counted
    }

    fn most_of(&self, ty: Scalar, op: &Op) -> u64 {
        let most = match *op {
            Op::Constant(value) => value.try_into().unwrap_or(u64::MAX),
            Op::Read(var) => self.vars[var.0].most,
            Op::Compare(..) => 1,
            Op::Convert(a) | Op::Repeatable(a, ..) => self[a].most,
            Op::Binary(BinaryOp::And, a, b, _) => self[a].most.min(self[b].most),
            _ => u64::MAX,
        };
        match ty.range() {
            (_, greatest) if i128::from(most) <= greatest => most,
            (0, greatest) => greatest as u64,
            _ => u64::MAX,
        }
    }

    fn values_of(&self, ty: Scalar, op: &Op) -> Values {
        let (op, a, b) = match *op {
            Op::Constant(value) => return value.try_into().map_or(Values::Many, Values::One),
            Op::Read(var) => return self.vars[var.0].values,
            Op::SmallOffset(pointer) => return self[pointer.offset].values,
            Op::Convert(a) => (BinaryOp::Or, a, a),
            Op::Binary(op, a, b, _) => (op, a, b),
            Op::Bytes(a, b) if !self[a].is_read => (BinaryOp::Multiply, a, b),
            _ => return Values::Many,
        };
        match (self[a].values, self[b].values) {
            (Values::One(a), Values::One(b)) => (op.apply(ty, a.into(), b.into()))
                .and_then(|value| value.try_into().ok())
                .map_or(Values::Many, Values::One),
            (Values::Many, _) | (_, Values::Many) => Values::Many,
            _ => Values::None,
        }
    }

    fn origin_of(&self, slice: &Slice, ty: Scalar, op: &Op) -> Origin {
        let mut origin = Origin {
            zeros: 0,
            ..Origin::NOTHING
        };
        op.for_each_operand(|operand| origin.depend_on(&self[operand]));
        match op {
            Op::Constant(value) => origin.zeros = value.trailing_zeros().min(64),
            Op::Window(window) | Op::Narrow(_, window) => origin.windows = vec![*window],
            Op::Passed(window) => {
                origin.windows = vec![*window];
                origin.depend_on(&self.objects[*window]);
            }
            Op::Read(var) => {
                origin = Origin {
                    is_read: true,
                    ..self.vars[var.0].clone()
                }
            }
            Op::SmallOffset(pointer) => origin = self[pointer.offset].clone(),
            Op::Escaped => {
                origin = Origin {
                    is_data: true,
                    is_opaque: true,
                    ..self.escaped.clone()
                }
            }
            Op::Binary(BinaryOp::Add | BinaryOp::Subtract, a, b, _) => {
                origin.zeros = self[*a].zeros.min(self[*b].zeros)
            }
            Op::Binary(BinaryOp::Multiply, a, b, _) | Op::Bytes(a, b) => {
                origin.zeros = (self[*a].zeros + self[*b].zeros).min(64)
            }
            Op::Binary(BinaryOp::Xor, ..) => origin.is_hashed |= origin.is_data,
            Op::Unset => origin.zeros = 64,
            // Whatever is compared, the result is one of two values.
            Op::Compare(..) => origin.is_opaque = false,
            Op::Float(op, _) => {
                origin.is_data = true;
                origin.is_opaque &= !matches!(op, FloatOp::Compare { .. });
            }
            Op::Load(pointer) => {
                let mut windows = self[pointer.window].windows.iter();
                origin.is_data = true;
                origin.is_opaque |= windows.any(|it| slice.windows[*it].table.is_none());
                origin.is_opaque &= ty.size() > 2;
            }
            Op::Opaque(_) | Op::Shared { .. } | Op::Unknown => {
                (origin.is_data, origin.is_opaque) = (true, true)
            }
            _ => {}
        }
        origin
    }
}
