//! Follows the launches of one kernel, to find what they have in common and how long they take.

use std::mem::{replace, take};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use clasp_backend::Facts;

use super::builder::ReleasedLater;
use super::subject::narrow;
use super::trial::time_of;
use super::variants::{Choice, Chosen};
use super::{Base, Policy, Variants};
use crate::driver::Event;
use crate::launch::entry::Entry;
use crate::launch::inputs::Inputs;
use crate::tune::journal;
use crate::{DeviceKind, Queue, Result};

/// A kernel that is launched less often than this is never timed.
const FIRST_TIMED_LAUNCH: u32 = 3;
/// The time between two timed launches, which doubles from the first to the second.
const SAMPLING: [Duration; 2] = [Duration::from_millis(25), Duration::from_millis(400)];
/// How soon the next look comes while a timed launch has not ended, or a variant may be worth building.
const POLLING: Duration = Duration::from_millis(1);
/// A look at each launch costs one that takes this long under a hundredth.
const LONG: Duration = Duration::from_micros(100);
/// Short launches look at the clock once in this many. A prime, so as not to fall in step with a loop.
const LAUNCHES_PER_CLOCK: u32 = 13;
/// After a launch that a variant is made for, this many others are looked at, however short.
const ALERT_LAUNCHES: u32 = 256;
/// Where variants are forced, this many get all the facts of their launch. Later ones get what all
/// launches have had in common, so that builds come to an end.
const EXACT_VARIANTS: u32 = 4;

pub(in crate::launch) struct Watch {
    /// Launches with fewer work-items are passed over.
    fewest_items: u64,
    /// Whether each launch is looked at. If not, one is when `next_look` has come.
    is_busy: bool,
    next_look: Instant,
    generation: u64,
    /// How many more launches are looked at because a variant may be made for them.
    alert: u32,
    /// The launches since the last look, and the looks.
    unseen: u32,
    looks: u32,
    /// The device time of the last launch that was timed.
    time: Duration,
    sample: Option<Arc<Event>>,
    next_sample: Instant,
    sampling: Duration,
    windows: Vec<Window>,
    /// The entry points of the variants that this has run, by their ids.
    entries: Vec<(u64, ReleasedLater<Entry>)>,
}

/// The launches of one general entry point since some time.
struct Window {
    base: Base,
    /// What has held for all of them.
    facts: Facts,
    start: Instant,
    device_time: Duration,
}

/// How a launch that was looked at is to run.
pub(in crate::launch) struct Plan {
    /// The id and the name of its variant.
    pub variant: Option<(u64, Arc<str>)>,
    purpose: Option<Purpose>,
}

/// Why a launch is timed.
enum Purpose {
    Sample,
    Trial(u64),
}

impl Plan {
    pub fn needs_time(&self) -> bool {
        self.purpose.is_some()
    }
}

impl Watch {
    pub fn new(variants: &Variants) -> Self {
        let now = Instant::now();
        Watch {
            fewest_items: variants.fewest_items(),
            is_busy: true,
            next_look: now,
            generation: 0,
            alert: 0,
            unseen: 0,
            looks: 0,
            time: Duration::ZERO,
            sample: None,
            next_sample: now,
            sampling: SAMPLING[0],
            windows: Vec::new(),
            entries: Vec::new(),
        }
    }

    /// Whether a launch needs a [`plan`](Self::plan). If not, this has counted it.
    #[inline(always)]
    pub fn is_due(&mut self, variants: &Variants, inputs: &Inputs) -> bool {
        inputs.geometry.items >= self.fewest_items && (self.is_busy || self.has_rested(variants))
    }

    fn has_rested(&mut self, variants: &Variants) -> bool {
        let is_short = self.unseen >= LAUNCHES_PER_CLOCK;
        let reads_clock = !is_short || self.unseen.is_multiple_of(LAUNCHES_PER_CLOCK);
        self.is_busy = variants.generation.load(Ordering::Relaxed) != self.generation
            || (reads_clock && Instant::now() >= self.next_look);
        self.unseen = self.unseen.saturating_add((!self.is_busy).into());
        self.is_busy
    }

    /// Takes note of a launch of `base`, and says how it is to run.
    pub fn plan(
        &mut self,
        variants: &Arc<Variants>,
        queue: &Queue,
        base: Base,
        inputs: &Inputs,
    ) -> Result<Plan> {
        let mut plan = Plan {
            variant: None,
            purpose: None,
        };
        // Candidates of `tune` are compared as they were written, since only some may have variants.
        if journal::is_open() {
            return Ok(plan);
        }
        let (device, lap, now) = (queue.device(), queue.lap(), Instant::now());
        let generation = variants.generation.load(Ordering::Relaxed);
        let window = self.observe(variants, queue, &base, inputs);
        let mut choice = variants.choose(device, &base, inputs, lap);
        self.alert =
            match replace(&mut self.generation, generation) != generation || choice.is_covered {
                true => ALERT_LAUNCHES,
                false => self.alert.saturating_sub(1),
            };
        if variants.policy == Policy::AtOnce && !choice.is_covered {
            self.looks = self.looks.saturating_add(1);
            let facts = match self.looks <= EXACT_VARIANTS {
                true => variants.subject.facts_of(inputs, &inputs.geometry),
                false => self.windows[window].facts.clone(),
            };
            variants.build_now(device, &base, facts)?;
            choice = variants.choose(device, &base, inputs, None);
        } else if variants.policy == Policy::WhenHot {
            let is_worth_adapting = self.count(variants, queue, window, now);
            self.looks = self.looks.saturating_add(1);
            if self.sample.is_none() && self.looks >= FIRST_TIMED_LAUNCH && now >= self.next_sample
            {
                plan.purpose = Some(Purpose::Sample);
            }
            self.is_busy = self.time >= LONG || self.alert > 0 || self.looks < FIRST_TIMED_LAUNCH;
            self.next_look = match is_worth_adapting {
                true => now + POLLING,
                false => self.next_sample.max(now + POLLING),
            };
        }
        plan.purpose = choice.timed_for.map(Purpose::Trial).or(plan.purpose);
        plan.variant = self.load(variants, queue, &base, choice, inputs);
        if let Some((_, variant)) = &plan.variant {
            tracing::trace!(variant = &**variant, "adapted launch");
        }
        Ok(plan)
    }

