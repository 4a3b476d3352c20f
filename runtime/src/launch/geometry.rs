//! From the grid that was asked for to the sizes that the driver gets.

use super::analysed::Analysed;
use super::entry::Entry;
use super::group_size::GroupLimits;
use crate::compile::{frame_bytes, items_within_private_memory};
use crate::grid::{Grid, Sizes};
use crate::{Device, DeviceKind, SourceLine};

/// Drivers count groups in 32 bits, and some do not check.
const MOST_GROUPS: u64 = i32::MAX as u64;

/// What one kernel on one device demands of a grid.
#[derive(Clone)]
pub(crate) struct GridRules {
    /// Whether padding would change what the kernel computes.
    uses_work_group: bool,
    /// Its `reqd_work_group_size`.
    pub required: Option<[u64; 3]>,
    /// How many dimensions it asks about, and where.
    dimensions: Option<(usize, SourceLine)>,
    /// The most work-items in a group whose size the user chose.
    most_items: u64,
    /// Whether that limit comes from its private memory.
    is_limited_by_private_memory: bool,
    /// The limits of a group whose size clasp chooses.
    pub group: GroupLimits,
    /// The greatest size or offset that reaches a kernel whole.
    most_ids: u64,
}

/// A valid grid with at least one item. Unused dimensions have size 1 and offset 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Geometry {
    pub dimensions: usize,
    /// What `get_global_size` gives.
    pub global: [u64; 3],
    /// Their product, or the greatest number if that overflows.
    pub items: u64,
    /// The global size in whole groups.
    pub padded: [u64; 3],
    /// Whether the two differ.
    pub is_padded: bool,
    pub local: [u64; 3],
    pub offset: [u64; 3],
    /// The argument for [`Slot::Grid`](clasp_backend::Slot::Grid).
    pub mask: [u64; 8],
}

impl Geometry {
    pub fn group_items(&self) -> u64 {
        self.local.iter().product()
    }

    /// Sets the sizes, of which `global` has so many `whole` groups.
    #[inline(always)]
    fn set_sizes(&mut self, global: [u64; 3], padded: [u64; 3], whole: [u64; 3]) {
        let ([x, y, z], along_x) = (global, whole[0]);
        let if_alone = if [y, z] == [padded[1], padded[2]] {
            along_x
        } else {
            0
        };
        (self.global, self.padded, self.is_padded) = (global, padded, padded != global);
        self.items = x.saturating_mul(y).saturating_mul(z);
        self.mask = [x, y, z, 0, along_x, whole[1], whole[2], if_alone];
    }
}

impl GridRules {
    pub fn new(device: &Device, kernel: &Analysed, plain: &Entry) -> Self {
        let (info, source, analysis) = (device.info(), &kernel.source, &kernel.analysis);
        let most_items = items_within_private_memory(device, frame_bytes(device, analysis));
        let dimensions = analysis.reach.dimensions;
        let id_bits = if device.quirks().has_32_bit_ids {
            32
        } else {
            info.address_bits
        };
        let rules = GridRules {
            uses_work_group: analysis.reach.uses_work_group,
            required: source.unit[analysis.kernel].required_group_size,
            dimensions: dimensions.map(|(needs, span)| (needs as usize, source.line(span))),
            most_items,
            is_limited_by_private_memory: most_items < plain.most_items,
            group: GroupLimits {
                items: most_items,
                per_axis: info.max_work_item_sizes.map(|size| size as u64),
                multiple: plain.limits.group_multiple,
                unit: kernel.miscounted_sub_group_size().unwrap_or(1),
                cpu_cores: (info.kind == DeviceKind::Cpu).then_some(info.compute_units.into()),
            },
            most_ids: (u64::MAX >> 64_u32.saturating_sub(id_bits)).min(usize::MAX as u64),
        };
        rules.within(plain)
    }

    /// These rules, for groups that `entry` can run too.
    pub fn within(mut self, entry: &Entry) -> Self {
        self.most_items = self.most_items.min(entry.most_items);
        self.group.items = self.group.items.min(entry.limits.group_size);
        self
    }

