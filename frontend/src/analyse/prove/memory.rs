//! Checks, and the other steps that involve pointers and images.

use super::atoms::Range;
use super::bits::is_multiple;
use super::knowledge::{Definition, DefinitionKind, Knowledge};
use super::linear::{Constraint, Linear};
use super::num::{Num, unrecorded};
use super::{Proof, Risk, State, Value};
use crate::analyse::launch::{ALLOCATION_ALIGN, Input};
use crate::analyse::slice::{
    Access, Check, Length, NULL, Pointer, Temp, WindowKind, comparable_overshoot,
};
use crate::ir::{BinaryOp, ExprId, Scalar};

/// The bounds that could not be proved, as forms that may be negative. It is empty if the access
/// fails for another reason, such as its alignment.
type Unmet = Vec<Linear>;

impl<'a> Proof<'a> {
    pub(super) fn check(&mut self, state: &mut State, site: ExprId, check: &'a Check) {
        let known = &mut state.known;
        self.reached.push(site);
        let result = match check {
            Check::Memory(access) => {
                let result = self.access(known, access);
                self.failed_offset = result.is_err().then_some(access.pointer.offset);
                result
            }
            Check::Lane { index, lanes } => self.index(known, *index, i128::from(*lanes).into()),
            Check::Pixel {
                image, coordinates, ..
            } => self.pixel(known, *image, coordinates),
            Check::Touch(touch) => return self.log_touch(state, site, touch),
            Check::Fence(flags) => return self.log_fence(state, *flags),
            Check::Use(_) => return,
            Check::Call(call) => return self.record_call(state, call),
            Check::Move(window) => {
                let above_null = self.exact(known, *window) - (NULL as i128 + 1);
                if !known.proves_by_cases(&self.atoms, &above_null) {
                    self.fail(known, site, Risk::Arithmetic, Vec::new());
                }
                return;
            }
            Check::Barrier { .. } => {
                if !self.is_met(site) {
                    self.fail(known, site, Risk::Barrier, Vec::new());
                }
                return;
            }
        };
        if let Err(needs) = result {
            let (slice, flow) = (self.subject.slice, self.subject.flow);
            let risk = match flow.obstacle(slice, check) {
                None => Risk::Access,
                _ if check.operands().iter().any(|it| flow[*it].is_opaque) => Risk::DataAccess,
                _ => Risk::ComputedAccess,
            };
            self.fail(known, site, risk, needs);
        }
    }

    fn require(&self, known: &Knowledge, needs: [Linear; 2]) -> Result<(), Unmet> {
        let unmet: Unmet = needs
            .into_iter()
            .filter(|need| !known.proves_by_cases(&self.atoms, need))
            .collect();
        if unmet.is_empty() { Ok(()) } else { Err(unmet) }
    }

    fn index(&mut self, known: &mut Knowledge, index: Temp, count: Num) -> Result<(), Unmet> {
        let index = self.exact(known, index);
        self.require(known, [Linear::from(count - 1) - &index, index])
    }

    fn pixel(
        &mut self,
        known: &mut Knowledge,
        image: Temp,
        coordinates: &[Temp],
    ) -> Result<(), Unmet> {
        for (axis, coordinate) in (0..).zip(coordinates) {
            let parameter = self.image(image).ok_or(Unmet::new())?;
            self.index(
                known,
                *coordinate,
                self.input(Input::ImageExtent(parameter, axis)),
            )?;
        }
        Ok(())
    }

    /// The position of the parameter that an image surely is.
    fn image(&self, image: Temp) -> Option<u16> {
        match self.subject.slice.windows[self.only_window(image)?].length {
            Length::Argument(parameter) => Some(parameter),
            Length::Fixed(_) => None,
        }
    }

    pub(super) fn image_extent(&mut self, ty: Scalar, image: Temp, axis: u8) -> Value {
        match self.image(image) {
            Some(parameter) => {
                Value::wrapped(self.input(Input::ImageExtent(parameter, axis)).into())
            }
            None => self.unknown(ty, false),
        }
    }