    /// The entry point of the variant of a plan.
    pub fn entry(&mut self, id: u64) -> &mut Entry {
        let found = self.entries.iter_mut().find(|(known, _)| *known == id);
        &mut found.expect("the plan has loaded it").1
    }

    /// Takes the event of a launch whose plan needs its time.
    pub fn note_time(&mut self, variants: &Variants, plan: &Plan, launch: Arc<Event>) {
        match plan.purpose {
            Some(Purpose::Trial(id)) => {
                variants.list().add_time(id, plan.variant.is_some(), launch)
            }
            Some(Purpose::Sample) => self.sample = Some(launch),
            None => {}
        }
    }

    /// Adds a launch to the window of `base`, and gives the position of that.
    fn observe(
        &mut self,
        variants: &Arc<Variants>,
        queue: &Queue,
        base: &Base,
        inputs: &Inputs,
    ) -> usize {
        let facts = || variants.subject.facts_of(inputs, &inputs.geometry);
        let known = self.windows.iter().position(|window| window.base == *base);
        let position = known.unwrap_or_else(|| {
            self.windows.push(Window {
                base: base.clone(),
                facts: facts(),
                start: Instant::now(),
                device_time: Duration::ZERO,
            });
            self.windows.len() - 1
        });
        let has_changed = narrow(&mut self.windows[position].facts, inputs) || known.is_none();
        if has_changed && variants.policy == Policy::WhenHot {
            variants.recall(queue.device(), base, &facts(), queue.lap());
        }
        position
    }

    /// Counts the time of the launches since the last look, and ends the window if it has lasted
    /// long enough. Tells whether a launch takes so long that a variant could speed it up.
    fn count(
        &mut self,
        variants: &Arc<Variants>,
        queue: &Queue,
        window: usize,
        now: Instant,
    ) -> bool {
        let mut is_fresh = false;
        // A launch that has failed has no time, and the program hears of that by other ways.
        if let Some(time) = self.sample.as_ref().and_then(|it| time_of(it).transpose()) {
            (self.time, self.sample) = (time.unwrap_or_default(), None);
            self.next_sample = now + self.sampling;
            self.sampling = (2 * self.sampling).min(SAMPLING[1]);
            is_fresh = true;
        }
        let shortest = match queue.device().info().kind {
            DeviceKind::Cpu => Duration::from_micros(50),
            _ => Duration::from_micros(10),
        };
        let is_first_sample = self.time.is_zero() && self.sampling == SAMPLING[0];
        self.unseen = self.unseen.saturating_add(1);
        if is_first_sample {
            return false;
        }
        let launches = take(&mut self.unseen);
        if self.time < shortest {
            // What short launches have had in common says nothing about later, long ones.
            self.windows.retain(|_| !is_fresh);
            return false;
        }
        let Window {
            start, device_time, ..
        } = &mut self.windows[window];
        *device_time += self.time * launches;
        let patience = variants.list().patience();
        if patience <= (*device_time).min(now - *start) {
            let Window { base, facts, .. } = self.windows.swap_remove(window);
            variants.request(queue.device(), &base, facts, queue.lap());
        }
        true
    }

    /// Makes the entry point of the chosen variant, and gives that if it can run this launch.
    fn load(
        &mut self,
        variants: &Variants,
        queue: &Queue,
        base: &Base,
        choice: Choice,
        inputs: &Inputs,
    ) -> Option<(u64, Arc<str>)> {
        let list = variants.list();
        self.entries.retain(|&(id, _)| list.has(id));
        if list.is_declined {
            self.fewest_items = u64::MAX;
        }
        drop(list);
        let Chosen {
            id,
            name,
            program,
            has_local_size,
        } = choice.variant?;
        if self.entries.iter().all(|&(known, _)| known != id) {
            let entry = (variants.subject.kernel).entry(queue.device(), &program, base.kind);
            let entry = entry.inspect_err(|error| variants.list().give_up(id, error));
            self.entries.push((id, ReleasedLater::new(entry.ok()?)));
        }
        // A variant may need more registers, unless the driver knew the size of its groups.
        let entry = self.entry(id);
        let most_items = match has_local_size {
            true => entry.most_items,
            false => entry.limits.group_size,
        };
        (inputs.geometry.group_items() <= most_items).then_some((id, name))
    }
}
