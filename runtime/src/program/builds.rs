//! The builds of one embedded source on one device: one for each set of specialised values.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, OnceLock};

use clasp_frontend::options::Constant;
use clasp_frontend::stack::with_large_stack;

use super::built::Kernels;
use crate::launch::Kernel;
use crate::sync::lock;
use crate::{Error, Result, driver};

/// A driver may take megabytes for each program, so only those used last stay loaded.
pub(crate) const MOST_SPECIALIZED: usize = 32;

type Compile<'a> = &'a (dyn Fn() -> Result<Kernels> + Sync);

#[derive(Default)]
pub(super) struct Builds {
    /// The only one, if the source has no specialised values. It is found without a lock.
    unspecialized: Build,
    /// The one used last is at the end.
    specialized: Mutex<Vec<(Vec<Constant>, Arc<Build>)>>,
}

#[derive(Default)]
struct Build {
    kernels: OnceLock<Kernels>,
    /// Held during the build, so that threads do not repeat it.
    building: Mutex<()>,
}

impl Builds {
    /// The kernel at `position` for these `constants`, from `compile` if it is not loaded.
    #[inline]
    pub fn kernel(
        &self,
        position: usize,
        constants: &[Constant],
        compile: Compile<'_>,
    ) -> Result<Cow<'_, Arc<Kernel>>> {
        match constants {
            [] => self
                .unspecialized
                .kernel(position, compile)
                .map(Cow::Borrowed),
            _ => self
                .specialized(constants)?
                .kernel(position, compile)
                .cloned()
                .map(Cow::Owned),
        }
    }

    fn specialized(&self, constants: &[Constant]) -> Result<Arc<Build>> {
        driver::check_process()?;
        let mut builds = lock(&self.specialized);
        if let Some(found) = builds.iter().rposition(|(known, _)| known == constants) {
            let build = builds[found].1.clone();
            builds[found..].rotate_left(1);
            return Ok(build);
        }
        let mut excess = (builds.len() + 1).saturating_sub(MOST_SPECIALIZED);
        let is_evicted = |(_, build): &mut (_, Arc<Build>)| {
            let evicts = excess > 0 && !build.is_held();
            excess -= usize::from(evicts);
            evicts
        };
        let evicted = Vec::from_iter(builds.extract_if(.., is_evicted));
        let build = Arc::<Build>::default();
        builds.push((constants.to_vec(), build.clone()));
        // Releasing a program takes time, in which others may launch.
        drop((builds, evicted));
        Ok(build)
    }
}

impl Build {
    #[inline]
    fn kernel(&self, position: usize, compile: Compile<'_>) -> Result<&Arc<Kernel>> {
        let kernels = self.kernels.get().map_or_else(|| self.build(compile), Ok)?;
        kernels[position].as_ref().map_err(Error::clone)
    }

    #[cold]
    #[inline(never)]
    fn build(&self, compile: Compile<'_>) -> Result<&Kernels> {
        driver::check_process()?;
        let _building = lock(&self.building);
        if let Some(kernels) = self.kernels.get() {
            return Ok(kernels);
        }
        let kernels = with_large_stack(compile)?;
        Ok(self.kernels.get_or_init(|| kernels))
    }

    /// Whether a launch or a `Prepared` has one of its kernels.
    fn is_held(&self) -> bool {
        let mut kernels = self.kernels.get().into_iter().flatten().flatten();
        kernels.any(|kernel| Arc::strong_count(kernel) > 1)
    }
}
