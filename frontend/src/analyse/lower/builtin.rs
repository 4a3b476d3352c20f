//! Lowers calls of built-in functions: the memory that they reach, and who must make them together.

use super::build::pointer;
use super::cells::TOKEN;
use super::{Lowering, Purpose, Value};
use crate::analyse::slice::{
    Access, Check, Collection, NULL, Op, Pointer, Step, SubGroupQuery, Temp,
};
use crate::ir::{
    self, BinaryOp, Builtin, BuiltinId, CompareOp, Effect, ExprId, ExprKind, Extent, Query, Scalar,
    Sharing, Type, TypeId, Unit,
};

/// Whether the flags of a barrier surely include `CLK_LOCAL_MEM_FENCE`.
fn has_local_fence(unit: &Unit, flags: ExprId) -> bool {
    match &unit[flags].kind {
        ExprKind::Named(name) => &**name == "CLK_LOCAL_MEM_FENCE",
        ExprKind::Convert(from) => has_local_fence(unit, *from),
        ExprKind::Binary(BinaryOp::Or, a, b) => {
            has_local_fence(unit, *a) || has_local_fence(unit, *b)
        }
        _ => false,
    }
}

impl Lowering<'_> {
    pub(super) fn builtin(&mut self, id: ExprId, builtin: &Builtin, arguments: &[ExprId]) -> Value {
        let unit = self.unit;
        let ty = unit[id].ty;
        if builtin.effect == Effect::Assume {
            return self.unknown(ty);
        }
        let values = self.operands(arguments);
        if let Some(result) = self.move_integers(id, builtin, arguments, &values) {
            return result;
        }
        for access in &builtin.accesses {
            self.builtin_access(id, access, unit[arguments[access.pointer]].ty, &values);
        }
        let result = match builtin.effect {
            Effect::Pure => match builtin.accesses[..] {
                [] => (self.integer_function(ty, builtin, arguments, &values))
                    .or_else(|| self.function_by_lanes(ty, builtin, arguments, &values))
                    .unwrap_or_else(|| self.float_function(ty, builtin, arguments, &values)),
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
            Effect::Query(Query::SubGroup) => match SubGroupQuery::of(builtin.id) {
                Some(query) => vec![self.temp(Scalar::UInt, Op::SubGroup(query))],
                None => self.shared(ty, builtin),
            },
            Effect::Query(query) => {
                let answer = self.query(query, values.first().map(|dimension| dimension[0]));
                vec![self.convert(self.integer(ty).unwrap_or(Scalar::UInt), answer)]
            }
            Effect::WorkGroup | Effect::SubGroup => {
                self.out.slice.has_barrier = true;
                let whole_group = builtin.effect == Effect::WorkGroup;
                (self.steps).push(Step::Check(id, Check::Barrier { whole_group }));
                if let (BuiltinId::barrier | BuiltinId::work_group_barrier, [flags]) =
                    (builtin.id, arguments)
                    && has_local_fence(unit, *flags)
                {
                    self.note_local_barrier();
                }
                let result = self.shared(ty, builtin);
                (self.collected(ty, builtin, &values, &result)).unwrap_or(result)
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
        };
        self.touch_through(id, builtin, (arguments, &values), &result);
        result
    }

    /// The result of `vloadN` or `vstoreN` of integers, whose lanes may be indices.
    fn move_integers(
        &mut self,
        site: ExprId,
        builtin: &Builtin,
        arguments: &[ExprId],
        values: &[Value],
    ) -> Option<Value> {
        let ty = match builtin.id {
            BuiltinId::vloadN => self.unit[site].ty,
            BuiltinId::vstoreN => self.unit[arguments[0]].ty,
            _ => return None,
        };
        self.integer(ty)
            .filter(|_| self.purpose == Purpose::Bounds)?;
        let ir::Access {
            pointer: at,
            writes,
            extent,
        } = builtin.accesses[0];
        let Extent::Indexed {
            index,
            stride,
            size,
            align,
        } = extent
        else {
            return None;
        };
        let to = self.unit.types.pointee(self.unit[arguments[at]].ty)?;
        let start = (pointer(&values[at]), to);
        let access = Access {
            pointer: self.moved(start, BinaryOp::Add, values[index][0], stride),
            skip: 0,
            size,
            align,
            writes,
        };
        self.steps.push(Step::Check(site, Check::Memory(access)));
        if writes {
            self.store_lanes(ty, to.space, access, &values[0]);
            return Some(Vec::new());
        }
        Some(self.load_lanes(ty, to.space, access))
    }

    /// The result of a group or sub-group function.
    fn shared(&mut self, ty: TypeId, builtin: &Builtin) -> Value {
        match builtin.id.sharing() {
            Sharing::Group => self.untracked(ty, || Op::Shared { whole_group: true }),
            Sharing::SubGroup => self.untracked(ty, || Op::Shared { whole_group: false }),
            Sharing::SameArguments | Sharing::None => self.unknown(ty),
        }
    }

    /// The same result, tied to the integers that it is picked from or is a sum of.
    fn collected(
        &mut self,
        ty: TypeId,
        builtin: &Builtin,
        values: &[Value],
        result: &[Temp],
    ) -> Option<Value> {
        use BuiltinId::*;
        let scalar = self
            .integer(ty)
            .filter(|_| self.purpose == Purpose::Bounds)?;
        let (is_sum, is_exclusive) = match builtin.id {
            work_group_broadcast
            | sub_group_broadcast
            | sub_group_shuffle
            | sub_group_shuffle_xor
            | intel_sub_group_shuffle
            | intel_sub_group_shuffle_xor
            | work_group_reduce_min
            | work_group_reduce_max
            | sub_group_reduce_min
            | sub_group_reduce_max => (false, false),
            work_group_reduce_add
            | work_group_scan_inclusive_add
            | sub_group_reduce_add
            | sub_group_scan_inclusive_add => (true, false),
            work_group_scan_exclusive_add | sub_group_scan_exclusive_add => (true, true),
            _ => return None,
        };
        let lanes = result.iter().zip(&values[0]).map(|(&own, &value)| {
            let collection = Collection {
                value,
                is_sum,
                is_exclusive,
                whole_group: builtin.effect == Effect::WorkGroup,
            };
            self.temp(scalar, Op::Collected(own, collection))
        });
        Some(lanes.collect())
    }

    fn builtin_access(
        &mut self,
        site: ExprId,
        access: &ir::Access,
        pointer_ty: TypeId,
        values: &[Value],
    ) {
        let types = &self.unit.types;
        let Some(to) = types.pointee(pointer_ty) else {
            return self.abandon();
        };
        let (start, element) = (pointer(&values[access.pointer]), types.layout(to.ty));
        let check = |this: &mut Self, pointer, size, align| {
            let access = Access {
                pointer,
                skip: 0,
                size,
                align,
                writes: access.writes,
            };
            this.steps.push(Step::Check(site, Check::Memory(access)));
            if access.writes {
                this.note_transfer(to.space, access, Some(0..size), Vec::new());
            }
        };
        match access.extent {
            Extent::Pointee => check(self, start, element.size, element.align),
            Extent::Indexed {
                index,
                stride,
                size,
                align,
            } => {
                let moved = self.moved((start, to), BinaryOp::Add, values[index][0], stride);
                check(self, moved, size, align);
            }
            Extent::Block { lanes, align } => {
                let most = self.temp(Scalar::UInt, Op::SubGroup(SubGroupQuery::MaxSize));
                let most = self.convert(Scalar::Long, most);
                let count = self.wrapping_with(BinaryOp::Multiply, most, lanes.into());
                let last = self.wrapping_with(BinaryOp::Subtract, count, 1);
                let last = self.moved((start, to), BinaryOp::Add, last, element.size);
                // A twin checks only the elements of work-items that exist, so a failure here is
                // never certain.
                let is_whole = self.temp(Scalar::Bool, Op::Shared { whole_group: true });
                let first_and_last = |this: &mut Self| {
                    check(this, start, element.size, align);
                    check(this, last, element.size, element.align);
                };
                self.branch(is_whole, first_and_last, |_| {});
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
}
