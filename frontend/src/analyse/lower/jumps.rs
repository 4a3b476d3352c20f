//! Lowers lists of statements, and the jumps within and into them.
//!
//! The statements before a label or a case become a block, so a forward jump is an exit from that
//! block. The statements that a backward `goto` repeats become a loop. A jump into the middle of a
//! statement sets a variable to the number of its target and goes to the statement's start. Each
//! list on the way then tests that variable to find where to go on.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

use super::{Lowering, MAX_DEPTH};
use crate::analyse::slice::{Label, Loop, Step, Temp, Var};
use crate::ir::{BinaryOp, CompareOp, ExprId, ExprKind, FunctionId, Node, Scalar};
use crate::ir::{Stmt, StmtKind, Unit};

/// The numbers of some statements and of all within them. They count from 1, in source order.
type Numbers = RangeInclusive<usize>;

/// Where the jumps of one function lead.
#[derive(Default)]
pub struct JumpTable<'a> {
    numbers: HashMap<*const Stmt, usize>,
    /// Each statement, at its number minus one.
    statements: Vec<Entry<'a>>,
    labels: HashMap<&'a str, usize>,
    /// Whether any jump goes back, or into a statement.
    is_irregular: bool,
}

struct Entry<'a> {
    stmt: &'a Stmt,
    parent: usize,
    /// The numbers of this statement, and of the list that it stands in.
    own: Numbers,
    list: Numbers,
    /// Whether a jump leads to it or into it, and whether one does so from outside its list.
    is_target: bool,
    is_target_from_outside: bool,
    /// The last jump in its list that leads back to it, or 0.
    repeated_from: usize,
    /// For a `switch`, its cases.
    cases: Vec<usize>,
}

impl<'a> JumpTable<'a> {
    fn new(unit: &'a Unit, body: &'a [Stmt]) -> Self {
        let mut table = Self::default();
        table.add_list(unit, body, 0);
        for number in 1..=table.statements.len() {
            match &table.entry(number).stmt.kind {
                StmtKind::Goto(name) => table.add_goto(number, table.labels[&**name]),
                StmtKind::Case(_) => table.add_case(number),
                _ => {}
            }
        }
        table
    }

    fn entry(&self, number: usize) -> &Entry<'a> {
        &self.statements[number - 1]
    }

    fn of(&self, stmt: &Stmt) -> &Entry<'a> {
        self.entry(self.numbers[&std::ptr::from_ref(stmt)])
    }

    fn add_list(&mut self, unit: &'a Unit, list: &'a [Stmt], parent: usize) {
        let first = self.statements.len() + 1;
        let numbers: Vec<usize> = list.iter().map(|it| self.add(unit, it, parent)).collect();
        for number in numbers {
            self.statements[number - 1].list = first..=self.statements.len();
        }
    }

    fn add(&mut self, unit: &'a Unit, stmt: &'a Stmt, parent: usize) -> usize {
        let number = self.statements.len() + 1;
        self.numbers.insert(stmt, number);
        self.statements.push(Entry {
            stmt,
            parent,
            own: number..=number,
            list: number..=number,
            is_target: false,
            is_target_from_outside: false,
            repeated_from: 0,
            cases: Vec::new(),
        });
        unit.for_each_child(Node::Stmt(stmt), &mut |child| {
            if let Node::Expr(expr) = child {
                self.add_within(unit, expr, number);
            }
        });
        let lists: [&[Stmt]; 2] = match &stmt.kind {
            StmtKind::Block(body) | StmtKind::Switch(_, body) => [body, &[]],
            StmtKind::If(_, then, otherwise) => [then, otherwise],
            StmtKind::Loop(repeat) => [&repeat.start, &repeat.body],
            StmtKind::Label(name) => {
                self.labels.insert(name, number);
                [&[], &[]]
            }
            _ => [&[], &[]],
        };
        for list in lists {
            self.add_list(unit, list, number);
        }
        self.statements[number - 1].own = number..=self.statements.len();
        number
    }

    /// Adds the statement expressions in an expression.
    fn add_within(&mut self, unit: &'a Unit, expr: ExprId, parent: usize) {
        let first = self.statements.len() + 1;
        let body = match &unit[expr].kind {
            ExprKind::Statements(body, _) => &body[..],
            _ => &[],
        };
        self.add_list(unit, body, parent);
        unit.for_each_child(Node::Expr(expr), &mut |child| {
            if let Node::Expr(operand) = child {
                self.add_within(unit, operand, parent);
            }
        });
        // A jump in the value of a statement expression counts as one in its list.
        for stmt in body {
            let number = self.numbers[&std::ptr::from_ref(stmt)];
            self.statements[number - 1].list = first..=self.statements.len();
        }
    }

    /// Marks the statements from a target outwards, up to the first for which `is_last` holds.
    fn mark(&mut self, mut number: usize, is_last: impl Fn(&Self, usize) -> bool) -> usize {
        while !is_last(self, number) {
            self.is_irregular = true;
            let entry = &mut self.statements[number - 1];
            (entry.is_target, entry.is_target_from_outside) = (true, true);
            number = entry.parent;
        }
        self.statements[number - 1].is_target = true;
        number
    }

    fn add_goto(&mut self, from: usize, to: usize) {
        let outermost = self.mark(to, |table, at| table.entry(at).list.contains(&from));
        if from >= outermost {
            self.is_irregular = true;
            let last = &mut self.statements[outermost - 1].repeated_from;
            *last = from.max(*last);
        }
    }

    fn add_case(&mut self, case: usize) {
        let outermost = self.mark(case, |table, at| {
            let parent = table.entry(table.entry(at).parent);
            matches!(parent.stmt.kind, StmtKind::Switch(..))
        });
        let switch = self.entry(outermost).parent;
        self.statements[switch - 1].cases.push(case);
    }
}

