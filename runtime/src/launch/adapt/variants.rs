//! The variants of one kernel, which all the threads that launch it share.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use clasp_backend::Facts;

use clasp_frontend::sort;

use super::builder::ReleasedLater;
use super::stored::Stored;
use super::subject::Subject;
use super::trial::Trial;
use super::{Base, Policy, builder, policy};
use crate::driver::Event;
use crate::driver::program::Program;
use crate::launch::Analysed;
use crate::launch::geometry::Geometry;
use crate::launch::inputs::Inputs;
use crate::sync::{lock, unique_id};
use crate::{Device, DeviceKind, Error, Result};

/// A kernel without loops needs this many work-items to take longer than its launch.
const FEWEST_ITEMS: u64 = 1 << 14;
/// Beyond this many, the one that was needed longest ago is unloaded.
const MOST_VARIANTS: usize = 8;
/// A variant is kept if it takes at most this share of the general entry point's time. A smaller gain
/// may be an error of measurement, and its launches cost the host more.
const WORTH_KEEPING: f64 = 0.98;
/// One that is dropped with a ratio below this may have been unlucky, so the next run tries it again.
const SURELY_SLOWER: f64 = 1.1;
/// Each build makes the next wait longer, up to this many times what it costs.
const MOST_PATIENCE: u32 = 16;

pub(in crate::launch) struct Variants {
    pub(super) subject: Subject,
    pub(super) policy: Policy,
    /// Stands for the general text, in the cache.
    digest: String,
    /// Changes when a variant is built ahead, so that idle watches look again.
    pub(super) generation: AtomicU64,
    list: Mutex<List>,
}

pub(super) struct List {
    variants: Vec<Variant>,
    /// Read when it is first needed.
    stored: Option<Stored>,
    /// Whether the back end has declined to make any.
    pub is_declined: bool,
    builds: u32,
    /// The longest build so far, or else a guess.
    build_time: Duration,
}

struct Variant {
    id: u64,
    base: Base,
    facts: Facts,
    name: Arc<str>,
    /// `None` while it is being built, and once it is dropped.
    program: Option<Arc<ReleasedLater<Program>>>,
    standing: Standing,
    last_needed: Instant,
    /// The last `Queue::time` that had a launch for it, and whether it ran there.
    lap: Option<(u64, bool)>,
}

enum Standing {
    OnTrial(Trial),
    /// Its time over that of the general entry point.
    Kept(f64),
    Dropped,
}

impl Standing {
    fn of(ratio: f64) -> Self {
        match ratio <= WORTH_KEEPING {
            true => Standing::Kept(ratio),
            false => Standing::Dropped,
        }
    }
}

/// How one launch is to run.
#[derive(Default)]
pub(super) struct Choice {
    pub variant: Option<Chosen>,
    /// The variant whose trial needs its time.
    pub timed_for: Option<u64>,
    /// Whether a variant that is not dropped has its facts.
    pub is_covered: bool,
}

pub(super) struct Chosen {
    pub id: u64,
    pub name: Arc<str>,
    pub program: Arc<ReleasedLater<Program>>,
    pub has_local_size: bool,
}

impl Variants {
    pub fn new(device: &Device, kernel: &Arc<Analysed>, digest: &str) -> Result<Arc<Self>> {
        let policy = match policy()? {
            _ if kernel.analysis.reach.refusal.is_some() => Policy::Never,
            Policy::WhenHot if device.quirks().cannot_adapt_unnoticed => Policy::WhenAsked,
            policy => policy,
        };
        let guess = match device.info().kind {
            DeviceKind::Cpu => 200,
            _ => 50,
        };
        Ok(Arc::new(Variants {
            subject: Subject::new(kernel),
            policy,
            digest: digest.to_owned(),
            generation: AtomicU64::new(0),
            list: Mutex::new(List {
                variants: Vec::new(),
                stored: None,
                is_declined: false,
                builds: 0,
                build_time: Duration::from_millis(guess),
            }),
        }))
    }

    /// Launches with fewer work-items get no variant.
    pub(super) fn fewest_items(&self) -> u64 {
        match self.policy {
            Policy::Never => u64::MAX,
            Policy::AtOnce => 0,
            _ if self.subject.kernel.analysis.reach.has_loop => 0,
            _ => FEWEST_ITEMS,
        }
    }