    /// The geometry of `grid`, or `None` if it is empty. An error tells the fault and its remedy.
    pub fn geometry(&self, grid: &Grid) -> Result<Option<Geometry>, String> {
        self.check_dimensions(grid)?;
        let dimensions = grid.global.dimensions();
        let shown = |sizes| Sizes::of(sizes, dimensions);
        let given = self.given_local(grid)?;
        let asked = grid.global.filled_with(1);
        if asked.contains(&0) {
            return Ok(None);
        }
        let may_pad = grid.rounds_up || !self.uses_work_group;
        let local = given.unwrap_or_else(|| match may_pad {
            true => self.group.for_padding(asked),
            false => self.group.dividing(asked),
        });
        let (items, unit) = (local.into_iter().product::<u64>(), self.group.unit);
        if !items.is_multiple_of(unit) {
            return Err(format!(
                "it has `intel_reqd_sub_group_size({unit})`, and this driver runs only whole \
                 sub-groups, but the local size {:?} makes groups of {items} work-items; use a \
                 local size that makes a multiple of {unit}",
                shown(local),
            ));
        }

        let offset = grid.offset.map_or([0; 3], |offset| offset.filled_with(0));
        let groups: [u64; 3] = std::array::from_fn(|axis| asked[axis].div_ceil(local[axis]));
        if groups.into_iter().fold(1, u64::saturating_mul) > MOST_GROUPS {
            return Err(format!(
                "a grid of {:?} in groups of {:?} has more than {MOST_GROUPS} groups; use larger \
                 groups, or several launches with `Grid::offset`",
                grid.global,
                shown(local),
            ));
        }
        let padded: [u64; 3] = std::array::from_fn(|axis| groups[axis] * local[axis]);
        let has_ids = |axis: usize| {
            let end = padded[axis].checked_add(offset[axis]);
            end.is_some_and(|end| end <= self.most_ids)
        };
        if !(0..3).all(has_ids) {
            return Err(format!(
                "a grid of {:?} at offset {:?} passes {}, the greatest `size_t` that the driver takes; \
                 use a smaller grid or offset",
                shown(padded),
                shown(offset),
                self.most_ids,
            ));
        }
        if padded != asked && !may_pad {
            return Err(self.uneven(asked, local, padded, dimensions));
        }
        let global = if grid.rounds_up { padded } else { asked };
        let mut geometry = Geometry {
            dimensions,
            local,
            offset,
            ..Geometry::default()
        };
        geometry.set_sizes(
            global,
            padded,
            [0, 1, 2].map(|axis| global[axis] / local[axis]),
        );
        Ok(Some(geometry))
    }

    /// Turns the `geometry` of the grid `old` into that of `new`, if the two are valid and differ
    /// only in a global size of modest numbers. Otherwise this changes nothing, and gives false.
    #[inline]
    pub fn resize(&self, geometry: &mut Geometry, old: &Grid, new: &Grid) -> bool {
        let (asked, local) = (new.global.filled_with(1), geometry.local);
        let may_pad = new.rounds_up || !self.uses_work_group;
        let chooses_the_same = || match may_pad {
            true => self.group.for_padding(asked) == local,
            false => self.group.dividing(asked) == local,
        };
        if (old.local, old.offset, old.rounds_up) != (new.local, new.offset, new.rounds_up)
            || new.global.dimensions() != geometry.dimensions
            // This rules out negative sizes too.
            || !asked.iter().all(|size| (1..=MOST_GROUPS).contains(size))
            || (new.local.is_none() && self.required.is_none() && !chooses_the_same())
        {
            return false;
        }
        let (mut whole, mut padded, mut groups) = ([1; 3], [1; 3], 1_u64);
        for axis in 0..geometry.dimensions.min(3) {
            whole[axis] = u64::from(asked[axis] as u32 / local[axis] as u32);
            let along = whole[axis] + u64::from(whole[axis] * local[axis] != asked[axis]);
            (padded[axis], groups) = (along * local[axis], groups.saturating_mul(along));
            if padded[axis] > self.most_ids - geometry.offset[axis] {
                return false;
            }
            if new.rounds_up {
                whole[axis] = along;
            }
        }
        if groups > MOST_GROUPS || (!may_pad && padded != asked) {
            return false;
        }
        geometry.set_sizes(if new.rounds_up { padded } else { asked }, padded, whole);
        true
    }

    fn check_dimensions(&self, grid: &Grid) -> Result<(), String> {
        let has = grid.global.dimensions();
        let parts = [
            ("grid", Some(grid.global)),
            ("local size", grid.local),
            ("offset", grid.offset),
        ];
        for (part, sizes) in parts {
            let Some(sizes) = sizes else { continue };
            if sizes.has_negative() {
                return Err(format!(
                    "the {part} {sizes:?} is negative; give sizes from 0 up"
                ));
            }
            if sizes.dimensions() != has {
                return Err(format!(
                    "the {part} {sizes:?} is {}-D, but the grid {:?} is {has}-D; give both the \
                     same number of dimensions",
                    sizes.dimensions(),
                    grid.global,
                ));
            }
        }
        match &self.dimensions {
            Some((needs, line)) if *needs > has => Err(format!(
                "it asks for its id in dimension {} ({line}), but the grid {:?} is {has}-D; give \
                 a {needs}-D grid, or {:?} if that was meant",
                needs - 1,
                grid.global,
                Sizes::of(grid.global.filled_with(1), *needs),
            )),
            _ => Ok(()),
        }
    }

