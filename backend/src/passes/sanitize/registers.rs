//! Reads of registers that have no value yet.
//!
//! Each register that is declared without one gets a mask, with a bit for each 64th of its bytes.
//! A read is a mistake if none of its bits is set, so a struct may be copied while parts are unset.

use std::collections::{HashMap, HashSet};
use std::mem;

use clasp_frontend::ir::{BinaryOp, LogicalOp, Scalar, Type};
use clasp_frontend::lint::Lint;

use super::Sanitizer;
use crate::lir::{Block, Expr, ExprKind, Function, Home, Lanes, Place, Stmt, StmtKind, VarId};
use crate::shadow::Kind;

impl Sanitizer<'_> {
    pub(super) fn check_registers(&mut self, function: &mut Function) {
        let mut masks = HashMap::new();
        function.walk(&mut |stmt| {
            if let StmtKind::Declare(var, None) = stmt.kind
                && self.module[var].is_register
                && self.module.types.layout(self.module[var].ty.ty).size > 0
                && self.checks(Lint::Uninitialized)
            {
                let ulong = self.ulong();
                masks.insert(var, self.module.register("set", ulong, Home::Function));
            }
        });
        if !masks.is_empty() {
            let mut registers = Registers {
                sanitizer: self,
                masks,
                surely_set: HashSet::new(),
            };
            registers.block(&mut function.body);
        }
    }
}

/// The register that `stmt` broadcasts, which only one work-item needs to have set.
fn offered_register(stmt: &Stmt) -> Option<VarId> {
    match (&stmt.kind, stmt.builtin()?.id.takes_peers_value()) {
        (StmtKind::Call(call), true) => call.arguments[0].register(),
        _ => None,
    }
}

struct Registers<'a, 'b> {
    sanitizer: &'a mut Sanitizer<'b>,
    masks: HashMap<VarId, VarId>,
    /// Those that need no check here.
    surely_set: HashSet<VarId>,
}

impl Registers<'_, '_> {
    fn block(&mut self, block: &mut Block) {
        let at_start = self.surely_set.clone();
        for mut stmt in mem::take(block) {
            let mut checks = Vec::new();
            let offered = offered_register(&stmt);
            stmt.exprs(&mut |expr| {
                if offered.is_none() || expr.register() != offered {
                    self.check(&stmt, expr, &mut checks);
                }
            });
            if let StmtKind::Load(_, place) = &stmt.kind {
                self.check_place(&stmt, place, &mut checks);
            }
            match &mut stmt.kind {
                StmtKind::Block(_, body) => self.block(body),
                StmtKind::If(_, then, otherwise) => {
                    let set = [then, otherwise].map(|side| self.branch(side));
                    self.surely_set = &set[0] & &set[1];
                }
                StmtKind::Case(_) => self.surely_set.clone_from(&at_start),
                StmtKind::Label(_) => self.surely_set.clear(),
                _ => stmt.blocks_mut(&mut |inner| drop(self.branch(inner))),
            }
            match &mut stmt.kind {
                StmtKind::Loop(repeat) => repeat.head.append(&mut checks),
                _ => block.append(&mut checks),
            }
            let updates = self.updates(&stmt);
            block.push(stmt);
            block.extend(updates);
        }
    }

    /// Rewrites statements that may not run, and gives what is set after them.
    fn branch(&mut self, block: &mut Block) -> HashSet<VarId> {
        let before = self.surely_set.clone();
        self.block(block);
        mem::replace(&mut self.surely_set, before)
    }

    /// The statements that bring the masks up to date after `stmt`.
    fn updates(&mut self, stmt: &Stmt) -> Block {
        let mut changed = Vec::new();
        match (&stmt.kind, stmt.target()) {
            (StmtKind::Store(..) | StmtKind::Assembly(_), _) => {
                stmt.places(&mut |place| {
                    changed.extend(place.variable().map(|it| (it, Some(place))))
                });
            }
            (_, target) => changed.extend(target.map(|var| (var, None))),
        }
        let each = changed.into_iter();
        each.filter_map(|(var, part)| self.update(stmt, var, part))
            .collect()
    }