/// Where jumps lead from the current statement.
#[derive(Default)]
pub struct Jumps<'a> {
    pub on_break: Option<Label>,
    pub on_continue: Option<Label>,
    pub on_return: Option<(Label, Vec<Var>)>,
    table: Rc<JumpTable<'a>>,
    /// The blocks around the current statement, and the statements that their exits lead to.
    ahead: Vec<(Numbers, Label)>,
    /// The number of the label or case that a jump is on its way to, or 0.
    sought: Option<Var>,
}

/// One statement of a list, or several that a `goto` repeats.
struct Piece<'a> {
    body: &'a [Stmt],
    numbers: Numbers,
    is_repeated: bool,
    is_target: bool,
    is_target_from_outside: bool,
}

/// What to lower at the start of a list, unless a jump leads into it.
pub type Prologue<'a, 'b> = &'b dyn Fn(&mut Lowering<'a>);

impl<'a> Lowering<'a> {
    /// The jumps at the start of a function.
    pub(super) fn jumps_in(&mut self, id: FunctionId, end: Label, result: Vec<Var>) -> Jumps<'a> {
        let unit = self.unit;
        let new = || Rc::new(JumpTable::new(unit, unit[id].statements()));
        let table = self.jump_tables.entry(id).or_insert_with(new).clone();
        let sought = table.is_irregular.then(|| self.var(Scalar::UInt));
        let none = self.constant(Scalar::UInt, 0);
        self.steps.extend(sought.map(|var| Step::Set(var, none)));
        Jumps {
            on_return: Some((end, result)),
            table,
            sought,
            ..Jumps::default()
        }
    }

    pub(super) fn statements(&mut self, body: &'a [Stmt], prologue: Prologue<'a, '_>) {
        let pieces = self.pieces(body, true);
        self.sequence(&pieces, |piece| piece.is_target_from_outside, prologue);
    }

    fn pieces(&mut self, body: &'a [Stmt], finds_repeats: bool) -> Vec<Piece<'a>> {
        let mut pieces: Vec<Piece<'a>> = Vec::new();
        let (mut first, mut repeated_from) = (0, 0);
        for (position, stmt) in body.iter().enumerate() {
            let entry = self.jumps.table.of(stmt);
            let mut piece = Piece {
                body: &body[position..=position],
                numbers: entry.own.clone(),
                is_repeated: finds_repeats && entry.repeated_from > 0,
                is_target: entry.is_target,
                is_target_from_outside: entry.is_target_from_outside,
            };
            let goes_on = finds_repeats && *entry.own.start() <= repeated_from;
            match pieces.pop_if(|_| goes_on) {
                Some(before) => {
                    piece.body = &body[first..=position];
                    piece.numbers = *before.numbers.start()..=*entry.own.end();
                    (piece.is_repeated, piece.is_target) = (true, true);
                    piece.is_target_from_outside |= before.is_target_from_outside;
                }
                None => first = position,
            }
            repeated_from = repeated_from.max(entry.repeated_from);
            pieces.push(piece);
        }
        // The value of a statement expression is no part of its list, so it cannot repeat that.
        if (pieces.last()).is_some_and(|last| repeated_from > *last.numbers.end()) {
            self.abandon();
        }
        pieces
    }

    /// Lowers the pieces. Those that `may_be_sought` can be where a jump goes on from their start.
    fn sequence(
        &mut self,
        pieces: &[Piece<'a>],
        may_be_sought: fn(&Piece<'_>) -> bool,
        prologue: Prologue<'a, '_>,
    ) {
        let (depth, first) = (self.depth, self.steps.len());
        let targets: Vec<&Piece<'_>> = pieces.iter().filter(|it| it.is_target).collect();
        if depth + targets.len() > MAX_DEPTH {
            return self.abandon();
        }
        self.depth += targets.len();
        self.may_skip_declarations |= !targets.is_empty();
        for piece in targets.into_iter().rev() {
            let label = self.label();
            self.jumps.ahead.push((piece.numbers.clone(), label));
            if may_be_sought(piece) {
                let is_sought = self.is_sought(&piece.numbers);
                self.steps
                    .push(Step::If(is_sought, vec![Step::Exit(label)], Vec::new()));
            }
        }
        prologue(self);
        for piece in pieces {
            if let Some((_, label)) = self.jumps.ahead.pop_if(|_| piece.is_target) {
                let before = self.steps.split_off(first);
                self.steps.push(Step::Block(label, before));
            }
            match piece.is_repeated {
                true => self.repeated(piece),
                false => self.statement(&piece.body[0]),
            }
        }
        self.depth = depth;
    }

    fn repeated(&mut self, piece: &Piece<'a>) {
        let (end, again) = (self.label(), self.label());
        let mut parts = self.pieces(piece.body, false);
        // A jump to the first needs no help to get there.
        parts[0].is_target = false;
        self.jumps.ahead.push((piece.numbers.clone(), again));
        self.block(end, |this| {
            let body = this.nested(|this| {
                this.block(again, |this| {
                    this.sequence(&parts, |_| true, &|_| {});
                    this.steps.push(Step::Exit(end));
                });
            });
            this.steps.push(Step::Loop(Loop::new(body, end)));
        });
        self.jumps.ahead.pop();
    }

    /// 1 if a jump is on its way to one of these statements.
    fn is_sought(&mut self, numbers: &Numbers) -> Temp {
        let sought = self.jumps.sought.expect("the function has such a jump");
        let sought = self.read(&[sought])[0];
        self.is_between(sought, *numbers.start() as i128, *numbers.end() as i128)
    }

    fn is_between(&mut self, value: Temp, first: i128, last: i128) -> Temp {
        if first == last {
            return self.compare_with(CompareOp::Equal, value, first);
        }
        let from = self.compare_with(CompareOp::GreaterEqual, value, first);
        let to = self.compare_with(CompareOp::LessEqual, value, last);
        self.wrapping(BinaryOp::And, from, to)
    }

    /// Whether a jump may lead into the middle of a statement.
    pub(super) fn is_entered(&self, stmt: &Stmt) -> bool {
        self.jumps.table.of(stmt).is_target
    }

    /// Runs `build`, which lowers the head of `stmt`, unless a jump is on its way into that.
    pub(super) fn unless_entered(&mut self, stmt: &Stmt, build: impl FnOnce(&mut Self)) {
        if !self.is_entered(stmt) {
            return build(self);
        }
        let is_sought = self.is_sought(&self.jumps.table.of(stmt).own.clone());
        self.branch(is_sought, |_| {}, build);
    }

    /// Whether an `if` takes its first branch: by its condition, or because a jump leads there.
    pub(super) fn takes_first(&mut self, stmt: &Stmt, condition: ExprId, then: &[Stmt]) -> Temp {
        if !self.is_entered(stmt) {
            return self.condition(condition);
        }
        let by_jump = match then.first() {
            Some(first) => self.is_sought(&self.jumps.table.of(first).list.clone()),
            None => self.constant(Scalar::Int, 0),
        };
        let result = [self.var(Scalar::Int)];
        self.write(&result, &[by_jump]);
        self.unless_entered(stmt, |this| {
            let holds = this.condition(condition);
            this.write(&result, &[holds]);
        });
        self.read(&result)[0]
    }

    /// Goes to the case of a `switch` that matches `value`, or else to `end`.
    pub(super) fn dispatch(&mut self, switch: &Stmt, value: Temp, end: Label) {
        let (table, mut default) = (self.jumps.table.clone(), None);
        for &case in &table.of(switch).cases {
            match table.entry(case).stmt.kind {
                StmtKind::Case(Some((first, last))) => {
                    let matches = self.is_between(value, first, last);
                    self.branch(matches, |this| this.jump(case), |_| {});
                }
                _ => default = Some(case),
            }
        }
        match default {
            Some(case) => self.jump(case),
            None => self.steps.push(Step::Exit(end)),
        }
    }

    pub(super) fn goto(&mut self, name: &str) {
        self.jump(self.jumps.table.labels[name]);
    }

    fn jump(&mut self, target: usize) {
        self.seek(target);
        let mut ahead = self.jumps.ahead.iter().rev();
        let found = ahead.find(|(numbers, _)| numbers.contains(&target));
        self.exit(found.map(|(_, label)| *label));
    }

    /// Notes the number of the statement that a jump is on its way to, or 0 once it is there.
    pub(super) fn seek(&mut self, target: usize) {
        if let Some(sought) = self.jumps.sought {
            let target = self.constant(Scalar::UInt, target as i128);
            self.write(&[sought], &[target]);
        }
    }

    pub(super) fn exit(&mut self, target: Option<Label>) {
        match target {
            Some(label) => self.steps.push(Step::Exit(label)),
            None => self.abandon(),
        }
    }
}
