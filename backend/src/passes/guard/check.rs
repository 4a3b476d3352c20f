//! The checks: on places, on the pointers of built-in functions, and on pixels.

use clasp_frontend::ir::{
    self, Access, Builtin, BuiltinId, Effect, ExprId, Extent, ImageKind, Qualified, Scalar, Space,
    Type, TypeId,
};

use super::{GREATEST_ALIGNMENT, Guard};
use crate::fault::{self, Tag};
use crate::lir::{
    Block, Call, Callee, Check, Expr, Home, Lanes, Module, Place, Root, Routine, State, Stmt,
    StmtKind, VarId,
};

/// The bytes that an access reaches, counted from where its pointer points.
struct Footprint {
    first: u64,
    size: Expr,
    /// What the pointer itself must be aligned to.
    align: u64,
    writes: bool,
}

/// The place that is not zero once the work-item has faulted, if the text has any check.
pub fn fault_site(module: &Module) -> Option<Place> {
    let note = module.find_state(State::Fault)?;
    Some(module.member(module.place(note), 0))
}

/// Makes the access `stmt` reach no memory unless all of `conditions` hold.
pub fn only_if(module: &mut Module, stmt: &mut Stmt, conditions: Vec<VarId>) {
    let accesses = stmt.builtin().map_or(&[][..], |builtin| &builtin.accesses);
    let count = accesses.iter().find_map(|access| match access.extent {
        Extent::Counted { count, .. } => Some(count),
        _ => None,
    });
    let (Some(count), StmtKind::Call(call)) = (count, &mut stmt.kind) else {
        return stmt.only_if.extend(conditions);
    };
    // The whole group must reach a copy, and its event must be real: it copies nothing.
    let count = &mut call.arguments[count];
    for condition in conditions {
        *count = module
            .read(condition)
            .select(count.take(), Expr::zero(count.ty));
    }
    stmt.is_proved = true;
}

