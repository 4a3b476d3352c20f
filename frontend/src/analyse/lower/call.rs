//! Lowers calls of the source's own functions.

use super::build::pointer;
use super::cells::{self, Kind, TOKEN};
use super::inlining::Outlined;
use super::lending::Loan;
use super::{Lowering, Purpose, Value};
use crate::analyse::slice::{Call, Check, Length, Op, Step, Temp, Var, WindowKind};
use crate::ir::{ExprId, FunctionId, Scalar};

/// How the arguments of an outlined function reach its body.
#[derive(Clone)]
pub struct Interface {
    number: usize,
    barrier: Option<bool>,
    /// One for each cell of the parameters.
    vars: Vec<Var>,
    /// The first cell of each pointer, and the window that stands for all that it is given.
    windows: Vec<(usize, usize)>,
}

impl Lowering<'_> {
    pub(super) fn call(&mut self, site: ExprId, id: FunctionId, sources: &[ExprId]) -> Value {
        let arguments = self.operands(sources);
        match self.interfaces.get(&id).cloned() {
            Some(interface) => {
                self.pass(site, &interface, &arguments.concat());
                self.unknown(self.unit[id].result)
            }
            None => self.inline(id, arguments, sources),
        }
    }

    /// `sources` are the expressions that the arguments came from.
    pub(super) fn inline(
        &mut self,
        id: FunctionId,
        arguments: Vec<Value>,
        sources: &[ExprId],
    ) -> Value {
        let function = &self.unit[id];
        let Some(body) = function.body.as_ref().filter(|_| self.has_room()) else {
            self.abandon();
            return self.unknown(function.result);
        };
        let result = self.vars_for(function.result);
        self.forget(&result);
        let end = self.label();
        let scope = Var(self.out.slice.vars.len());
        let jumps = self.jumps_in(id, end, result.clone());
        let outer = (
            std::mem::replace(&mut self.jumps, jumps),
            std::mem::replace(&mut self.scope, scope),
        );
        self.block(end, |this| {
            for (parameter, value) in function.parameters.iter().zip(arguments) {
                this.declare(*parameter);
                this.initialise(*parameter, &value);
            }
            for (parameter, source) in function.parameters.iter().zip(sources) {
                let cells = this.lent_cells(*source);
                this.storage.entry(*parameter).or_default().borrowed = cells;
            }
            this.scope_of(body);
        });
        (self.jumps, self.scope) = outer;
        self.read(&result)
    }

    /// The cells that a pointer surely points to.
    pub(super) fn lent_cells(&self, pointer: ExprId) -> Option<Vec<Var>> {
        match Loan::in_expr(self.unit, pointer)? {
            Loan::Of(variable) => self.storage.get(&variable)?.cells.clone(),
            Loan::From(parameter) => self.storage.get(&parameter)?.borrowed.clone(),
        }
    }

    /// Makes the interface of an outlined function.
    pub(super) fn introduce(&mut self, outlined: &Outlined) {
        let unit = self.unit;
        let parameters = unit[outlined.function].parameters.iter();
        let cells: Vec<_> = parameters
            .flat_map(|parameter| cells::of(&unit.types, unit[*parameter].ty.ty))
            .collect();
        let mut windows = Vec::new();
        for (position, cell) in cells.iter().enumerate() {
            if cell.kind == Kind::Offset && self.purpose == Purpose::Bounds {
                let window = self.window(Length::Fixed(0), None, 1, WindowKind::Part, true);
                windows.push((position - 1, window));
            }
        }
        let interface = Interface {
            number: self.interfaces.len(),
            barrier: outlined.barrier,
            vars: cells.iter().map(|cell| self.var(cell.ty)).collect(),
            windows,
        };
        self.interfaces.insert(outlined.function, interface);
    }

    fn pass(&mut self, site: ExprId, interface: &Interface, arguments: &[Temp]) {
        let Interface { vars, windows, .. } = interface;
        let is_number = |position: &usize| {
            !(windows.iter()).any(|(first, _)| (*first..first + 2).contains(position))
        };
        for position in (0..vars.len()).filter(is_number) {
            self.write(&[vars[position]], &[arguments[position]]);
        }
        let pointers = windows.iter();
        let call = Call {
            function: interface.number,
            vars: vars.clone(),
            pointers: pointers
                .map(|(first, window)| (*window, pointer(&arguments[*first..])))
                .collect(),
        };
        self.steps
            .push(Step::Check(site, Check::Call(Box::new(call))));
        self.forget(vars);
        // The body is proved for whole groups, so whole groups must make the call.
        if let Some(whole_group) = interface.barrier {
            let may_wait = self.temp(Scalar::Bool, Op::Shared { whole_group: true });
            let barrier = Step::Check(site, Check::Barrier { whole_group });
            self.steps
                .push(Step::If(may_wait, vec![barrier], Vec::new()));
        }
    }

    /// Appends the one copy of an outlined function.
    pub(super) fn outline(&mut self, id: FunctionId) {
        let (unit, interface) = (self.unit, self.interfaces[&id].clone());
        self.outlined = Some(interface.number);
        let is_called = self.temp(Scalar::Bool, Op::IsCalled(interface.number));
        let body = |this: &mut Self| {
            let mut cells = this.read(&interface.vars);
            for (first, window) in &interface.windows {
                cells[*first] = this.temp(TOKEN, Op::Passed(*window));
                cells[first + 1] = this.constant(Scalar::Long, 0);
            }
            let arguments = (unit[id].parameters.iter())
                .map(|parameter| cells::of(&unit.types, unit[*parameter].ty.ty).len())
                .map(|count| cells.drain(..count).collect())
                .collect();
            let result = this.inline(id, arguments, &[]);
            this.escape(unit[id].result, &result);
        };
        self.branch(is_called, body, |_| {});
    }
}
