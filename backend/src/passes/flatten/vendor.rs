//! Inline assembly, and Intel's block reads and writes.

use clasp_frontend::ir::{self, BinaryOp, BuiltinId, ExprId, Scalar, Type, TypeId};

use super::Flatten;
use crate::lir::{Assembly, Expr, ExprKind, StmtKind};

impl<'a> Flatten<'a> {
    /// A statement that keeps to registers writes temporaries, which are then stored as any value is.
    pub(super) fn assembly(&mut self, source: &'a ir::Assembly) {
        let lvalues: Vec<_> = source.outputs.iter().map(|it| self.output(it.1)).collect();
        let values = self.operands(&Vec::from_iter(source.inputs.iter().map(|it| it.1)));
        let (mut outputs, mut stores) = (Vec::new(), Vec::new());
        for ((how, id), lvalue) in source.outputs.iter().zip(lvalues) {
            if source.hazard.is_some() {
                outputs.push((how.clone(), lvalue.place));
                continue;
            }
            let start = match ir::Assembly::is_read(how) {
                true => self.read(&lvalue),
                false => Expr::zero(self.unit[*id].ty),
            };
            let register = self.set_temporary(start);
            outputs.push((how.clone(), self.module.place(register)));
            stores.push((lvalue, register));
        }
        let constraints = source.inputs.iter().map(|(how, _)| how.clone());
        self.push(StmtKind::Assembly(Box::new(Assembly {
            is_volatile: source.is_volatile,
            keeps_to_registers: source.hazard.is_none(),
            reads_carry: source.reads_carry,
            template: source.template.clone(),
            outputs,
            inputs: constraints.zip(values).collect(),
            clobbers: source.clobbers.clone(),
        })));
        for (lvalue, register) in stores {
            self.write(lvalue, self.module.read(register));
        }
    }

    /// A block read or write as the accesses of single elements that define it. A twin can check
    /// those one by one, and needs neither a whole sub-group nor the block's alignment for them.
    pub(super) fn block_transfer(&mut self, site: ExprId, ty: TypeId, values: Vec<Expr>) -> Expr {
        let mut values = Vec::from_iter(values.into_iter().map(|value| self.keep(value)));
        let (start, written) = (values.remove(0), values.pop());
        let whole = written.as_ref().map_or(ty, |value| value.ty);
        let (_, lanes) = self.unit.types.lanes(whole).expect("it moves numbers");
        let uint = self.module.scalar(Scalar::UInt);
        let [own, stride] = [
            BuiltinId::get_sub_group_local_id,
            BuiltinId::get_max_sub_group_size,
        ]
        .map(|id| self.module.builtin(id, Vec::new(), uint));
        let mut parts = Vec::new();
        for lane in 0..lanes {
            let skipped =
                (stride.clone()).binary(BinaryOp::Multiply, self.module.uint(lane.into()));
            let pointer = start
                .clone()
                .offset(own.clone().binary(BinaryOp::Add, skipped));
            let place = self.module.deref(pointer);
            match written.clone() {
                Some(value) if lanes == 1 => self.write_place(site, place, value),
                Some(value) => {
                    let part = self.module.lanes(value, &[lane]);
                    self.write_place(site, place, part);
                }
                None => parts.push(self.read_place(site, place)),
            }
        }
        match self.unit.types[ty] {
            Type::Vector(..) => Expr::new(ExprKind::Vector(parts), ty),
            _ => parts.pop().unwrap_or(Expr::zero(ty)),
        }
    }
}