    pub(super) fn list(&self) -> MutexGuard<'_, List> {
        lock(&self.list)
    }

    /// Builds the variant for launches of `base` over `geometry`, with these integers.
    pub fn build_ahead(
        &self,
        device: &Device,
        base: &Base,
        geometry: &Geometry,
        integers: &[(&str, i128)],
    ) -> Result<()> {
        let mut facts = self.subject.facts_of_grid(geometry);
        for &(name, _) in integers {
            if self.subject.integers.iter().all(|known| known.name != name) {
                let names = Vec::from_iter(self.subject.integers.iter().map(|it| &*it.name));
                let problem = format!(
                    "is not one of its integers, which are ({})",
                    names.join(", ")
                );
                return Err(self.argument_error(name, problem));
            }
        }
        for integer in &self.subject.integers {
            let Some(&(name, value)) = integers.iter().find(|(name, _)| *name == integer.name)
            else {
                continue;
            };
            let scalar = integer.scalar;
            if scalar.wrap(value) != value {
                let problem = format!(
                    "is {value}, which no `{}` holds; give one that fits",
                    scalar.name()
                );
                return Err(self.argument_error(name, problem));
            }
            let bits = value as u64 & u64::MAX >> (64 - 8 * scalar.size());
            facts.constants.push((integer.input, bits));
        }
        if geometry.items >= self.fewest_items() {
            self.build_now(device, base, facts)?;
            self.generation.fetch_add(1, Ordering::Relaxed);
        }
        Ok(())
    }

    fn argument_error(&self, name: &str, problem: String) -> Error {
        Error::Argument {
            kernel: self.subject.kernel.name().to_owned(),
            argument: name.to_owned(),
            problem,
        }
    }

    pub(super) fn build_now(&self, device: &Device, base: &Base, facts: Facts) -> Result<()> {
        let program = self.subject.build(device, base, &facts)?;
        let standing = match self.policy {
            Policy::WhenHot => Standing::OnTrial(Trial::default()),
            _ => Standing::Kept(1.0),
        };
        let mut list = self.list();
        let id = list.add(&self.subject, base, facts, standing, None);
        list.install(id.unwrap_or_else(|known| known), program);
        Ok(())
    }

    /// Has the variant for `facts` built in the background, unless it is known. `lap` is the
    /// measurement in progress, which it must stay out of.
    pub(super) fn request(
        self: &Arc<Self>,
        device: &Device,
        base: &Base,
        facts: Facts,
        lap: Option<u64>,
    ) {
        let standing = Standing::OnTrial(Trial::default());
        let mut list = self.list();
        if let Ok(id) = list.add(&self.subject, base, facts.clone(), standing, lap) {
            list.builds += 1;
            self.build_later(device, id, base.clone(), facts);
        }
    }

    /// Takes up the variants of earlier runs that `facts` are enough for.
    pub(super) fn recall(
        self: &Arc<Self>,
        device: &Device,
        base: &Base,
        facts: &Facts,
        lap: Option<u64>,
    ) {
        let mut list = self.list();
        for (ratio, facts) in self.stored(&mut list, device).matching(base, facts) {
            let added = list.add(&self.subject, base, facts.clone(), Standing::of(ratio), lap);
            if let (Ok(id), Standing::Kept(_)) = (added, Standing::of(ratio)) {
                self.build_later(device, id, base.clone(), facts);
            }
        }
    }

    fn stored<'a>(&self, list: &'a mut List, device: &Device) -> &'a Stored {
        let load = || Stored::load(device, self.subject.kernel.name(), &self.digest);
        list.stored.get_or_insert_with(load)
    }

    fn build_later(self: &Arc<Self>, device: &Device, id: u64, base: Base, facts: Facts) {
        let (variants, device) = (Arc::downgrade(self), device.clone());
        builder::submit(Box::new(move || {
            let Some(variants) = variants.upgrade().filter(|it| it.list().has(id)) else {
                return;
            };
            let start = Instant::now();
            let built = variants.subject.build(&device, &base, &facts);
            let mut list = variants.list();
            list.build_time = list.build_time.max(start.elapsed());
            match built {
                Ok(program) => list.install(id, program),
                Err(error) => list.give_up(id, &error),
            }
        }));
    }

    /// Chooses for a launch of `base`. Within one `lap`, a variant runs for all its launches or none.
    pub(super) fn choose(
        &self,
        device: &Device,
        base: &Base,
        inputs: &Inputs,
        lap: Option<u64>,
    ) -> Choice {
        let (mut list, mut choice) = (self.list(), Choice::default());
        let (mut best, mut judged) = (f64::INFINITY, Vec::new());
        for variant in &mut list.variants {
            if variant.base != *base || !variant.facts.hold_for(inputs) {
                continue;
            }
            variant.last_needed = Instant::now();
            let frozen = variant.lap.filter(|&(known, _)| Some(known) == lap);
            let runs = frozen.map_or_else(
                || {
                    judged.extend(variant.judge().map(|ratio| (variant.facts.clone(), ratio)));
                    variant.wants_to_run()
                },
                |(_, runs)| runs,
            );
            variant.lap = lap.map(|lap| (lap, runs));
            choice.is_covered |= !matches!(variant.standing, Standing::Dropped);
            let Some(program) = &variant.program else {
                continue;
            };
            let chosen = runs.then(|| Chosen {
                id: variant.id,
                name: variant.name.clone(),
                program: program.clone(),
                has_local_size: variant.facts.local_size().is_some(),
            });
            match &mut variant.standing {
                // One trial at a time, and it comes before the variants that are kept.
                Standing::OnTrial(trial) if best > 0.0 => {
                    let wants_time = trial.wants_time(runs);
                    if runs || wants_time {
                        (choice.variant, best) = (chosen, 0.0);
                        choice.timed_for = wants_time.then_some(variant.id);
                    }
                }
                &mut Standing::Kept(ratio) if runs && ratio < best => {
                    (choice.variant, best) = (chosen, ratio);
                }
                _ => {}
            }
        }
        for (facts, ratio) in judged {
            if !(WORTH_KEEPING..SURELY_SLOWER).contains(&ratio) {
                self.stored(&mut list, device).save(base, &facts, ratio);
            }
        }
        choice
    }
}