    fn update(&mut self, stmt: &Stmt, var: VarId, part: Option<&Place>) -> Option<Stmt> {
        let &mask = self.masks.get(&var)?;
        let bits = match (&stmt.kind, part) {
            (StmtKind::Declare(_, None), _) => {
                self.surely_set.remove(&var);
                0
            }
            _ if self.surely_set.contains(&var) => return None,
            (_, Some(part)) => self.bits(var, part).1,
            (_, None) => {
                self.surely_set.insert(var);
                u64::MAX
            }
        };
        let module = &mut *self.sanitizer.module;
        let mut value = module.int(bits, Scalar::ULong);
        if part.is_some() {
            value = module.read(mask).binary(BinaryOp::Or, value);
        }
        Some(StmtKind::Assign(mask, value).into())
    }

    /// The first byte of a part of `var`, and its bits in the mask.
    fn bits(&self, var: VarId, place: &Place) -> (u64, u64) {
        let module = &self.sanitizer.module;
        let (types, mut ty, mut first) = (&module.types, module[var].ty.ty, 0);
        let scale = types.layout(ty).size.div_ceil(64);
        for &(record, index) in &place.members {
            let member = &types[record].members[index];
            (first, ty) = (first + member.offset, member.ty);
        }
        let range = |first: u64, size: u64| {
            let bits = first / scale..(first + size).div_ceil(scale);
            bits.fold(0, |mask, bit| mask | 1 << bit)
        };
        let bits = match (&place.lanes, types.lanes(ty)) {
            (Lanes::Picked(lanes), Some((lane, _))) => lanes.iter().fold(0, |mask, &at| {
                mask | range(first + u64::from(at) * lane.size(), lane.size())
            }),
            _ => range(first, types.layout(ty).size),
        };
        (first, bits)
    }

    /// Checks the reads in `expr`, each under the conditions for which it is evaluated.
    fn check(&mut self, stmt: &Stmt, expr: &Expr, out: &mut Block) {
        let types = &self.sanitizer.module.types;
        let is_scalar = |first: &Expr| !matches!(types[first.ty], Type::Vector(..));
        let (condition, sides) = match &expr.kind {
            ExprKind::Select(all) if is_scalar(&all[0]) => {
                (&all[0], [Some(&all[1]), Some(&all[2])])
            }
            ExprKind::Logical(op, both) if is_scalar(&both[0]) => match op {
                LogicalOp::And => (&both[0], [Some(&both[1]), None]),
                LogicalOp::Or => (&both[0], [None, Some(&both[1])]),
            },
            kind => {
                if let ExprKind::Read(place) = kind {
                    self.check_place(stmt, place, out);
                }
                return expr.operands(&mut |operand| self.check(stmt, operand, out));
            }
        };
        self.check(stmt, condition, out);
        let [then, otherwise] = sides.map(|side| {
            let mut checks = Vec::new();
            side.inspect(|side| self.check(stmt, side, &mut checks));
            checks
        });
        if !then.is_empty() || !otherwise.is_empty() {
            out.push(StmtKind::If(condition.clone(), then, otherwise).into());
        }
    }

    fn check_place(&mut self, stmt: &Stmt, place: &Place, out: &mut Block) {
        let var = place.variable().filter(|it| !self.surely_set.contains(it));
        let Some((&var, &mask)) = var.and_then(|var| self.masks.get_key_value(&var)) else {
            return;
        };
        let ((first, bits), sanitizer) = (self.bits(var, place), &mut *self.sanitizer);
        if bits == 0 {
            return;
        }
        let site = sanitizer.site(Some(stmt), sanitizer.module[var].origin);
        let offset = if place.members.is_empty() {
            u64::MAX
        } else {
            first
        };
        let report = sanitizer.find(Kind::Unset, site, offset);
        let bits = sanitizer.module.int(bits, Scalar::ULong);
        let set = sanitizer.module.read(mask).binary(BinaryOp::And, bits);
        out.push(Stmt::when(sanitizer.module.not(set), [report]));
    }
}