impl Guard<'_> {
    pub(super) fn statement(&mut self, mut stmt: Stmt, out: &mut Block) {
        self.span = stmt.span;
        let is_checked = |site| self.job.checks.is_some_and(|checks| checks.contains(site));
        let site = stmt
            .site
            .filter(|&site| stmt.is_access() && !stmt.is_proved && is_checked(site));
        stmt.is_proved |= stmt.site.is_some() && site.is_none();
        let (mut checks, mut after) = (Vec::new(), None::<[Stmt; 2]>);
        match &mut stmt.kind {
            StmtKind::Load(_, place) => {
                // An update that may not write does not read either.
                let is_update = |site: ExprId| {
                    matches!(self.job.source.unit[site].kind, ir::ExprKind::Update(_))
                };
                checks = self.place(site, place, site.is_some_and(is_update));
            }
            StmtKind::Store(place, value) => {
                *value = self.value(value.take());
                checks = self.place(site, place, true);
            }
            StmtKind::Call(call) => match call.callee.clone() {
                Callee::Builtin(builtin) => {
                    after = site.and_then(|_| self.second_result(&builtin, call));
                    stmt.is_proved |= after.is_some();
                    checks = self.builtin(site.filter(|_| after.is_none()), &builtin, call);
                }
                Callee::Check(check) => {
                    let condition = self.value(call.arguments[0].take());
                    self.check(
                        check,
                        stmt.site.expect("an assertion has one"),
                        vec![condition],
                    );
                    return out.append(&mut self.before);
                }
                // A routine takes the address of a whole variable, which needs no bounds.
                Callee::Routine(_) => {
                    for argument in &mut call.arguments {
                        if self.module.types.pointee(argument.ty).is_none() {
                            *argument = self.value(argument.take());
                        }
                    }
                }
                Callee::Function(_) => self.call(call),
            },
            _ => stmt.exprs_mut(&mut |expr| *expr = self.value(expr.take())),
        }
        only_if(self.module, &mut stmt, checks);
        out.append(&mut self.before);
        out.push(stmt);
        for mut stmt in after.into_iter().flatten() {
            stmt.site = site;
            self.statement(stmt.at(self.span), out);
        }
    }

    /// `sincos` and its kin still have a result where their second one is dropped. So that goes to a
    /// spare variable, and these statements store it.
    fn second_result(&mut self, builtin: &Builtin, call: &mut Call) -> Option<[Stmt; 2]> {
        let (
            Effect::Pure,
            Some(_),
            &[
                Access {
                    pointer,
                    writes: true,
                    extent: Extent::Pointee,
                },
            ],
        ) = (builtin.effect, call.to, &builtin.accesses[..])
        else {
            return None;
        };
        let to = self.module.deref(call.arguments[pointer].take());
        let spare = self.module.memory(
            "spare",
            Qualified::new(to.ty.ty, Space::Private),
            Home::Function,
        );
        call.arguments[pointer] = self.module.address(spare);
        let value = self.module.temporary(to.ty.ty);
        let load = StmtKind::Load(value, self.module.place(spare));
        Some([
            load.into(),
            StmtKind::Store(to, self.module.read(value)).into(),
        ])
    }

    fn call(&mut self, call: &mut Call) {
        for argument in std::mem::take(&mut call.arguments) {
            let is_image = matches!(self.module.types[argument.ty], Type::Image(..));
            let tag = is_image.then(|| self.image_tag(&argument));
            call.arguments.push(self.value(argument));
            call.arguments.extend(tag);
        }
    }

    /// A register with the value of `expr`, so that what is checked is what is used.
    fn keep(&mut self, expr: Expr) -> Expr {
        let is_opaque = matches!(self.module.types[expr.ty], Type::Image(..) | Type::Sampler);
        // A memory order, for one, must stay a constant.
        if is_opaque || expr.is_constant() || expr.register().is_some() {
            return expr;
        }
        let var = self.module.temporary(expr.ty);
        self.before
            .push(Stmt::from(StmtKind::Assign(var, expr)).at(self.span));
        self.module.read(var)
    }

    /// Adds a check, and gives the register that says whether it has passed.
    fn check(&mut self, check: Check, site: ExprId, operands: Vec<Expr>) -> VarId {
        let note = fault::note(self.module);
        let selects = self.job.quirks.stalls_on_branches;
        let first = [
            self.module.address(note),
            self.module.int(selects, Scalar::Int),
            self.module.uint(site.0 + 1),
        ];
        let int = self.module.scalar(Scalar::Int);
        let passed = self.module.register("ok", int, Home::Temporary);
        let arguments = first.into_iter().chain(operands).collect();
        self.before
            .push(Stmt::call(Some(passed), Callee::Check(check), arguments).at(self.span));
        passed
    }

    fn check_window(&mut self, site: ExprId, pointer: Expr, footprint: Footprint) -> VarId {
        let access = self
            .module
            .uint(Tag::access(footprint.writes, footprint.align).0);
        let (first, align) = (
            self.module.size(footprint.first),
            self.module.uint(footprint.align as u32),
        );
        self.check(
            Check::Window,
            site,
            vec![
                self.window(pointer).read(),
                first,
                footprint.size,
                align,
                access,
            ],
        )
    }

    /// A pointer to what holds pointers cannot be cast, so it is aligned anyway.
    fn needed_alignment(&self, ty: TypeId) -> u64 {
        match self.module.types.holds_pointer(ty) {
            true => 1,
            false => self.module.types.layout(ty).align.min(GREATEST_ALIGNMENT),
        }
    }

    /// Makes `place` the twin's, and checks it if it has a `site`.
    fn place(&mut self, site: Option<ExprId>, place: &mut Place, writes: bool) -> Vec<VarId> {
        let mut checks = Vec::new();
        place.ty.ty = self.ty(place.ty.ty);
        if let Root::Deref { pointer, align, .. } = &mut place.root {
            let to = self
                .module
                .types
                .pointee(pointer.ty)
                .expect("it is a pointer");
            let mut fat = self.value(pointer.take());
            if let Some(site) = site {
                fat = self.keep(fat);
                let (mut first, mut part) = (0, self.ty(to.ty));
                for &(record, index) in &place.members {
                    let member = &self.module.types[record].members[index];
                    (first, part) = (first + member.offset, member.ty);
                }
                let (size, align) = (
                    self.size_of_fat(part),
                    self.needed_alignment(to.ty).min(align.unwrap_or(u64::MAX)),
                );
                checks.push(self.check_window(
                    site,
                    fat.clone(),
                    Footprint {
                        first,
                        size,
                        align,
                        writes,
                    },
                ));
            }
            *pointer = self.thin(fat, to);
        }
        if let Lanes::At(index, lanes) = &mut place.lanes {
            *index = self.value(index.take());
            if let Some(site) = site {
                *index = self.keep(index.take());
                let lanes = self.module.uint((*lanes).into());
                checks.push(self.check(Check::Lane, site, vec![index.clone(), lanes]));
            }
        }
        checks
    }

    /// An argument as a built-in function takes it.
    pub(super) fn argument(&mut self, builtin: &Builtin, argument: Expr) -> Expr {
        if argument.string().is_some()
            && (builtin.effect == Effect::Print || builtin.id.reads_string())
        {
            return argument;
        }
        let (to, value) = (self.module.types.pointee(argument.ty), self.value(argument));
        self.passed(builtin, value, to)
    }

    /// A pointer that a function may not follow can be a moved null, which the compiler must not see.
    fn passed(&mut self, builtin: &Builtin, value: Expr, to: Option<Qualified>) -> Expr {
        let is_counted = |access: &Access| matches!(access.extent, Extent::Counted { .. });
        match to {
            Some(to)
                if self.job.quirks.exploits_moved_null
                    && builtin.accesses.iter().all(is_counted) =>
            {
                let address = Routine::Address(to.space).call(vec![value], self.module.size_t());
                address.convert(self.thin_type(to))
            }
            Some(to) => self.thin(value, to),
            None => value,
        }
    }

    fn builtin(&mut self, site: Option<ExprId>, builtin: &Builtin, call: &mut Call) -> Vec<VarId> {
        let arguments = &mut call.arguments;
        let Some(site) = site else {
            arguments
                .iter_mut()
                .for_each(|value| *value = self.argument(builtin, value.take()));
            return Vec::new();
        };
        let pointees: Vec<_> = arguments
            .iter()
            .map(|value| self.module.types.pointee(value.ty))
            .collect();
        for argument in arguments.iter_mut() {
            let value = self.value(argument.take());
            *argument = self.keep(value);
        }
        let mut checks = Vec::new();
        for access in &builtin.accesses {
            let to = pointees[access.pointer].expect("it is a pointer");
            checks.push(self.check_access(site, access, to, arguments));
        }
        if let Effect::ReadImage(_) | Effect::WriteImage(_) = builtin.effect {
            checks.push(self.check_pixel(site, builtin, arguments));
        }
        for (argument, to) in arguments.iter_mut().zip(pointees) {
            *argument = self.passed(builtin, argument.take(), to);
        }
        checks
    }

    fn check_access(
        &mut self,
        site: ExprId,
        access: &Access,
        to: Qualified,
        arguments: &[Expr],
    ) -> VarId {
        let mut pointer = arguments[access.pointer].clone();
        let mut footprint = Footprint {
            first: 0,
            size: self.size_of(to.ty),
            align: self.needed_alignment(to.ty),
            writes: access.writes,
        };
        match access.extent {
            Extent::Pointee => {}
            Extent::Block { .. } => unreachable!("a twin moves a block element by element"),
            Extent::Indexed {
                index,
                stride,
                size,
                align,
            } => {
                let (ty, stride) = (pointer.ty, self.module.size(stride));
                pointer = Routine::CheckedMove(to.space)
                    .call(vec![pointer, arguments[index].clone(), stride], ty);
                (footprint.size, footprint.align) = (self.module.size(size), align);
            }
            Extent::Counted { count, stride } => {
                let (count, size_t) = (arguments[count].clone(), footprint.size.ty);
                let stride = stride.map_or(self.module.size(1), |at| arguments[at].clone());
                footprint.size =
                    Routine::Span.call(vec![count.clone(), stride, footprint.size], size_t);
                // To reach no element is no fault, and any answer then leaves the count at zero.
                let passed = self.check_window(site, pointer, footprint);
                let is_any = self.module.is_set(count);
                let reaches = self.module.temporary(is_any.ty);
                let mut check = self.before.pop().expect("it was just added");
                check.only_if.push(reaches);
                self.before.extend([
                    Stmt::from(StmtKind::Assign(reaches, is_any)).at(self.span),
                    check,
                ]);
                return passed;
            }
        }
        self.check_window(site, pointer, footprint)
    }

    fn check_pixel(&mut self, site: ExprId, builtin: &Builtin, arguments: &[Expr]) -> VarId {
        use BuiltinId::{get_image_array_size, get_image_depth, get_image_height, get_image_width};
        let [image, coordinates, ..] = arguments else {
            unreachable!("an image function takes an image and more");
        };
        let extents: &[BuiltinId] = match self.module.types[image.ty] {
            Type::Image(ImageKind::Image1dArray, _) => &[get_image_width, get_image_array_size],
            Type::Image(ImageKind::Image2d, _) => &[get_image_width, get_image_height],
            Type::Image(ImageKind::Image2dArray, _) => {
                &[get_image_width, get_image_height, get_image_array_size]
            }
            Type::Image(ImageKind::Image3d, _) => {
                &[get_image_width, get_image_height, get_image_depth]
            }
            _ => &[get_image_width],
        };
        let writes = matches!(builtin.effect, Effect::WriteImage(_));
        let mut operands = vec![
            self.image_tag(image),
            self.module.uint(Tag::access(writes, 1).0),
        ];
        let uint = self.module.scalar(Scalar::UInt);
        for axis in 0..3 {
            operands.extend(match extents.get(usize::from(axis)) {
                Some(&extent) => {
                    let ty = if extent == get_image_array_size {
                        self.module.size_t()
                    } else {
                        self.module.scalar(Scalar::Int)
                    };
                    let extent = self.module.builtin(extent, vec![image.clone()], ty);
                    [self.module.lanes(coordinates.clone(), &[axis]), extent]
                        .map(|value| value.convert(uint))
                }
                None => [self.module.uint(0), self.module.uint(1)],
            });
        }
        self.check(Check::Pixel, site, operands)
    }
}
