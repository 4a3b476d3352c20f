//! How a C value splits into the integers that the slice follows.
//!
//! An integer is one cell, and a vector of them one per lane. A pointer is two. A floating-point
//! value of any width is a single cell. A struct is the cells of its members, and a small array
//! those of its elements. Other arrays, unions and huge structs have none: what is read from them
//! is not known.

use std::ops::Range;

use crate::ir::{RecordId, Scalar, Type, TypeId, Types};

/// The cells above which a struct has none.
const MAX_CELLS: usize = 256;

/// The same for an array, and its bytes.
const MAX_ELEMENT_CELLS: u64 = 32;
const MAX_ARRAY_BYTES: u64 = 512;

/// The type of a window's number, and of a cell that is never known.
pub const TOKEN: Scalar = Scalar::UInt;

#[derive(Clone, Copy)]
pub struct Cell {
    pub ty: Scalar,
    pub kind: Kind,
    /// Its distance in bytes from the start of the value.
    pub offset: u64,
    /// The type and the lanes of the number that it stands for, unless it is part of a pointer.
    pub number: Option<(Scalar, u8)>,
    /// Whether it is part of an array, and so always lies in memory.
    pub is_element: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Integer,
    Opaque,
    Window,
    Offset,
}

pub fn of(types: &Types, ty: TypeId) -> Vec<Cell> {
    let (mut cells, mut fuel) = (Vec::new(), MAX_CELLS);
    if collect(types, ty, 0, &mut cells, &mut fuel).is_none() {
        cells.clear();
    }
    cells
}

/// Whether packing has put an integer at an offset that its size does not divide.
pub fn are_misaligned(types: &Types, ty: TypeId) -> bool {
    (of(types, ty).iter())
        .any(|cell| cell.kind == Kind::Integer && cell.offset % cell.ty.size() != 0)
}

/// Where a member's cells lie among those of its struct; `None` if they are not there.
pub fn of_member(
    types: &Types,
    record: RecordId,
    index: usize,
    in_all: usize,
) -> Option<Range<usize>> {
    if in_all == 0 {
        return None;
    }
    let count = |member: &crate::ir::Member| of(types, member.ty).len();
    let members = &types[record].members;
    let start = members[..index].iter().map(count).sum();
    Some(start..start + count(&members[index]))
}

fn collect(
    types: &Types,
    ty: TypeId,
    offset: u64,
    cells: &mut Vec<Cell>,
    fuel: &mut usize,
) -> Option<()> {
    *fuel = fuel.checked_sub(1)?;
    let whole = ty;
    let cell = |ty, kind| Cell {
        ty,
        kind,
        offset,
        number: types.lanes(whole),
        is_element: false,
    };
    match (types[ty], types.lanes(ty)) {
        (_, Some((scalar, _))) if scalar.is_float() => cells.push(cell(TOKEN, Kind::Opaque)),
        (_, Some((scalar, lanes))) => {
            *fuel = fuel.checked_sub(lanes.into())?;
            let lane = |lane| Cell {
                ty: scalar,
                kind: Kind::Integer,
                offset: offset + lane * scalar.size(),
                number: Some((scalar, 1)),
                is_element: false,
            };
            cells.extend((0..lanes.into()).map(lane));
        }
        (Type::Pointer(_), _) => {
            cells.extend([cell(TOKEN, Kind::Window), cell(Scalar::Long, Kind::Offset)])
        }
        (Type::Image(..), _) => cells.push(cell(TOKEN, Kind::Window)),
        (Type::Array(element, length), _) if types.layout(ty).size <= MAX_ARRAY_BYTES => {
            let mut first = Vec::new();
            collect(types, element, offset, &mut first, fuel)?;
            let is_small = length.saturating_mul(first.len() as u64) <= MAX_ELEMENT_CELLS;
            if is_small && first.iter().any(|cell| cell.kind != Kind::Opaque) {
                let starts = (0..length).map(|index| index * types.layout(element).size);
                cells.extend(starts.flat_map(|start| {
                    first.iter().map(move |cell| Cell {
                        offset: cell.offset + start,
                        is_element: true,
                        ..*cell
                    })
                }));
            }
        }
        (Type::Record(record), _) if !types[record].is_union => {
            for member in &types[record].members {
                collect(types, member.ty, offset + member.offset, cells, fuel)?;
            }
        }
        _ => {}
    }
    Some(())
}
