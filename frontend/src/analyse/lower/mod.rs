//! From the IR to a slice: inlines or outlines calls, and splits values into integers.

mod build;
mod builtin;
mod call;
mod cells;
mod expr;
mod float;
mod inlining;
mod integer;
mod jumps;
mod lanes;
mod lending;
mod place;
mod private;
mod promote;
mod rounds;
mod stmt;
mod table;
mod touch;

use std::collections::HashMap;
use std::rc::Rc;

#[cfg(feature = "switch-off")]
pub use inlining::outline_all;

use self::call::Interface;
use self::jumps::{JumpTable, Jumps};
use self::promote::{PromotedCells, Transfer};
use super::launch::Input;
use super::slice::{Length, Op, Slice, Step, Temp, Var, Window, WindowKind};
use crate::ir::{ExprId, FunctionId, Scalar, Space, Type, Unit, VariableId};
use crate::limits;

/// The most blocks within blocks. Each label and case adds one. A deeper kernel is guarded throughout.
const MAX_DEPTH: usize = 2 * limits::TREE_DEPTH;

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
    /// Whether the steps model the whole kernel. If not, they prove nothing.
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
    let kernel = functions[0];
    let outlined = inlining::outlined(unit, kernel);
    let addressed = &lending::addressed(unit, functions, &outlined);
    let mut lowering = Lowering {
        unit,
        purpose,
        out: Lowered {
            is_complete: true,
            ..Lowered::default()
        },
        steps: Vec::new(),
        addressed,
        storage: HashMap::new(),
        jumps: Jumps::default(),
        scope: Var(0),
        depth: 0,
        may_skip_declarations: false,
        jump_tables: HashMap::new(),
        interfaces: HashMap::new(),
        outlined: None,
        slots: HashMap::new(),
        transfers: Vec::new(),
        constants_left: None,
        interval: None,
    };
    lowering.window(Length::Fixed(0), None, 1, WindowKind::Static, true);
    let arguments = (unit[kernel].parameters.iter().enumerate())
        .map(|(position, parameter)| {
            lowering.argument(position as u16, *parameter, is_writable[position])
        })
        .collect();
    outlined.iter().for_each(|it| lowering.introduce(it));
    lowering.inline(kernel, arguments, &[]);
    outlined.iter().for_each(|it| lowering.outline(it.function));
    lowering.out.slice.steps = std::mem::take(&mut lowering.steps);
    lowering.out.slice.flushes_subnormals = unit.flushes_subnormals;
    lowering.promote();
    if purpose == Purpose::Races {
        let Lowered { slice, values, .. } = &mut lowering.out;
        slice.reals.resize(slice.temps.len(), None);
        touch::note_reals(unit, values, &mut slice.reals);
        touch::note_lanes(unit, values, &mut slice.lanes);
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
    storage: HashMap<VariableId, Storage>,
    jumps: Jumps<'a>,
    /// The first variable of the current scope.
    scope: Var,
    depth: usize,
    may_skip_declarations: bool,
    jump_tables: HashMap<FunctionId, Rc<JumpTable<'a>>>,
    /// The interface of each outlined function, and the number of the one that is being lowered.
    interfaces: HashMap<FunctionId, Interface>,
    outlined: Option<usize>,
    /// By window, the cells of the private variables that lie in memory; and their loads and stores.
    slots: HashMap<usize, PromotedCells>,
    transfers: Vec<Transfer>,
    /// While a constant is lowered, how many more may be lowered within it.
    constants_left: Option<usize>,
    /// The variable that gets a new value at each barrier for local memory, once there is one.
    interval: Option<Var>,
}

/// Where a variable's value is kept.
#[derive(Clone, Default)]
struct Storage {
    /// Its cells, unless a pointer could change them.
    cells: Option<Vec<Var>>,
    /// For a pointer parameter, the cells of the variable that is lent to it.
    borrowed: Option<Vec<Var>>,
    /// Its memory, once something needs that.
    window: Option<usize>,
    scope: Var,
    has_known_start: bool,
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
                .map(|cell| match (cell.kind, cell.number) {
                    (cells::Kind::Opaque, Some(number)) => {
                        self.float_argument(position, cell.offset, number)
                    }
                    (cells::Kind::Integer, _) if cell.ty != Scalar::Bool => self.temp(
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

    /// Whether a function may be lowered within the current step.
    fn has_room(&self) -> bool {
        self.depth < MAX_DEPTH
    }

    /// Notes that part of the kernel cannot be lowered, so that every access is guarded.
    fn abandon(&mut self) {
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
