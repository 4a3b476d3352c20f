//! In a slice for races: which lanes of its operands each lane of a result comes from.
//!
//! A value that is read from memory and then discarded is part of no sure race. So the search must
//! see which operands a function passes over, even where it cannot know the result.

use super::cells::TOKEN;
use super::{Lowering, Purpose, Value};
use crate::analyse::slice::{Lanes, Op, Real, Temp};
use crate::ir::{BinaryOp, Builtin, BuiltinId, CompareOp, ExprId, Scalar, TypeId};

impl Lowering<'_> {
    /// The result of a pure function of numbers, lane by lane.
    pub(super) fn function_by_lanes(
        &mut self,
        ty: TypeId,
        builtin: &Builtin,
        arguments: &[ExprId],
        values: &[Value],
    ) -> Option<Value> {
        use BuiltinId::*;
        let types = &self.unit.types;
        let (scalar, count) = types.lanes(ty).filter(|_| self.purpose == Purpose::Races)?;
        let mut operands = Vec::new();
        for (argument, value) in arguments.iter().zip(values) {
            operands.push(self.split(self.unit[*argument].ty, value)?);
        }
        let count = usize::from(count);
        let is_by_lanes = (operands.iter()).all(|it| it.len() == 1 || it.len() == count);
        let mut lanes = Vec::new();
        for lane in 0..count {
            let own = Vec::from_iter(operands.iter().map(|it| it[lane % it.len()]));
            lanes.push(match (builtin.id, &own[..]) {
                (select, &[otherwise, then, condition]) => {
                    self.choose_lane(condition, count > 1, then, otherwise)
                }
                (bitselect, &[a, b, mask]) if scalar.is_float() => {
                    self.chosen(mask, &[a, b], false)
                }
                (fmin | fmax | min | max, &[a, b]) => {
                    let order = self.number(Scalar::Int, own);
                    self.chosen(order, &[a, b], true)
                }
                (shuffle | shuffle2, &[.., mask]) => {
                    self.chosen(mask, &operands[..operands.len() - 1].concat(), true)
                }
                (mad | fma, &[a, b, c]) => {
                    let product = self.real(scalar, Real::Binary(BinaryOp::Multiply), &[a, b]);
                    self.real(scalar, Real::Binary(BinaryOp::Add), &[product, c])
                }
                (mix, &[a, b, share]) => {
                    let one = self.real(scalar, Real::Literal(1.0), &[]);
                    let rest = self.real(scalar, Real::Binary(BinaryOp::Subtract), &[one, share]);
                    self.sum_of_products(scalar, &[a, b], &[rest, share])
                }
                (dot, _) => self.sum_of_products(scalar, &operands[0], &operands[1]),
                (cross, _) if lane == 3 => self.real(scalar, Real::Literal(0.0), &[]),
                (cross, _) => {
                    let others = |it: &Value| [it[(lane + 1) % 3], it[(lane + 2) % 3]];
                    self.number(scalar, operands.iter().flat_map(others).collect())
                }
                (as_T, _) => {
                    let (from, _) = types.lanes(self.unit[arguments[0]].ty)?;
                    let (from, to) = (from.size() as usize, scalar.size() as usize);
                    let covered = lane * to / from..((lane + 1) * to).div_ceil(from);
                    // The fourth lane of a vector of three is nobody's to know.
                    match operands[0].get(covered) {
                        Some(covered) => self.number(scalar, covered.to_vec()),
                        None => self.temp(cell(scalar), Op::Unknown),
                    }
                }
                (normalize | fast_normalize, _) => self.number(scalar, operands.concat()),
                _ if is_by_lanes => self.number(scalar, own),
                _ => self.number(scalar, operands.concat()),
            });
        }
        Some(self.join(scalar, lanes))
    }

    /// As [`select_lanes`](Self::select_lanes), for a vector of floating-point numbers.
    pub(super) fn select_float_lanes(
        &mut self,
        ty: TypeId,
        condition: &[Temp],
        sides: [&[Temp]; 2],
    ) -> Option<Value> {
        let (scalar, count) = self.unit.types.lanes(ty)?;
        (self.purpose == Purpose::Races && condition.len() == count.into()).then_some(())?;
        let [negative, otherwise] = [self.split(ty, sides[0])?, self.split(ty, sides[1])?];
        let lanes = (0..condition.len())
            .map(|at| self.choose_lane(condition[at], true, negative[at], otherwise[at]))
            .collect();
        Some(self.join(scalar, lanes))
    }

    /// One lane of a floating-point cell; the whole cell, if the slice is not for races.
    pub(super) fn lane_of(&mut self, cell: Temp, lane: u8) -> Temp {
        match self.purpose {
            Purpose::Races => self.with_lanes(TOKEN, vec![cell], Lanes::Picked(vec![lane])),
            Purpose::Bounds => cell,
        }
    }

    /// Notes what the floating-point cell `temp` computes in each lane.
    pub(super) fn note_real(&mut self, temp: Temp, real: Real, (scalar, count): (Scalar, u8)) {
        let slice = &mut self.out.slice;
        slice.reals.resize(slice.temps.len(), None);
        slice.reals[temp.0] = Some((real, scalar));
        if count > 1 {
            slice.lanes.insert(temp.0, Lanes::Each(count));
        }
    }

    /// A cell for each lane, if `ty` is a number or a vector.
    fn split(&mut self, ty: TypeId, value: &[Temp]) -> Option<Value> {
        let (_, count) = self.unit.types.lanes(ty)?;
        Some(match *value {
            [whole] if count > 1 => (0..count).map(|it| self.lane_of(whole, it)).collect(),
            _ => value.to_vec(),
        })
    }

    fn join(&mut self, scalar: Scalar, lanes: Vec<Temp>) -> Value {
        if !scalar.is_float() || lanes.len() == 1 {
            return lanes;
        }
        let widths = vec![1; lanes.len()];
        vec![self.with_lanes(TOKEN, lanes, Lanes::Joined(widths))]
    }

    /// A vector's condition holds if its top bit is set, and a number's if any is.
    fn choose_lane(&mut self, condition: Temp, is_lane: bool, then: Temp, otherwise: Temp) -> Temp {
        let signed = Scalar::integer(self.type_of(condition).size(), true);
        let condition = self.convert(signed, condition);
        let op = match is_lane {
            true => CompareOp::Less,
            false => CompareOp::NotEqual,
        };
        let holds = self.compare_with(op, condition, 0);
        self.chosen(holds, &[otherwise, then], true)
    }

    /// The one of `choices` that `index` names. If that is no index, it only decides among them.
    fn chosen(&mut self, index: Temp, choices: &[Temp], is_index: bool) -> Temp {
        let index = match is_index {
            true => self.wrapping_with(BinaryOp::And, index, choices.len() as i128 - 1),
            false => self.temp(TOKEN, Op::Opaque(vec![index])),
        };
        let operands = [&[index], choices].concat();
        self.with_lanes(self.type_of(choices[0]), operands, Lanes::Chosen)
    }

    fn sum_of_products(&mut self, scalar: Scalar, a: &[Temp], b: &[Temp]) -> Temp {
        let mut sum = self.real(scalar, Real::Literal(0.0), &[]);
        for (a, b) in a.iter().zip(b) {
            let product = self.real(scalar, Real::Binary(BinaryOp::Multiply), &[*a, *b]);
            sum = self.real(scalar, Real::Binary(BinaryOp::Add), &[sum, product]);
        }
        sum
    }

    fn real(&mut self, scalar: Scalar, real: Real, operands: &[Temp]) -> Temp {
        let temp = self.number(scalar, operands.to_vec());
        self.note_real(temp, real, (scalar, 1));
        temp
    }

    fn number(&mut self, scalar: Scalar, operands: Vec<Temp>) -> Temp {
        self.temp(cell(scalar), Op::Opaque(operands))
    }

    fn with_lanes(&mut self, ty: Scalar, operands: Vec<Temp>, lanes: Lanes) -> Temp {
        let temp = self.temp(ty, Op::Opaque(operands));
        self.out.slice.lanes.insert(temp.0, lanes);
        temp
    }
}

fn cell(scalar: Scalar) -> Scalar {
    if scalar.is_float() { TOKEN } else { scalar }
}