    /// The local size that the grid or the kernel names, if either does.
    fn given_local(&self, grid: &Grid) -> Result<Option<[u64; 3]>, String> {
        let dimensions = grid.global.dimensions();
        let chosen = grid.local.map(|local| local.filled_with(1));
        let Some(local) = chosen.or(self.required) else {
            return Ok(None);
        };
        let shown = Sizes::of(local, dimensions);
        if let Some(required @ [x, y, z]) = self.required {
            if required[dimensions..].iter().any(|&size| size != 1) {
                return Err(format!(
                    "it has `reqd_work_group_size({x}, {y}, {z})`, but the grid {:?} is only \
                     {dimensions}-D; give a {}-D grid",
                    grid.global,
                    if z == 1 { 2 } else { 3 },
                ));
            }
            if local != required {
                return Err(format!(
                    "it has `reqd_work_group_size({x}, {y}, {z})`, but the local size is \
                     {shown:?}; give {:?}, or no local size",
                    Sizes::of(required, dimensions),
                ));
            }
        }
        let (items, most) = (
            local.into_iter().fold(1, u64::saturating_mul),
            self.most_items,
        );
        if items == 0 {
            return Err(format!(
                "the local size is {shown:?}, so a group has 0 work-items; give from 1 to {most}, \
                 or no local size"
            ));
        }
        if items > most {
            let cause = match self.is_limited_by_private_memory {
                true => "its private memory leaves room for",
                false => "its limit on this device is",
            };
            return Err(format!(
                "the local size {shown:?} makes groups of {items} work-items, but {cause} {most}; \
                 use a smaller local size"
            ));
        }
        match (0..3).find(|&axis| local[axis] > self.group.per_axis[axis]) {
            Some(axis) => Err(format!(
                "the local size is {shown:?}, but the device's limit in dimension {axis} is {}; \
                 use a smaller local size",
                self.group.per_axis[axis],
            )),
            None => Ok(Some(local)),
        }
    }

    fn uneven(
        &self,
        asked: [u64; 3],
        local: [u64; 3],
        padded: [u64; 3],
        dimensions: usize,
    ) -> String {
        let shown = |sizes| Sizes::of(sizes, dimensions);
        let divisor = std::array::from_fn(|axis| {
            let mut smaller = (1..=local[axis]).rev();
            smaller
                .find(|&size| asked[axis].is_multiple_of(size))
                .unwrap_or(1)
        });
        let other_local = match self.required {
            Some(_) => String::new(),
            None => format!(", or use a local size of {:?}", shown(divisor)),
        };
        format!(
            "the grid {:?} is not a multiple of the local size {:?}, and a kernel that uses its \
             work-group cannot be padded; launch {:?} items (`Grid::round_up` does) and guard the extra \
             ones{other_local}",
            shown(asked),
            shown(local),
            shown(padded),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_resized_geometry_is_that_of_the_new_grid() {
        let sizes = [-1, 0, 1, 7, 32, 96, 100, 4096, 70_000, i32::MAX];
        let forms: [fn(Grid) -> Grid; 5] = [
            |grid| grid,
            |grid| grid.round_up(),
            |grid| grid.local([8, 3]),
            |grid| grid.local([8, 3]).round_up(),
            |grid| grid.local([4, 1]).offset([u32::MAX - 99, 1]),
        ];
        let grids = sizes
            .iter()
            .flat_map(|&x| [1, 6, 1 << 20].map(|y| Grid::new([x, y])));
        let grids = Vec::from_iter(grids.flat_map(|grid| forms.map(|form| form(grid))));
        let mut resized = 0;
        for uses_work_group in [false, true] {
            let rules = GridRules {
                uses_work_group,
                required: None,
                dimensions: None,
                most_items: 1024,
                is_limited_by_private_memory: false,
                group: GroupLimits {
                    items: 1024,
                    per_axis: [1024; 3],
                    multiple: 32,
                    unit: 1,
                    cpu_cores: None,
                },
                most_ids: u32::MAX.into(),
            };
            for (old, new) in grids
                .iter()
                .flat_map(|old| grids.iter().map(move |new| (old, new)))
            {
                if let Ok(Some(mut geometry)) = rules.geometry(old)
                    && rules.resize(&mut geometry, old, new)
                {
                    assert_eq!(
                        Ok(Some(geometry)),
                        rules.geometry(new),
                        "{old:?} to {new:?}"
                    );
                    resized += 1;
                }
            }
        }
        assert!(resized > 1000, "{resized}");
    }
}
