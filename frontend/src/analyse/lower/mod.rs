//! From the IR to a slice: inlines calls, and splits values into integers.

mod build;
mod builtin;
mod cells;
mod expr;
mod integer;
mod lending;
mod place;
mod stmt;
mod table;
mod touch;

use std::collections::HashMap;

use self::lending::Loan;
use super::launch::Input;
use super::slice::{Label, Length, Op, Slice, Step, Temp, Var, Window, WindowKind};
use crate::ir::{ExprId, FunctionId, Scalar, Space, Type, Unit, VariableId};

/// Values and blocks after which inlining stops, and the kernel is guarded throughout.
const MAX_SIZE: usize = 400_000;

/// The same, for blocks within blocks. It keeps a slice small enough to drop on any stack.
const MAX_DEPTH: usize = 300;

/// The integers that stand for one C value; see [`cells`].
type Value = Vec<Temp>;

/// What a slice is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Bounds,
    /// It also says what each access does, and a pointer to a member keeps its object's window.
    Races,
}

/// A kernel as steps, not yet pruned.
#[derive(Default)]
pub struct Lowered {
    pub slice: Slice,
    /// Why the steps do not follow the kernel's order, so that they prove nothing.
    pub obstacle: Option<&'static str>,
    /// Whether every access of the kernel has its step.
    pub is_complete: bool,
    /// The cells of each copy of each expression.
    pub values: Vec<(ExprId, Temp)>,
}

/// Lowers a kernel that is not recursive. `functions` are all that it reaches.
pub fn lower(
    unit: &Unit,
    functions: &[FunctionId],
    is_writable: &[bool],
    purpose: Purpose,
) -> Lowered {
    let addressed = lending::addressed(unit, functions, true);
    let lowered = lower_with(unit, functions[0], is_writable, &addressed, purpose);
    if lowered.obstacle.is_none() {
        return lowered;
    }
    // In `next(&seed) + next(&seed)` the order matters only if `seed` is followed.
    match lending::addressed(unit, functions, false) {
        more if more == addressed => lowered,
        more => lower_with(unit, functions[0], is_writable, &more, purpose),
    }
}

fn lower_with(
    unit: &Unit,
    kernel: FunctionId,
    is_writable: &[bool],
    addressed: &[bool],
    purpose: Purpose,
) -> Lowered {
    let mut lowering = Lowering {
        unit,
        purpose,
        out: Lowered {
            is_complete: true,
            ..Lowered::default()
        },
        steps: Vec::new(),
        addressed,
        homes: HashMap::new(),
        jumps: Jumps::default(),
        scope: Var(0),
        depth: 0,
        may_skip_declarations: false,
        uses: Vec::new(),
        after_last_write: 0,
    };
    lowering.window(Length::Fixed(0), None, 1, WindowKind::Static, true);
    let arguments = (unit[kernel].parameters.iter().enumerate())
        .map(|(position, parameter)| {
            lowering.argument(position as u16, *parameter, is_writable[position])
        })
        .collect();
    lowering.inline(kernel, arguments, &[]);
    lowering.out.slice.steps = lowering.steps;
    if purpose == Purpose::Races {
        let Lowered { slice, values, .. } = &mut lowering.out;
        slice.reals = touch::reals(unit, values, slice.temps.len());
    }
    lowering.out
}

struct Lowering<'a> {
    unit: &'a Unit,
    purpose: Purpose,
    out: Lowered,
    /// The innermost list of steps.
    steps: Vec<Step>,
    addressed: &'a [bool],
    homes: HashMap<VariableId, Home>,
    jumps: Jumps<'a>,
    /// The first variable of the current scope.
    scope: Var,
    depth: usize,
    may_skip_declarations: bool,
    /// Each use of a variable so far, and whether it writes.
    uses: Vec<(Var, bool)>,
    /// None of the uses from this one on writes.
    after_last_write: usize,
}

/// Where a variable's value is kept.
#[derive(Clone, Default)]
struct Home {
    /// Its cells, unless a pointer could change them.
    cells: Option<Vec<Var>>,
    /// For a pointer parameter, the cells of the variable that is lent to it.
    borrowed: Option<Vec<Var>>,
    /// Its memory, once something needs that.
    window: Option<usize>,
    scope: Var,
    has_known_start: bool,
}

/// Where jumps lead from the current statement.
#[derive(Default)]
struct Jumps<'a> {
    on_break: Option<Label>,
    on_continue: Option<Label>,
    on_return: Option<(Label, Vec<Var>)>,
    /// The labels ahead, in the enclosing lists of statements.
    ahead: Vec<(&'a str, Label)>,
}

