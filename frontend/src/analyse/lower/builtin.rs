//! Lowers calls of built-in functions: the memory that they reach, and the integer results that
//! indices are made of.

use super::build::pointer;
use super::cells::TOKEN;
use super::{Lowering, Value};
use crate::analyse::slice::{Access, Check, NULL, Op, Pointer, Step, Temp};
use crate::ir::{
    self, BinaryOp, Builtin, CompareOp, Effect, ExprId, Extent, ImageKind, Query, Scalar, Type,
    TypeId,
};

impl Lowering<'_> {
    pub(super) fn builtin(&mut self, id: ExprId, builtin: &Builtin, arguments: &[ExprId]) -> Value {
        let unit = self.unit;
        let ty = unit[id].ty;
        if builtin.effect == Effect::Assume {
            return self.unknown(ty);
        }
        let values = self.operands(arguments);
        for access in &builtin.accesses {
            self.builtin_access(id, access, unit[arguments[access.pointer]].ty, &values);
        }
        match builtin.effect {
            Effect::Pure => match builtin.accesses[..] {
                [] => (self.integer_function(ty, &builtin.name, arguments, &values))
                    .unwrap_or_else(|| self.opaque(ty, &values.concat())),
                [
                    ir::Access {
                        pointer: at,
                        writes: false,
                        ..
                    },
                ] => {
                    let loaded = self.temp(TOKEN, Op::Load(pointer(&values[at])));
                    self.opaque(ty, &[values.concat(), vec![loaded]].concat())
                }
                _ => self.unknown(ty),
            },
            Effect::Query(Query::SubGroup) => self.unknown(ty),
            Effect::Query(query) => {
                let answer = self.query(query, values.first().map(|dimension| dimension[0]));
                vec![self.convert(self.integer(ty).unwrap_or(Scalar::UInt), answer)]
            }
            Effect::WorkGroup | Effect::SubGroup => {
                self.out.slice.has_barrier = true;
                self.steps.push(Step::Check(
                    id,
                    Check::Barrier {
                        whole_group: builtin.effect == Effect::WorkGroup,
                    },
                ));
                self.unknown(ty)
            }
            Effect::ReadImage(sample) | Effect::WriteImage(sample) => {
                let coordinates = match (
                    unit.type_of(arguments[0]),
                    self.integer(unit[arguments[1]].ty),
                ) {
                    (Type::Image(kind, _), Some(_)) => values[1][..kind.axes()].to_vec(),
                    _ => Vec::new(),
                };
                let writes = matches!(builtin.effect, Effect::WriteImage(_));
                self.steps.push(Step::Check(
                    id,
                    Check::Pixel {
                        image: values[0][0],
                        coordinates,
                        sample,
                        writes,
                    },
                ));
                self.unknown(ty)
            }
            Effect::ToSpace => {
                let (is_there, null) = (self.temp(Scalar::Bool, Op::Unknown), self.start_of(NULL));
                vec![
                    self.select(is_there, values[0][0], null.window),
                    self.select(is_there, values[0][1], null.offset),
                ]
            }
            Effect::Atomic | Effect::Fence | Effect::Print | Effect::Assume | Effect::Unknown => {
                self.unknown(ty)
            }
        }
    }

    fn builtin_access(
        &mut self,
        site: ExprId,
        access: &ir::Access,
        pointer_ty: TypeId,
        values: &[Value],
    ) {
        let types = &self.unit.types;
        let Some(element) = types
            .pointee(pointer_ty)
            .map(|pointee| types.layout(pointee.ty))
        else {
            return self.abandon();
        };
        let start = pointer(&values[access.pointer]);
        let check = |this: &mut Self, pointer, size, align| {
            this.steps.push(Step::Check(
                site,
                Check::Memory(Access {
                    pointer,
                    skip: 0,
                    size,
                    align,
                    writes: access.writes,
                }),
            ));
        };
        match access.extent {
            Extent::Pointee => check(self, start, element.size, element.align),
            Extent::Indexed {
                index,
                stride,
                size,
                align,
            } => {
                let moved = self.moved(start, BinaryOp::Add, values[index][0], stride);
                check(self, moved, size, align);
            }
            Extent::Counted { count, stride } => {
                let count = self.convert(Scalar::ULong, values[count][0]);
                let stride = match stride {
                    Some(stride) => self.convert(Scalar::ULong, values[stride][0]),
                    None => self.constant(Scalar::ULong, 1),
                };
                let first_and_last = |this: &mut Self| {
                    check(this, start, element.size, element.align);
                    let gaps = this.wrapping_with(BinaryOp::Subtract, count, 1);
                    let elements = this.wrapping(BinaryOp::Multiply, gaps, stride);
                    let elements = this.convert(Scalar::Long, elements);
                    let bytes =
                        this.wrapping_with(BinaryOp::Multiply, elements, element.size.into());
                    let last = this.wrapping(BinaryOp::Add, start.offset, bytes);
                    // Beyond these the product could wrap around into bounds.
                    let few = this.compare_with(CompareOp::Less, count, 1 << 32);
                    let near = this.compare_with(CompareOp::Less, stride, 1 << 24);
                    let is_exact = this.wrapping(BinaryOp::And, few, near);
                    let anywhere = this.temp(Scalar::Long, Op::Undefined);
                    this.branch(
                        is_exact,
                        |this| {
                            check(
                                this,
                                Pointer {
                                    offset: last,
                                    ..start
                                },
                                element.size,
                                element.align,
                            )
                        },
                        |this| {
                            this.steps.push(Step::Check(
                                site,
                                Check::Lane {
                                    index: anywhere,
                                    lanes: 0,
                                },
                            ))
                        },
                    );
                };
                self.branch(count, first_and_last, |_| {});
            }
        }
    }

    fn query(&mut self, query: Query, dimension: Option<Temp>) -> Temp {
        let size_t = self.unit.types.size_t;
        let ask = |this: &mut Self, query, dimension| {
            let dimension = this.constant(Scalar::UInt, dimension);
            this.temp(size_t, Op::Query(query, dimension))
        };
        match (query, dimension) {
            (Query::GlobalLinearId | Query::LocalLinearId, _) => {
                let is_global = query == Query::GlobalLinearId;
                let mut linear = self.constant(size_t, 0);
                for dimension in [2, 1, 0] {
                    let size = ask(
                        self,
                        if is_global {
                            Query::GlobalSize
                        } else {
                            Query::LocalSize
                        },
                        dimension,
                    );
                    let mut id = ask(
                        self,
                        if is_global {
                            Query::GlobalId
                        } else {
                            Query::LocalId
                        },
                        dimension,
                    );
                    if is_global {
                        let offset = ask(self, Query::GlobalOffset, dimension);
                        id = self.wrapping(BinaryOp::Subtract, id, offset);
                    }
                    linear = self.wrapping(BinaryOp::Multiply, linear, size);
                    linear = self.wrapping(BinaryOp::Add, linear, id);
                }
                linear
            }
            (_, Some(dimension)) => self.temp(size_t, Op::Query(query, dimension)),
            (_, None) => ask(self, query, 0),
        }
    }

    /// The result of a pure function from integers or an image to integers, if it is one that
    /// the slice follows.
    fn integer_function(
        &mut self,
        ty: TypeId,
        name: &str,
        arguments: &[ExprId],
        values: &[Value],
    ) -> Option<Value> {
        let (scalar, (_, lanes)) = (self.integer(ty)?, self.unit.types.lanes(ty)?);
        if let Type::Image(kind, _) = self.unit.type_of(*arguments.first()?) {
            return self.image_size(scalar, name, kind, values[0][0]);
        }
        if arguments
            .iter()
            .any(|argument| self.integer(self.unit[*argument].ty).is_none())
        {
            return None;
        }
        match name {
            "select" if lanes > 1 => {
                Some(self.select_lanes(ty, &values[2], &values[1], &values[0]))
            }
            "any" | "all" => {
                let op = if name == "any" {
                    BinaryOp::Or
                } else {
                    BinaryOp::And
                };
                let signs: Vec<Temp> = values[0]
                    .iter()
                    .map(|lane| self.compare_with(CompareOp::Less, *lane, 0))
                    .collect();
                Some(vec![
                    signs
                        .into_iter()
                        .reduce(|all, sign| self.wrapping(op, all, sign))?,
                ])
            }
            _ if name.starts_with("as_") && values[0].len() != usize::from(lanes) => None,
            _ => (0..usize::from(lanes))
                .map(|lane| {
                    let operands: Vec<Temp> = values
                        .iter()
                        .map(|value| value[lane % value.len()])
                        .collect();
                    self.lane_function(scalar, name, &operands)
                })
                .collect(),
        }
    }

    fn image_size(
        &mut self,
        ty: Scalar,
        name: &str,
        kind: ImageKind,
        image: Temp,
    ) -> Option<Value> {
        let mut extent = |axis| self.temp(ty, Op::ImageExtent(image, axis));
        Some(match name {
            "get_image_width" => vec![extent(0)],
            "get_image_height" => vec![extent(1)],
            "get_image_depth" => vec![extent(2)],
            "get_image_array_size" => vec![extent(kind.axes() as u8 - 1)],
            "get_image_dim" if kind == ImageKind::Image3d => {
                vec![extent(0), extent(1), extent(2), self.constant(ty, 0)]
            }
            "get_image_dim" => vec![extent(0), extent(1)],
            _ => return None,
        })
    }

    fn lane_function(&mut self, ty: Scalar, name: &str, operands: &[Temp]) -> Option<Temp> {
        Some(match (name, operands) {
            ("min", &[a, b]) => self.extreme(CompareOp::Less, a, b),
            ("max", &[a, b]) => self.extreme(CompareOp::Greater, a, b),
            ("clamp", &[value, least, greatest]) => {
                let raised = self.extreme(CompareOp::Greater, value, least);
                let clamped = self.extreme(CompareOp::Less, raised, greatest);
                let is_defined = self.compare(CompareOp::LessEqual, least, greatest);
                self.defined_if(is_defined, clamped)
            }
            ("select", &[otherwise, then, condition]) => self.select(condition, then, otherwise),
            ("abs", &[value]) => {
                let zero = self.constant(self.type_of(value), 0);
                let size = self.difference(ty, value, zero);
                // Some drivers negate the least value as a signed number.
                let (least, _) = self.type_of(value).range();
                let is_defined = self.compare_with(
                    CompareOp::GreaterEqual,
                    value,
                    least + i128::from(least < 0),
                );
                self.defined_if(is_defined, size)
            }
            ("abs_diff", &[a, b]) if !self.type_of(a).is_signed() => self.difference(ty, a, b),
            ("hadd", &[a, b]) if ty.size() < 8 => self.high_part(BinaryOp::Add, a, b, 1),
            ("mul_hi", &[a, b]) if ty.size() < 8 => {
                self.high_part(BinaryOp::Multiply, a, b, 8 * ty.size())
            }
            ("mul24", &[a, b]) => self.product_of_24_bits(a, b),
            ("mad24", &[a, b, c]) => {
                let product = self.product_of_24_bits(a, b);
                self.wrapping(BinaryOp::Add, product, c)
            }
            ("sub_sat", &[a, b]) if !ty.is_signed() => {
                let taken = self.extreme(CompareOp::Less, a, b);
                self.wrapping(BinaryOp::Subtract, a, taken)
            }
            ("clz", &[value]) => self.temp(ty, Op::LeadingZeros(value)),
            (_, &[mut value]) if name.starts_with("convert_") || name.starts_with("as_") => {
                if name.contains("_sat") {
                    let from = self.type_of(value);
                    let least = self.constant(from, from.range().0.max(ty.range().0));
                    let greatest = self.constant(from, from.range().1.min(ty.range().1));
                    value = self.extreme(CompareOp::Greater, value, least);
                    value = self.extreme(CompareOp::Less, value, greatest);
                }
                self.convert(ty, value)
            }
            _ => return None,
        })
    }

    /// `a` if it compares so to `b`, else `b`.
    fn extreme(&mut self, op: CompareOp, a: Temp, b: Temp) -> Temp {
        let wins = self.compare(op, a, b);
        self.select(wins, a, b)
    }

    /// How far apart two values are, as the unsigned type `ty`.
    fn difference(&mut self, ty: Scalar, a: Temp, b: Temp) -> Temp {
        let is_less = self.compare(CompareOp::Less, a, b);
        let (a, b) = (self.convert(ty, a), self.convert(ty, b));
        let (up, down) = (
            self.wrapping(BinaryOp::Subtract, b, a),
            self.wrapping(BinaryOp::Subtract, a, b),
        );
        self.select(is_less, up, down)
    }

    /// The whole result of an operator on values of at most 32 bits, less its low bits.
    fn high_part(&mut self, op: BinaryOp, a: Temp, b: Temp, low_bits: u64) -> Temp {
        let ty = self.type_of(a);
        let [a, b] = [a, b].map(|value| self.convert(Scalar::integer(8, ty.is_signed()), value));
        let whole = self.wrapping(op, a, b);
        let high = self.wrapping_with(BinaryOp::ShiftRight, whole, low_bits.into());
        self.convert(ty, high)
    }

    fn product_of_24_bits(&mut self, a: Temp, b: Temp) -> Temp {
        let (least, greatest) = if self.type_of(a).is_signed() {
            (-1 << 23, (1 << 23) - 1)
        } else {
            (0, (1 << 24) - 1)
        };
        let mut product = self.wrapping(BinaryOp::Multiply, a, b);
        for factor in [a, b] {
            for (op, limit) in [
                (CompareOp::GreaterEqual, least),
                (CompareOp::LessEqual, greatest),
            ] {
                let fits = self.compare_with(op, factor, limit);
                product = self.defined_if(fits, product);
            }
        }
        product
    }

    /// `value` where the condition holds; elsewhere the driver chooses.
    fn defined_if(&mut self, condition: Temp, value: Temp) -> Temp {
        let anything = self.temp(self.type_of(value), Op::Undefined);
        self.select(condition, value, anything)
    }
}
