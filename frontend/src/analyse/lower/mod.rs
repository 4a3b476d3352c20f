//! From the IR to a slice: inlines calls, and splits values into integers.

mod build;
mod builtin;
mod cells;
mod expr;
mod place;
mod stmt;
mod table;

use std::collections::{HashMap, HashSet};

use super::launch::Input;
use super::slice::{Label, Length, Op, Slice, Step, Temp, Var, Window, WindowKind};
use crate::ir::{self, ExprKind, FunctionId, Node, Root, Scalar, Space, Type, Unit, VariableId};

/// Values and blocks after which inlining stops, and the kernel is guarded throughout.
const MAX_SIZE: usize = 400_000;

/// The same, for blocks within blocks. It keeps a slice small enough to drop on any stack.
const MAX_DEPTH: usize = 300;

/// The integers that stand for one C value; see [`cells`].
type Value = Vec<Temp>;

/// A kernel as steps, not yet pruned.
#[derive(Default)]
pub struct Lowered {
    pub slice: Slice,
    /// Why the steps do not follow the kernel's order, so that they prove nothing.
    pub obstacle: Option<&'static str>,
    /// Whether every access of the kernel has its step.
    pub is_complete: bool,
}

/// Lowers a kernel that is not recursive. `functions` are all that it reaches.
pub fn lower(unit: &Unit, functions: &[FunctionId], is_writable: &[bool]) -> Lowered {
    let mut lowering = Lowering {
        unit,
        out: Lowered {
            slice: Slice::default(),
            obstacle: None,
            is_complete: true,
        },
        steps: Vec::new(),
        addressed: addressed_variables(unit, functions),
        homes: HashMap::new(),
        jumps: Jumps::default(),
        scope: Var(0),
        depth: 0,
        may_skip_declarations: false,
        uses: Vec::new(),
    };
    lowering.window(Length::Fixed(0), None, 1, WindowKind::Static, true);
    let kernel = functions[0];
    let arguments = (unit[kernel].parameters.iter().enumerate())
        .map(|(position, parameter)| {
            lowering.argument(position as u16, *parameter, is_writable[position])
        })
        .collect();
    lowering.inline(kernel, arguments);
    lowering.out.slice.steps = lowering.steps;
    lowering.out
}

struct Lowering<'a> {
    unit: &'a Unit,
    out: Lowered,
    /// The innermost list of steps.
    steps: Vec<Step>,
    addressed: HashSet<VariableId>,
    homes: HashMap<VariableId, Home>,
    jumps: Jumps<'a>,
    /// The first variable of the current scope.
    scope: Var,
    depth: usize,
    may_skip_declarations: bool,
    /// Each use of a variable in the current statement, and whether it writes.
    uses: Vec<(Var, bool)>,
}

/// Where a variable's value is kept.
#[derive(Clone, Default)]
struct Home {
    /// Its cells, unless a pointer could change them.
    cells: Option<Vec<Var>>,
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

    fn inline(&mut self, id: FunctionId, arguments: Vec<Value>) -> Value {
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
            std::mem::take(&mut self.uses),
        );
        self.block(end, |this| {
            for (parameter, value) in function.parameters.iter().zip(arguments) {
                this.declare(*parameter);
                this.initialise(*parameter, &value);
            }
            this.statements(body, None);
        });
        (self.jumps, self.scope, self.uses) = outer;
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

/// The variables whose cells a pointer can reach. A pointer confined to an array member reaches
/// none, since arrays have no cells.
fn addressed_variables(unit: &Unit, functions: &[FunctionId]) -> HashSet<VariableId> {
    let mut addressed = HashSet::new();
    for body in functions
        .iter()
        .filter_map(|function| unit[*function].body.as_ref())
    {
        unit.walk(body, &mut |node| {
            if let Node::Expr(expr) = node
                && let ExprKind::Address(place) = &unit[expr].kind
                && let Root::Variable(variable) = place.root
            {
                let is_confined_array = matches!(unit.types[place.ty.ty], Type::Array(..))
                    && matches!(place.path.last(), Some(ir::Step::Member(record, index)) if unit.types.confines(*record, *index));
                if !is_confined_array {
                    addressed.insert(variable);
                }
            }
        });
    }
    addressed
}