    fn only_window(&self, window: Temp) -> Option<usize> {
        let number = self.value(window).form.as_constant()?;
        self.subject.flow[window]
            .windows
            .iter()
            .copied()
            .find(|window| number == *window as i128)
    }

    /// Each window that a pointer may have, with what holds if it has; `None` if it may have any.
    pub(super) fn windows(
        &mut self,
        known: &mut Knowledge,
        window: Temp,
    ) -> Option<Vec<(usize, Knowledge)>> {
        if let Some(only) = self.only_window(window) {
            return Some(vec![(only, known.clone())]);
        }
        let (number, candidates) = (
            self.exact(known, window),
            &self.subject.flow[window].windows,
        );
        let range = Range::new(*candidates.first()? as i128, *candidates.last()? as i128);
        let cases = candidates.iter().filter_map(|&candidate| {
            let mut known = known.clone();
            known
                .assume(
                    &self.atoms,
                    Constraint::Zero(number.clone() - candidate as i128),
                )
                .ok()?;
            Some((candidate, known))
        });
        known
            .proves_within(&self.atoms, &number, range)
            .then(|| cases.collect())
    }

    fn length(&self, window: usize) -> Num {
        match self.subject.slice.windows[window].length {
            Length::Fixed(bytes) => i128::from(bytes).into(),
            Length::Argument(parameter) => self.input(Input::Length(parameter)),
        }
    }

    /// The bytes that a pointer to the start of a window may go back, and forward.
    pub(super) fn extent(&self, window: usize) -> (Num, Num) {
        match self.rooms.get(&window) {
            Some(room) => (room.before, room.after),
            None => (Num::ZERO, self.length(window)),
        }
    }

    /// A count times a size. A constant product that overflows is made unknown, since it might
    /// otherwise wrap around into bounds.
    pub(super) fn bytes(&mut self, known: &mut Knowledge, count: Temp, size: Temp) -> Value {
        if let Some(count) = self.congruent(known, count).as_constant() {
            let bytes = self.exact(known, size) * count;
            if !known.proves_within(&self.atoms, &bytes, Range::of(Scalar::Long)) {
                return self.unknown(Scalar::Long, false);
            }
        }
        let product = match self.tested_bytes(known, count, size) {
            Some(bytes) => Value::wrapped(bytes),
            None => self.binary(known, BinaryOp::Multiply, count, size, None),
        };
        // A guard gives up a pointer that has moved too far, even if it comes back. A load from a
        // uniform address could then give zero to only part of a group, which barriers must allow for,
        // and two loads from one address could differ.
        let slice = self.subject.slice;
        if (slice.has_barrier || slice.relies_on_accesses)
            && self.log.is_none()
            && !self.is_probing()
        {
            let most = self.subject.size_t.range().1 / 2;
            if !known.proves_within(&self.atoms, &product.form, Range::new(-most, most)) {
                return self.unknown(Scalar::Long, self.are_uniform(&[count]));
            }
        }
        product
    }

    /// The product for a count of 64 bits that may have wrapped, if a test has bounded it since.
    fn tested_bytes(&self, known: &Knowledge, count: Temp, size: Temp) -> Option<Linear> {
        let Value { form, is_exact } = self.value(count);
        let fits = || known.proves_within(&self.atoms, &form, Range::of(Scalar::Long));
        if is_exact || unrecorded(fits) {
            return None;
        }
        let count = self.through_tested(known, &form, Scalar::Long)?;
        Some(count * self.value(size).form.as_constant()?).filter(Linear::is_small)
    }

