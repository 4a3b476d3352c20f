//! How an algorithm's work is divided among a device's work-items.

use std::env;
use std::sync::OnceLock;

use clasp::{DeviceKind, Error, Grid, Queue, Result};

/// The form that kernels take on a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Each group is one work-item that walks a long stretch, which suits a CPU.
    Serial,
    /// Each group works on a tile at a time in local memory, which suits a GPU.
    Tiled,
    /// Likewise, and a group may wait for earlier ones, so that a scan reads its input only once.
    Chained,
}

/// The work-items of a group that works on tiles.
pub const GROUP: usize = 256;

/// Two sums of this size for each work-item fit the 32 KiB of local memory that tiles require.
const LARGEST_SUM: usize = 56;

/// The local memory for a tile: `best_kib` as measured on a GPU that has room for it, or else less.
pub fn tile_bytes(queue: &Queue, best_kib: usize) -> usize {
    let info = queue.device().info();
    let has_room = info.kind == DeviceKind::Gpu && info.local_memory >= 48 << 10;
    (if has_room { best_kib } else { 12 }) << 10
}

/// Whether this is a CPU that cuts long loops short, as llvmpipe does, and so must work on tiles.
///
/// It keeps the private memory of a whole group on one stack, where a GPU's share would not fit.
fn is_tiled_cpu(queue: &Queue) -> bool {
    let info = queue.device().info();
    info.kind == DeviceKind::Cpu && info.most_loop_rounds.is_some()
}

/// The longest run of sums `S` that fits `bytes`, beside one more sum for each work-item.
///
/// It is odd, so that neighbours walk their runs in different banks of local memory.
fn run_within<S>(bytes: usize) -> usize {
    (bytes / (GROUP * size_of::<S>().max(4))).saturating_sub(2) | 1
}

impl Layout {
    pub fn of(queue: &Queue) -> Result<Self> {
        let info = queue.device().info();
        let has_room = info.max_work_group_size >= GROUP && info.local_memory >= 32 << 10;
        Ok(match Self::forced()? {
            _ if !has_room => Self::Serial,
            Some(layout) => layout,
            None if info.kind == DeviceKind::Cpu && !is_tiled_cpu(queue) => Self::Serial,
            None if info.starts_groups_in_order => Self::Chained,
            None => Self::Tiled,
        })
    }

    /// `CLASP_LAYOUT` lets the forms that GPUs get be tested on a CPU.
    fn forced() -> Result<Option<Self>> {
        static SETTING: OnceLock<Result<Option<Layout>>> = OnceLock::new();
        let read = || {
            let setting = env::var_os("CLASP_LAYOUT").unwrap_or_default();
            match setting.to_str() {
                Some("") => Ok(None),
                Some("serial") => Ok(Some(Self::Serial)),
                Some("tiled") => Ok(Some(Self::Tiled)),
                Some("chained") => Ok(Some(Self::Chained)),
                _ => Err(Error::invalid(
                    "CLASP_LAYOUT",
                    format!("{setting:?} is not `serial`, `tiled` or `chained`; leave it unset"),
                )),
            }
        };
        SETTING.get_or_init(read).clone()
    }
}

/// A division of `len` elements into tiles, and of those among groups.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Tiling {
    pub len: u64,
    /// The work-items of a group.
    pub group: u32,
    /// The elements of a tile that each work-item takes.
    pub run: u32,
    pub tiles_per_group: u32,
    /// At least one, so that an empty input still gives a total.
    pub groups: usize,
}

#[doc(hidden)]
impl Tiling {
    pub fn new(len: usize, group: usize, run: usize, tiles_per_group: usize) -> Self {
        Self {
            len: len as u64,
            group: group as u32,
            run: run as u32,
            tiles_per_group: tiles_per_group as u32,
            groups: len.div_ceil(group * run * tiles_per_group).max(1),
        }
    }

    /// For a reduction or a scan whose partial results are `S`. There are so few groups that one
    /// can combine their totals.
    pub fn for_sums<S>(queue: &Queue, len: usize) -> Result<Self> {
        let (group, run, least_tiles, most_groups) = match Layout::of(queue)? {
            Layout::Tiled | Layout::Chained if size_of::<S>() <= LARGEST_SUM => {
                let longest = if is_tiled_cpu(queue) { 3 } else { usize::MAX };
                let run = run_within::<S>(tile_bytes(queue, 24)).min(longest);
                (GROUP, run, 1, GROUP * run)
            }
            _ => (1, 256, 32, 4096),
        };
        let tiles = len.div_ceil(group * run * most_groups);
        Ok(Self::new(len, group, run, tiles.max(least_tiles)))
    }

    /// Tiles with a group for each, if a scan can take a single pass. They are large, since each waits.
    pub fn chained<S>(self, queue: &Queue) -> Result<Option<Self>> {
        let may_wait = Layout::of(queue)? == Layout::Chained
            && queue.device().info().supports("cl_khr_int64_base_atomics");
        let chains = may_wait && self.group > 1 && self.groups > 1;
        let run = run_within::<S>(tile_bytes(queue, 40));
        Ok(chains.then(|| Self::new(self.len as usize, GROUP, run, 1)))
    }

    pub fn grid(&self) -> Grid {
        Grid::new(self.groups * self.group as usize).local(self.group as usize)
    }

    pub fn one_group(&self) -> Grid {
        Self { groups: 1, ..*self }.grid()
    }
}

/// `len` as the 32 bits in which the kernels count elements.
pub fn countable(operation: &'static str, len: usize) -> Result<u32> {
    u32::try_from(len).map_err(|_| {
        let most = u32::MAX;
        let reason =
            format!("it takes at most {most} elements, but was given {len}. Split the data");
        Error::invalid(operation, reason)
    })
}
