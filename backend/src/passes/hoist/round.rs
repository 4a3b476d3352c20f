//! Follows one round of a loop, and gathers what must hold for its accesses to need no checks.

use std::collections::{HashMap, HashSet};

use clasp_frontend::analyse::Checks;
use clasp_frontend::ir::{BinaryOp, CompareOp, Extent, Qualified, Scalar, Space, Type};

use super::Version;
use super::affine::{Affine, Need, Values, increment, integer, reduced};
use super::invariant::Writes;
use crate::lir::{
    Block, Expr, ExprKind, Home, Lanes, Loop, Module, Place, Root, Routine, Stmt, StmtKind, VarId,
    contains, walk,
};
use crate::passes::guard::GREATEST_ALIGNMENT;

pub struct Round<'a> {
    module: &'a mut Module,
    checks: &'a Checks,
    values: Values<'a>,
    /// `None` while the round is followed only to find the variables that it steps.
    writes: Option<Writes>,
    /// The loads that now stand before the loop.
    before: Block,
    /// The register that says whether all tests so far have passed.
    is_safe: VarId,
    /// The number of the last round, as a `long`, once the loop's test has been passed.
    last: Option<Expr>,
    /// The start and the slope of a counter that the loop's test keeps from wrapping around.
    bounded_counter: Option<(VarId, i128)>,
    /// Whether the current statement runs at least once whenever the loop is reached.
    is_certain: bool,
    removed_checks: usize,
}

/// `size` bytes, `first` bytes after a pointer that must be a multiple of `align`.
struct Footprint {
    pointer: Expr,
    first: u64,
    size: u64,
    align: u64,
    writes: bool,
}