    pub(super) fn small_offset(&mut self, known: &mut Knowledge, pointer: Pointer) -> Value {
        let (slice, flow) = (self.subject.slice, self.subject.flow);
        let mut objects = flow.objects(&flow[pointer.window].windows).into_iter();
        // A probe only suggests invariants, which are then proved.
        if !self.is_probing() && objects.any(|it| slice.windows[it].kind == WindowKind::Private) {
            // With 64 bits, this allows any `int` as an index among elements of 512 bytes.
            let most: i128 = 1 << (5 * self.subject.size_t.size());
            let offset = self.congruent(known, pointer.offset);
            if !known.proves_within(&self.atoms, &offset, Range::new(-most, most)) {
                return self.unknown(Scalar::Long, self.are_uniform(&[pointer.offset]));
            }
        }
        self.value(pointer.offset)
    }

    /// An offset in bounds does not wrap, so its form need not be exact.
    fn access(&mut self, known: &mut Knowledge, access: &Access) -> Result<(), Unmet> {
        let offset = self.congruent(known, access.pointer.offset);
        if let Some(only) = self.only_window(access.pointer.window) {
            return self.access_in(known, only, access, &offset);
        }
        let cases = self.windows(known, access.pointer.window);
        (cases.ok_or(Unmet::new())?.iter())
            .try_for_each(|(window, known)| self.access_in(known, *window, access, &offset))
    }

    fn access_in(
        &self,
        known: &Knowledge,
        window: usize,
        access: &Access,
        offset: &Linear,
    ) -> Result<(), Unmet> {
        let (slice, flow) = (self.subject.slice, self.subject.flow);
        let (first, (before, after)) = (
            offset.clone() + i128::from(access.skip),
            self.extent(window),
        );
        let room = Linear::from(after - i128::from(access.size)) - &first;
        self.require(known, [room, first + before])?;
        let is_allowed = |object: usize| {
            (slice.windows[object].is_writable || !access.writes)
                && !flow.outlives_scope(slice, object)
        };
        let is_fine = flow.objects(&[window]).into_iter().all(is_allowed)
            && self.is_aligned(window, access.pointer, access.align, offset);
        if is_fine { Ok(()) } else { Err(Unmet::new()) }
    }

    /// Whether a pointer into a window, which has this offset, is a multiple of `align`.
    pub(super) fn is_aligned(
        &self,
        number: usize,
        pointer: Pointer,
        align: u64,
        offset: &Linear,
    ) -> bool {
        let window = &self.subject.slice.windows[number];
        let own = self.rooms.get(&number).map_or(window.align, |it| it.align);
        let start = match (window.kind, window.length) {
            _ if own >= align => Num::ZERO,
            (WindowKind::Buffer, Length::Argument(parameter)) if align <= ALLOCATION_ALIGN => {
                self.input(Input::Start(parameter))
            }
            _ => return false,
        };
        let is_always_multiple = self.subject.flow[pointer.offset].zeros >= align.trailing_zeros();
        let rest = if is_always_multiple {
            start.into()
        } else {
            offset.clone() + start
        };
        is_multiple(&rest, i128::from(align).into())
    }

    /// The offset of an access if that is proved. It then lies in a window, so it has not wrapped.
    pub(super) fn proved_offset(&mut self, known: &mut Knowledge, access: &Access) -> Value {
        match self.access(known, access) {
            Ok(()) => Value::exact(self.congruent(known, access.pointer.offset)),
            Err(_) => self.unknown(Scalar::Long, false),
        }
    }

    pub(super) fn narrow(
        &mut self,
        known: &mut Knowledge,
        member: &Access,
        window: usize,
        ty: Scalar,
    ) -> Value {
        let is_uniform = self.are_uniform(&[member.pointer.window, member.pointer.offset]);
        match self.access(known, member) {
            Ok(()) => self.part_number(window, is_uniform),
            Err(_) => self.unknown(ty, false),
        }
    }

    /// The number of a member's window. The same member of different objects shares that number, so
    /// the value also records whether the whole group means the same object.
    pub(super) fn part_number(&mut self, window: usize, is_uniform: bool) -> Value {
        let number = window as i128;
        match self.subject.slice.has_barrier {
            true => Value::exact(self.atoms.fresh(Range::new(number, number), is_uniform)),
            false => Value::exact(number),
        }
    }

