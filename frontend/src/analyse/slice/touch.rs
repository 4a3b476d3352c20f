//! What a slice says about memory when it is lowered for races.

use super::{Pointer, Temp};
use crate::ir::{BinaryOp, Scalar};

/// An access as other work-items may see it.
#[derive(Debug)]
pub struct Touch {
    pub pointer: Pointer,
    /// All that it may reach. A driver may write a whole vector to change one lane.
    pub footprint: Footprint,
    pub act: Act,
    pub is_atomic: bool,
    pub is_volatile: bool,
    /// What it surely reaches.
    pub parts: Vec<Part>,
    /// The type and the text of the number that it stores, if that is written out and aligned.
    pub literal: Option<(Scalar, String)>,
}

#[derive(Debug)]
pub enum Footprint {
    Bytes {
        skip: u64,
        size: u64,
    },
    Pixel(Vec<Temp>),
    /// Any part of the object, at any time, as with an asynchronous copy.
    Anywhere,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Act {
    Read,
    Write,
    /// Reads and writes in one atomic step.
    Update,
    /// Reads, and writes if the data says so.
    CompareExchange,
}

/// The bytes of one number, from the pointer on, and the cell that is loaded or stored there.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub offset: u64,
    pub size: u64,
    pub ty: Scalar,
    pub value: Option<Temp>,
    /// Which lane of that cell it is, if the cell is a floating-point vector.
    pub lane: Option<u8>,
}

/// How each lane of a floating-point cell follows from the operands of its opaque value.
#[derive(Clone, Copy, Debug)]
pub enum Real {
    Literal(f64),
    First,
    Negated,
    Binary(BinaryOp),
}

/// Which lanes of its operands each lane of a cell comes from.
#[derive(Debug)]
pub enum Lanes {
    /// It has so many, and each comes from the same lane of every operand.
    Each(u8),
    /// The operands lie side by side, and have these widths.
    Joined(Vec<u8>),
    Picked(Vec<u8>),
    /// It has so many. Those listed come from the second operand, and the rest from the first.
    Replaced(u8, Vec<u8>),
    /// It is one number: that of the further operands which the first one counts to.
    Chosen,
}

impl Touch {
    pub fn may_write(&self) -> bool {
        self.act != Act::Read
    }

    /// What decides where it goes.
    pub fn operands(&self) -> Vec<Temp> {
        let mut operands = vec![self.pointer.window, self.pointer.offset];
        if let Footprint::Pixel(coordinates) = &self.footprint {
            operands.extend(coordinates);
        }
        operands
    }
}