impl Round<'_> {
    /// The loop without the checks that one test can replace; `None` if there are none.
    pub(super) fn version(module: &mut Module, checks: &Checks, repeat: &Loop) -> Option<Version> {
        let changed = &targets([&repeat.head, &repeat.body, &repeat.step]);
        let mut unchanged = HashMap::new();
        for &var in changed.iter().filter(|var| module[**var].is_register) {
            unchanged.insert(var, Affine::fixed(module.read(var)));
        }
        let int = module.scalar(Scalar::Int);
        let is_safe = module.register("fits", int, Home::Temporary);
        let mut round = Round {
            before: vec![StmtKind::Assign(is_safe, module.int(1, Scalar::Int)).into()],
            module,
            checks,
            values: Values {
                changed,
                known: unchanged,
            },
            writes: None,
            is_safe,
            last: None,
            bounded_counter: None,
            is_certain: false,
            removed_checks: 0,
        };
        let mut fast = repeat.clone();
        round.block(&mut fast.head);
        round.body_and_step(&mut fast);
        round.start_with_induction_variables();

        round.writes = Some(Writes::of(round.module, repeat, changed));
        let is_plain = |it: &Stmt| matches!(it.kind, StmtKind::Assign(..) | StmtKind::Load(..));
        round.is_certain = repeat.head.iter().all(is_plain);
        round.block(&mut fast.head);
        round.is_certain = false;
        round.count_rounds(repeat.test.as_ref()?)?;
        round.body_and_step(&mut fast);
        (round.removed_checks > 0).then(|| Version {
            is_safe: round.module.read(is_safe),
            before: round.before,
            fast,
        })
    }

    /// Goes from the values after a round, in terms of those before it, to those of any round.
    fn start_with_induction_variables(&mut self) {
        for (var, next) in std::mem::take(&mut self.values.known) {
            if let Some(slope) = increment(self.module, self.values.changed, var, &next.start) {
                let mut value = Affine::fixed(self.module.read(var));
                value.slope = Some(slope);
                self.values.set(var, Some(value));
            }
        }
    }

    fn require(&mut self, test: Expr) {
        let both = self.module.read(self.is_safe).binary(BinaryOp::And, test);
        self.before
            .push(StmtKind::Assign(self.is_safe, both).into());
    }

    /// Estimates the number of the last round, and requires that the loop's test fails after it.
    /// So a wrong estimate only makes the slow loop run.
    fn count_rounds(&mut self, test: &Expr) -> Option<()> {
        let ExprKind::Compare(op, sides) = &test.kind else {
            return None;
        };
        let module = &mut *self.module;
        integer(module, sides[0].ty)?;
        let [left, right] = [0, 1].map(|side| self.values.of(module, &sides[side]));
        let (left, right) = (left?, right?);
        let (counter, bound, is_swapped) = match (&left.slope, &right.slope) {
            (Some(_), None) => (left, right.start, false),
            (None, Some(_)) => (right, left.start, true),
            _ => return None,
        };
        let (rises, is_strict) = match op {
            CompareOp::Less => (!is_swapped, true),
            CompareOp::LessEqual => (!is_swapped, false),
            CompareOp::Greater => (is_swapped, true),
            CompareOp::GreaterEqual => (is_swapped, false),
            CompareOp::NotEqual => (true, true),
            CompareOp::Equal => return None,
        };
        let [uint, long] = [Scalar::UInt, Scalar::Long].map(|scalar| module.scalar(scalar));
        let slope = reduced(module, counter.slope?, bound.ty);
        // A counter that is below some value can always go up by one.
        let unit = if rises { 1 } else { -1 };
        if is_strict && *op != CompareOp::NotEqual && slope.literal() == Some(unit) {
            self.bounded_counter = counter.start.register().map(|var| (var, unit));
        }
        let gap = (bound.clone().convert(uint))
            .binary(BinaryOp::Subtract, counter.start.clone().convert(uint));
        let [gap, stride] = [gap, slope.clone().convert(uint)].map(|it| match rises {
            true => it,
            false => Expr::zero(uint).binary(BinaryOp::Subtract, it),
        });
        let gap = gap.binary(BinaryOp::Subtract, module.uint(is_strict.into()));
        let estimate = Routine::Divide(BinaryOp::Divide).call(vec![gap, stride], uint);
        let last = module.register("last", long, Home::Temporary);
        self.before
            .push(StmtKind::Assign(last, estimate.convert(long)).into());

        let last = module.read(last);
        let rounds = (last.clone()).binary(BinaryOp::Add, module.int(1, Scalar::Long));
        let moved = (slope.binary(BinaryOp::Multiply, rounds.clone())).convert(bound.ty);
        let mut at_end = [counter.start.binary(BinaryOp::Add, moved), bound];
        at_end.rotate_left(is_swapped.into());
        let goes_on = Expr::new(ExprKind::Compare(*op, at_end.into()), test.ty);
        let most = module.int(i32::MAX, Scalar::Long);
        let mut tests = vec![
            module.compare(last.clone(), CompareOp::LessEqual, most),
            module.not(goes_on),
        ];
        tests.extend((counter.needs.into_iter()).map(|need| need.holds(module, &rounds)));
        tests.into_iter().for_each(|test| self.require(test));
        self.last = Some(last);
        Some(())
    }

    fn body_and_step(&mut self, repeat: &mut Loop) {
        self.block(&mut repeat.body);
        if contains(&repeat.body, &|it| matches!(it.kind, StmtKind::Continue)) {
            self.forget(targets([&repeat.body]));
        }
        self.block(&mut repeat.step);
    }

    fn forget(&mut self, vars: HashSet<VarId>) {
        self.values.known.retain(|var, _| !vars.contains(var));
    }

    /// An access under a condition keeps its check: the condition is often what keeps it in bounds.
    fn block(&mut self, block: &mut Block) {
        for stmt in block {
            if self.writes.is_some() && stmt.only_if.is_empty() {
                self.load_early(stmt);
                self.check_early(stmt);
            }
            match &mut stmt.kind {
                StmtKind::Block(_, inner) => self.block(inner),
                StmtKind::Assign(var, value) | StmtKind::Declare(var, Some(value))
                    if self.module[*var].is_register && stmt.only_if.is_empty() =>
                {
                    let value = self.values.of(self.module, value);
                    let value = value.filter(|it| it.start.ty == self.module[*var].ty.ty);
                    self.values.set(*var, value);
                }
                _ => {
                    let mut vars = HashSet::from_iter(stmt.target());
                    stmt.blocks(&mut |inner| vars.extend(targets([inner])));
                    self.forget(vars);
                }
            }
        }
    }

    fn is_checked(&self, stmt: &Stmt) -> bool {
        stmt.is_access() && (stmt.site).is_some_and(|site| self.checks.contains(site))
    }

    fn check_early(&mut self, stmt: &mut Stmt) -> Option<()> {
        let footprint = self.is_checked(stmt).then(|| self.footprint(stmt))??;
        let pointer = self.values.of(self.module, &footprint.pointer)?;
        // What comes before the loop's test runs once more than the rest.
        if pointer.slope.is_some() && self.last.is_none() {
            return None;
        }
        self.require_inside(pointer, &footprint);
        stmt.is_proved = true;
        self.removed_checks += 1;
        Some(())
    }

    /// Moves the load of an integer that is the same in all rounds before the loop.
    fn load_early(&mut self, stmt: &mut Stmt) -> Option<()> {
        let StmtKind::Load(to, place) = &stmt.kind else {
            return None;
        };
        let (to, mut place, footprint) = (*to, place.clone(), self.footprint(stmt)?);
        integer(self.module, place.ty.ty).filter(|_| !place.ty.is_volatile)?;
        let rivals = self.writes.as_ref()?.rivals(place.ty.space)?;
        let pointer = self.values.of(self.module, &footprint.pointer);
        let pointer = pointer.filter(|pointer| pointer.slope.is_none())?;
        place.operands_mut(&mut |operand| *operand = pointer.start.clone());
        for rival in rivals {
            let (both, int) = (
                vec![pointer.start.clone(), rival],
                self.module.scalar(Scalar::Int),
            );
            self.require(Routine::AreApart(Space::Global).call(both, int));
        }
        // A proof of the load may rest on tests that now come after it.
        if !self.is_certain || self.is_checked(stmt) {
            self.require_inside(pointer, &footprint);
        }
        self.removed_checks += usize::from(self.is_checked(stmt));

        let early = self.module.temporary(place.ty.ty);
        let zero = StmtKind::Assign(early, Expr::zero(place.ty.ty));
        let load = Stmt::from(StmtKind::Load(early, place)).at(stmt.span);
        let load = Stmt::when(self.module.read(self.is_safe), [load.proved()]);
        self.before.extend([zero.into(), load]);
        *stmt = Stmt::from(StmtKind::Assign(to, self.module.read(early))).at(stmt.span);
        Some(())
    }

    fn require_inside(&mut self, pointer: Affine, footprint: &Footprint) {
        let module = &mut *self.module;
        let zero = module.int(0, Scalar::Long);
        let last = self.last.clone().unwrap_or(zero.clone());
        let to = module.types.pointee(pointer.start.ty);
        let space = to.expect("it is a pointer").space;
        let arguments = vec![
            pointer.start,
            pointer.slope.unwrap_or(zero),
            last.clone(),
            module.size(footprint.first),
            module.size(footprint.size),
            module.uint(footprint.align.min(GREATEST_ALIGNMENT) as u32),
            module.int(footprint.writes, Scalar::Int),
        ];
        let mut tests = vec![Routine::Covers(space).call(arguments, module.scalar(Scalar::Int))];
        for need in pointer.needs {
            let is_met = matches!(&need, Need::NoWrap(start, slope) if self.bounded_counter
                .is_some_and(|it| start.register().zip(slope.literal()) == Some(it)));
            tests.extend((!is_met).then(|| need.holds(module, &last)));
        }
        tests.into_iter().for_each(|test| self.require(test));
    }

    /// The bytes that an access reaches, if they are fixed by one pointer.
    fn footprint(&mut self, stmt: &Stmt) -> Option<Footprint> {
        let call = match &stmt.kind {
            StmtKind::Load(_, place) => return self.footprint_of_place(place, false),
            StmtKind::Store(place, _) => return self.footprint_of_place(place, true),
            StmtKind::Call(call) => call,
            _ => return None,
        };
        let [access] = stmt.builtin()?.accesses[..] else {
            return None;
        };
        let pointer = call.arguments[access.pointer].clone();
        let Extent::Indexed {
            index,
            stride,
            size,
            align,
        } = access.extent
        else {
            return None;
        };
        let space = self.module.types.pointee(pointer.ty)?.space;
        let byte = self.module.scalar(Scalar::Char);
        let element = self.module.types.intern(Type::Array(byte, stride));
        let elements = pointer.convert(self.module.pointer(Qualified::new(element, space)));
        Some(Footprint {
            pointer: elements.offset(call.arguments[index].clone()),
            first: 0,
            size,
            align,
            writes: access.writes,
        })
    }

    fn footprint_of_place(&self, place: &Place, writes: bool) -> Option<Footprint> {
        let (Root::Deref { pointer, align, .. }, Lanes::All | Lanes::Picked(_)) =
            (&place.root, &place.lanes)
        else {
            return None;
        };
        let types = &self.module.types;
        let whole = types.pointee(pointer.ty)?.ty;
        let (mut first, mut part) = (0, whole);
        for &(record, index) in &place.members {
            let member = &types[record].members[index];
            (first, part) = (first + member.offset, member.ty);
        }
        Some(Footprint {
            pointer: pointer.clone(),
            first,
            size: types.layout(part).size,
            align: types.layout(whole).align.min(align.unwrap_or(u64::MAX)),
            writes,
        })
    }
}

/// The variables that the statements declare or change.
pub fn targets<const N: usize>(blocks: [&Block; N]) -> HashSet<VarId> {
    let mut found = HashSet::new();
    for block in blocks {
        walk(block, &mut |stmt| found.extend(stmt.target()));
    }
    found
}