    /// Whether a window is a whole object that nothing changes during the launch.
    fn is_fixed(&self, window: usize) -> bool {
        let window = &self.subject.slice.windows[window];
        match window.kind {
            WindowKind::Buffer => !window.is_written && self.input(Input::Aliased) == 0,
            kind => kind == WindowKind::Static && !window.is_written,
        }
    }

    /// What an earlier load of the same bytes gave, if it must be the same. A guard may give zero
    /// to only one of them, so both must be proved.
    pub(super) fn loaded(
        &mut self,
        known: &mut Knowledge,
        value: Temp,
        access: &Access,
        interval: Option<Temp>,
    ) -> Value {
        let (own, slice) = (self.value(value), self.subject.slice);
        let is_unchanged = |window: &usize| match interval {
            Some(_) => {
                self.assumes_met_barriers
                    && slice.stable_loads.contains(&value.0)
                    && slice.windows[*window].kind == WindowKind::Local
            }
            None => self.is_fixed(*window),
        };
        let window = self.only_window(access.pointer.window);
        if let Some(window) = window.filter(|it| !self.is_probing() && is_unchanged(it))
            && let [(atom, _)] = own.form.terms[..]
            && self.failed_offset != Some(access.pointer.offset)
            && self.access(known, access).is_ok()
        {
            let kind = DefinitionKind::Load(self.type_of(value), access.size);
            let offset = self.congruent(known, access.pointer.offset) + i128::from(access.skip);
            if let Some((least, greatest)) = self.entries(known, window, kind, &offset) {
                if least == greatest {
                    return Value::exact(least);
                }
                self.atoms.all[atom.0].range = Range::new(least, greatest);
            }
            let time = interval.map_or(0.into(), |it| Linear::clone(&self.value(it).form));
            let operands = [offset, time + window as i128];
            match known.defined(kind, &operands) {
                Some(earlier) => {
                    self.needs_met_barriers |= interval.is_some();
                    return Value::exact(earlier);
                }
                None => known.define(Definition {
                    kind,
                    operands,
                    atom,
                }),
            }
        }
        own
    }

    /// The least and the greatest of the entries of a table that a proved load may give.
    fn entries(
        &self,
        known: &Knowledge,
        window: usize,
        load: DefinitionKind,
        offset: &Linear,
    ) -> Option<(i128, i128)> {
        let table = self.subject.slice.windows[window].table.as_ref();
        let table =
            table.filter(|it| load == DefinitionKind::Load(it.element, it.element.size()))?;
        let range_of = |it: &[i128]| Some((*it.iter().min()?, *it.iter().max()?));
        let whole = range_of(&table.entries)?;
        let Range { least, greatest } = known.bounds(&self.atoms, offset);
        let (size, count) = (
            i128::from(table.element.size()),
            table.entries.len() as i128,
        );
        let [first, last] = [least, greatest].map(|it| (it.peek() / size).clamp(0, count - 1));
        let reached = range_of(table.entries.get(first as usize..=last as usize)?)?;
        if reached != whole {
            least.pin();
            greatest.pin();
        }
        Some(reached)
    }

    pub(super) fn load(&mut self, temp: Temp, pointer: Pointer) -> Value {
        let (slice, flow) = (self.subject.slice, self.subject.flow);
        let (ty, windows) = (self.type_of(temp), &flow[pointer.window].windows);
        let is_uniform = slice.has_barrier
            && self.are_uniform(&[pointer.window, pointer.offset])
            && (slice.stable_loads.contains(&temp.0)
                || (flow.objects(windows).into_iter()).all(|it| self.is_fixed(it)));
        let range = match self
            .only_window(pointer.window)
            .and_then(|window| slice.windows[window].table.as_ref())
        {
            Some(table) if table.element == ty => Range::new(table.range.0, table.range.1),
            _ => Range::of(ty),
        };
        Value::exact(self.atoms.fresh(range, is_uniform))
    }

