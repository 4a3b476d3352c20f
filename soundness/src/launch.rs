//! A launch, described so that both clasp and the C API can run it.

use clasp::{Addressing, Filter, Grid, ImageFormat};
use serde::{Deserialize, Serialize};

/// An argument. Running a launch leaves the results in it.
#[derive(Clone, Debug)]
pub enum Argument {
    Value(Vec<u8>),
    Buffer(Vec<u8>),
    /// The same buffer as the argument at this earlier position.
    Alias(usize),
    /// Local memory of this many bytes.
    Local(usize),
    Image(ImageFormat, [usize; 2], Vec<u8>),
    Sampler {
        is_normalized: bool,
        addressing: Addressing,
        filter: Filter,
    },
}

impl Argument {
    /// What a buffer holds, as 32-bit words.
    pub fn words(&self) -> impl Iterator<Item = u32> {
        let bytes = match self {
            Self::Buffer(bytes) => &bytes[..],
            _ => &[],
        };
        bytes
            .as_chunks()
            .0
            .iter()
            .map(|&word| u32::from_ne_bytes(word))
    }
}

/// The work-items, in as many dimensions as `global` has.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Items {
    pub global: Vec<usize>,
    pub local: Option<Vec<usize>>,
    pub offset: Option<Vec<usize>>,
}

impl Items {
    pub fn grid(&self) -> Grid {
        match self.global.len() {
            1 => self.grid_of::<1>(),
            2 => self.grid_of::<2>(),
            _ => self.grid_of::<3>(),
        }
    }

    /// The same work-items, with the unused dimensions given too.
    pub fn in_three_dimensions(&self) -> Self {
        let filled = |sizes: &[usize], unused| [sizes, &[unused; 2]].concat()[..3].to_vec();
        Items {
            global: filled(&self.global, 1),
            local: self.local.as_deref().map(|local| filled(local, 1)),
            offset: self.offset.as_deref().map(|offset| filled(offset, 0)),
        }
    }

    fn grid_of<const N: usize>(&self) -> Grid
    where
        [usize; N]: clasp::GridSize,
    {
        let array = |sizes: &Vec<usize>| std::array::from_fn::<_, N, _>(|axis| sizes[axis]);
        let mut grid = Grid::new(array(&self.global));
        if let Some(local) = &self.local {
            grid = grid.local(array(local));
        }
        if let Some(offset) = &self.offset {
            grid = grid.offset(array(offset));
        }
        grid
    }
}