impl List {
    pub fn has(&self, id: u64) -> bool {
        let is_live = |it: &Variant| it.id == id && !matches!(it.standing, Standing::Dropped);
        self.variants.iter().any(is_live)
    }

    /// For how much device time facts must have held before they get a variant.
    pub fn patience(&self) -> Duration {
        self.build_time * (1 + self.builds).min(MOST_PATIENCE)
    }

    /// Gives a trial the launch that it asked for.
    pub fn add_time(&mut self, id: u64, of_variant: bool, launch: Arc<Event>) {
        if let Some(Standing::OnTrial(trial)) = self.get(id).map(|it| &mut it.standing) {
            trial.add(of_variant, launch);
        }
    }

    /// Drops a variant that the driver fails on. The general entry point does its work.
    pub fn give_up(&mut self, id: u64, error: &Error) {
        if let Some(variant) = self.get(id) {
            tracing::warn!(variant = &*variant.name, %error, "gave up a variant");
            (variant.standing, variant.program) = (Standing::Dropped, None);
        }
    }

    fn get(&mut self, id: u64) -> Option<&mut Variant> {
        self.variants.iter_mut().find(|variant| variant.id == id)
    }

    /// The id of a new variant that is still to be built, or else that of the same one.
    fn add(
        &mut self,
        subject: &Subject,
        base: &Base,
        facts: Facts,
        standing: Standing,
        lap: Option<u64>,
    ) -> Result<u64, u64> {
        if let Some(same) = (self.variants.iter()).find(|it| it.base == *base && it.facts == facts)
        {
            return Err(same.id);
        }
        if self.variants.len() == MOST_VARIANTS {
            sort::by_key(&mut self.variants, |variant| variant.last_needed);
            self.variants.remove(0);
        }
        let id = unique_id();
        self.variants.push(Variant {
            id,
            base: base.clone(),
            name: format!("{} [{}]", subject.kernel.name(), subject.describe(&facts)).into(),
            facts,
            program: None,
            standing,
            last_needed: Instant::now(),
            lap: lap.map(|lap| (lap, false)),
        });
        Ok(id)
    }

    fn install(&mut self, id: u64, program: Option<Program>) {
        self.is_declined |= program.is_none();
        let Some(variant) = self.get(id) else {
            return;
        };
        match (program, &variant.standing) {
            (None, _) | (_, Standing::Dropped) => variant.standing = Standing::Dropped,
            (Some(program), _) => {
                tracing::debug!(variant = &*variant.name, "a variant is ready");
                variant
                    .program
                    .get_or_insert_with(|| Arc::new(ReleasedLater::new(program)));
            }
        }
    }
}

impl Variant {
    /// Ends its trial if that has an outcome, and gives that.
    fn judge(&mut self) -> Option<f64> {
        let Standing::OnTrial(trial) = &mut self.standing else {
            return None;
        };
        // A launch that has failed has no time, and the program hears of that by other ways.
        let Ok(outcome) = trial.outcome() else {
            (self.standing, self.program) = (Standing::Dropped, None);
            return None;
        };
        let ratio = outcome?;
        self.standing = Standing::of(ratio);
        let variant = &*self.name;
        if let Standing::Dropped = self.standing {
            self.program = None;
            tracing::debug!(variant, ratio, "dropped a variant");
        } else {
            tracing::debug!(variant, ratio, "kept a variant");
        }
        Some(ratio)
    }

    fn wants_to_run(&self) -> bool {
        self.program.is_some()
            && match &self.standing {
                Standing::OnTrial(trial) => trial.wants_variant(),
                Standing::Kept(_) => true,
                Standing::Dropped => false,
            }
    }
}