impl Lowering<'_> {
    fn argument(&mut self, position: u16, parameter: VariableId, is_writable: bool) -> Value {
        let types = &self.unit.types;
        let ty = self.unit[parameter].ty.ty;
        let length = Length::Argument(position);
        match types[ty] {
            Type::Pointer(pointee) => {
                let kind = if pointee.space == Space::Local {
                    WindowKind::Local
                } else {
                    WindowKind::Buffer
                };
                let window = self.window(
                    length,
                    Some(parameter),
                    types.layout(pointee.ty).align,
                    kind,
                    is_writable,
                );
                let start = self.start_of(window);
                vec![start.window, start.offset]
            }
            Type::Image(..) => {
                let window =
                    self.window(length, Some(parameter), 1, WindowKind::Image, is_writable);
                vec![self.start_of(window).window]
            }
            _ => (cells::of(types, ty).into_iter())
                .map(|cell| match cell.kind {
                    cells::Kind::Integer if cell.ty != Scalar::Bool => self.temp(
                        cell.ty,
                        Op::Argument(Input::Value {
                            parameter: position,
                            offset: cell.offset as u32,
                            size: cell.ty.size() as u8,
                        }),
                    ),
                    _ => self.temp(cell.ty, Op::Opaque(Vec::new())),
                })
                .collect(),
        }
    }

    /// The cells that a pointer surely points to.
    fn lent_cells(&self, pointer: ExprId) -> Option<Vec<Var>> {
        match Loan::in_expr(self.unit, pointer)? {
            Loan::Of(variable) => self.homes.get(&variable)?.cells.clone(),
            Loan::From(parameter) => self.homes.get(&parameter)?.borrowed.clone(),
        }
    }

    /// `sources` are the expressions that the arguments came from.
    fn inline(&mut self, id: FunctionId, arguments: Vec<Value>, sources: &[ExprId]) -> Value {
        let function = &self.unit[id];
        let Some(body) = function.body.as_ref().filter(|_| self.has_room()) else {
            self.abandon();
            return self.unknown(function.result);
        };
        let result = self.vars_for(function.result);
        result
            .iter()
            .for_each(|var| self.steps.push(Step::Forget(*var)));
        let end = self.label();
        let jumps = Jumps {
            on_return: Some((end, result.clone())),
            ..Jumps::default()
        };
        let scope = Var(self.out.slice.vars.len());
        let outer = (
            std::mem::replace(&mut self.jumps, jumps),
            std::mem::replace(&mut self.scope, scope),
        );
        let first_use = self.uses.len();
        self.block(end, |this| {
            for (parameter, value) in function.parameters.iter().zip(arguments) {
                this.declare(*parameter);
                this.initialise(*parameter, &value);
            }
            for (parameter, source) in function.parameters.iter().zip(sources) {
                let cells = this.lent_cells(*source);
                this.homes.entry(*parameter).or_default().borrowed = cells;
            }
            this.statements(body, None);
        });
        (self.jumps, self.scope) = outer;
        // Only its uses of lent variables can clash with the caller's.
        let mut uses = self.uses.split_off(first_use);
        uses.retain(|(var, _)| *var < scope);
        self.uses.append(&mut uses);
        self.after_last_write = self.after_last_write.min(self.uses.len());
        self.read(&result)
    }

    /// Whether one more copy of a function, or of a constant's initializer, may be made.
    fn has_room(&self) -> bool {
        let slice = &self.out.slice;
        slice.temps.len() + slice.vars.len() + slice.labels <= MAX_SIZE && self.depth < MAX_DEPTH
    }

    /// Notes that the steps no longer say what the kernel does.
    fn give_up(&mut self, reason: &'static str) {
        self.out.obstacle.get_or_insert(reason);
    }

    /// Notes that part of the kernel has no steps.
    fn abandon(&mut self) {
        self.give_up("the kernel is too large to analyse");
        self.out.is_complete = false;
    }

    fn window(
        &mut self,
        length: Length,
        object: Option<VariableId>,
        align: u64,
        kind: WindowKind,
        is_writable: bool,
    ) -> usize {
        let scope = if kind == WindowKind::Private {
            self.scope
        } else {
            Var(0)
        };
        let windows = &mut self.out.slice.windows;
        windows.push(Window {
            length,
            object,
            align,
            kind,
            is_writable,
            is_written: false,
            table: None,
            scope,
        });
        windows.len() - 1
    }
}
