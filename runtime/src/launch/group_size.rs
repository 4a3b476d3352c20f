//! The local size of a launch that gives none.

/// The work-groups that one kernel can run in on one device.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GroupLimits {
    /// The most work-items in a group.
    pub items: u64,
    /// The most along each axis.
    pub per_axis: [u64; 3],
    /// The number of work-items that the hardware runs in step.
    pub multiple: u64,
    /// What the number of work-items in a group must be a multiple of.
    pub unit: u64,
    /// The number of cores, if the device is a CPU.
    pub cpu_cores: Option<u64>,
}

/// Fills a multiprocessor of any current GPU, and leaves it several groups to switch between.
const GPU_GROUP: u64 = 256;
/// A row of a group that is this wide reads whole cache lines.
const GPU_ROW: u64 = 32;
/// CPU drivers compile a kernel anew for each local size, so only a few are on offer.
const CPU_GROUPS: [u64; 4] = [4096, 512, 64, 8];
/// With fewer, cores would idle while the last groups end.
const GROUPS_PER_CORE: u64 = 2;

impl GroupLimits {
    /// A size for a grid that may be padded to whole groups.
    pub fn for_padding(&self, global: [u64; 3]) -> [u64; 3] {
        self.grow(global, |size, local| {
            // The local size is a power of two, so this needs no division.
            let padding = size.wrapping_neg() & (local - 1);
            local / 2 < size && padding <= size / 3
        })
    }

    /// A size that divides the grid. It is a power of two along each axis, however small that makes
    /// it, since a kernel that halves its group gives a wrong result with any other.
    pub fn dividing(&self, global: [u64; 3]) -> [u64; 3] {
        self.grow(global, |size, local| size & (local - 1) == 0)
    }

    /// Doubles a group for as long as `suits(grid size, local size)`: up to a row along the first
    /// axis, then along the others, and then along the first again.
    fn grow(&self, global: [u64; 3], suits: impl Fn(u64, u64) -> bool) -> [u64; 3] {
        let (target, row) = self.target(global);
        let mut local = [1; 3];
        let mut items = 1;
        for (axis, longest) in [(0, row), (1, target), (2, target), (0, target)] {
            while items * 2 <= target
                && local[axis] * 2 <= longest.min(self.per_axis[axis])
                && suits(global[axis], local[axis] * 2)
            {
                local[axis] *= 2;
                items *= 2;
            }
        }
        local
    }

    /// The number of items to aim for in a group, and in one row of it.
    fn target(&self, global: [u64; 3]) -> (u64, u64) {
        let Some(cores) = self.cpu_cores else {
            return (GPU_GROUP.min(self.items), GPU_ROW);
        };
        let total = global.into_iter().fold(1, u64::saturating_mul);
        let share = total / (cores.max(1) * GROUPS_PER_CORE);
        let fitting = CPU_GROUPS.into_iter().find(|&size| size <= share);
        let target = fitting.unwrap_or(1).max(self.unit).min(self.items);
        (target, target)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GPU: GroupLimits = GroupLimits {
        items: 1024,
        per_axis: [1024, 1024, 64],
        multiple: 32,
        unit: 1,
        cpu_cores: None,
    };
    const CPU: GroupLimits = GroupLimits {
        items: 4096,
        per_axis: [4096; 3],
        multiple: 8,
        unit: 1,
        cpu_cores: Some(4),
    };

    #[test]
    fn a_gpu_gets_full_groups_whatever_the_shape() {
        assert_eq!(GPU.for_padding([16_777_259, 1, 1]), [256, 1, 1]);
        assert_eq!(GPU.for_padding([1921, 1081, 1]), [32, 8, 1]);
        assert_eq!(GPU.for_padding([3, 100_003, 1]), [4, 64, 1]);
        assert_eq!(GPU.for_padding([100_003, 2, 1]), [128, 2, 1]);
    }

    #[test]
    fn every_core_of_a_cpu_gets_work() {
        assert_eq!(CPU.for_padding([16_777_259, 1, 1]), [4096, 1, 1]);
        assert_eq!(CPU.for_padding([1000, 1, 1]), [64, 1, 1]);
        assert_eq!(CPU.for_padding([4, 1, 1]), [1, 1, 1]);
    }

    #[test]
    fn only_powers_of_two_are_taken_as_divisors() {
        assert_eq!(GPU.dividing([960, 1, 1]), [64, 1, 1]);
        assert_eq!(GPU.dividing([1000, 1, 1]), [8, 1, 1]);
        assert_eq!(GPU.dividing([1009, 1, 1]), [1, 1, 1]);
    }

    #[test]
    fn every_choice_keeps_to_the_limits() {
        let sizes = [1, 2, 3, 20, 64, 97, 1000, 1 << 20, u64::MAX];
        for limits in [GPU, CPU, GroupLimits { items: 24, ..GPU }] {
            for index in 0..sizes.len().pow(3) {
                let global = [1, 9, 81].map(|stride| sizes[index / stride % sizes.len()]);
                let divisor = limits.dividing(global);
                assert!((0..3).all(|axis| global[axis].is_multiple_of(divisor[axis])));
                for local in [divisor, limits.for_padding(global)] {
                    assert!((1..=limits.items).contains(&local.iter().product()));
                    assert!(local.iter().all(|size| size.is_power_of_two()));
                    assert!((0..3).all(|axis| local[axis] <= limits.per_axis[axis]));
                }
            }
        }
    }
}