    pub(super) fn non_null(&mut self, known: &mut Knowledge, pointer: Pointer) -> Value {
        let offset = self.congruent(known, pointer.offset);
        let cases = self.windows(known, pointer.window).unwrap_or_default();
        let answers: Vec<(usize, Option<bool>)> = cases
            .iter()
            .map(|(window, known)| (*window, self.is_non_null(known, *window, &offset)))
            .collect();
        match answers.first() {
            Some(&(_, Some(first))) if answers.iter().all(|(_, answer)| *answer == Some(first)) => {
                Value::exact(i128::from(first))
            }
            Some(_)
                if answers
                    .iter()
                    .all(|(window, answer)| *answer == Some(*window != NULL)) =>
            {
                let number = self.exact(known, pointer.window);
                self.test(known, Constraint::NonZero(number - NULL as i128))
            }
            _ => self.bounded_by_address(Scalar::Bool, &[pointer]),
        }
    }

    /// Local and private memory may start at address zero, and an empty buffer may be null.
    fn is_non_null(&self, known: &Knowledge, number: usize, offset: &Linear) -> Option<bool> {
        let window = &self.subject.slice.windows[number];
        let is_null = match (window.kind, window.length) {
            (WindowKind::Buffer, Length::Argument(parameter)) => {
                self.input(Input::IsNull(parameter)) != 0
            }
            _ if number == NULL => true,
            _ => return None,
        };
        let length = self.length(number);
        ((is_null || length > 0) && known.proves_within(&self.atoms, offset, Range::new(0, length)))
            .then_some(!is_null)
    }

    /// Addresses are ordered as offsets are only if neither wraps around. That is assumed here and
    /// checked, as it must be for a loop that runs until a pointer meets another.
    pub(super) fn distance(
        &mut self,
        known: &mut Knowledge,
        a: Pointer,
        b: Pointer,
        site: ExprId,
    ) -> Value {
        let (slice, flow) = (self.subject.slice, self.subject.flow);
        let shared = self
            .only_window(a.window)
            .filter(|window| Some(*window) == self.only_window(b.window));
        let is_data = flow[a.offset].is_data || flow[b.offset].is_data;
        let Some(window) =
            shared.filter(|window| !is_data && slice.windows[*window].kind != WindowKind::Part)
        else {
            return self.bounded_by_address(Scalar::Long, &[a, b]);
        };
        if (self.opaque_comparisons.as_ref()).is_none_or(|sites| sites.contains(&site)) {
            self.fail(known, site, Risk::Arithmetic, Vec::new());
            return self.bounded_by_address(Scalar::Long, &[a, b]);
        }
        let [a, b] = [a, b].map(|pointer| self.congruent(known, pointer.offset));
        let comparable = Range::new(
            0,
            self.length(window) + i128::from(comparable_overshoot(self.subject.size_t)),
        );
        if ![&a, &b]
            .iter()
            .all(|offset| known.proves_within(&self.atoms, offset, comparable))
        {
            self.fail(known, site, Risk::Comparison, Vec::new());
        }
        Value::exact(a - b)
    }

    /// An unknown function of addresses. Those of buffers are the same for all work-items.
    fn bounded_by_address(&mut self, ty: Scalar, pointers: &[Pointer]) -> Value {
        let (slice, flow) = (self.subject.slice, self.subject.flow);
        let is_uniform = pointers.iter().all(|pointer| {
            let is_shared = |window: &usize| {
                matches!(
                    slice.windows[*window].kind,
                    WindowKind::Buffer | WindowKind::Local | WindowKind::Static
                )
            };
            self.are_uniform(&[pointer.window, pointer.offset])
                && flow[pointer.window].windows.iter().all(is_shared)
        });
        self.unknown(ty, is_uniform)
    }
}
