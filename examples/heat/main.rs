//! Heat spreading through a plate that is cut into strips, one for each MPI rank and its device.
//!
//! ```text
//! cargo build --release --example heat --features mpi
//! mpirun -n 2 target/release/examples/heat
//! ```

mod strip;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use clasp::{Device, Queue};
use clasp_examples::{check, in_steps, random, size};
use mpi::point_to_point::send_receive_into;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, Source};
use strip::{Side, Strip};

/// Simulates a plate with cold edges, and compares all ranks together with one rank and with the CPU.
#[derive(Parser)]
struct Args {
    #[arg(long, default_value_t = 512, value_parser = size)]
    width: usize,
    #[arg(long, default_value_t = 512, value_parser = size)]
    height: usize,
    #[arg(long, default_value_t = 200, value_parser = size)]
    steps: usize,
}

fn main() {
    let args = Args::parse();
    let universe = mpi::initialize().expect("MPI is initialised only here");
    let world = universe.world();
    if let Err(error) = run(&world, &args) {
        // Returning would leave the other ranks waiting for this one.
        eprintln!("rank {}: {error:#}", world.rank());
        world.abort(1);
    }
}

fn run(
    world: &SimpleCommunicator,
    &Args {
        width,
        height,
        steps,
    }: &Args,
) -> Result<()> {
    let (rank, ranks) = (world.rank() as usize, world.size() as usize);
    ensure!(
        ranks <= height,
        "{ranks} ranks need a --height of at least {ranks}"
    );
    let gpu = Queue::on(&own_device(world)?)?;
    let plate = random::floats(width * height, 1);
    let first_cell = |rank| rank * height / ranks * width;
    let mut strip = Strip::upload(&gpu, &plate[first_cell(rank)..first_cell(rank + 1)], width)?;
    let mut step = |_| {
        exchange_halos(world, &gpu, &mut strip)?;
        strip.step(&gpu)
    };
    if rank > 0 {
        (0..steps).try_for_each(step)?;
        world.process_at_rank(0).send(&strip.download(&gpu)?[..]);
        return Ok(());
    }

    let time = in_steps(&gpu, "steps", steps, &mut step)?;
    let mut joined = strip.download(&gpu)?;
    for other in 1..world.size() {
        joined.extend(world.process_at_rank(other).receive_vec::<f32>().0);
    }

    let mut whole = Strip::upload(&gpu, &plate, width)?;
    in_steps(&gpu, "one rank", steps, |_| whole.step(&gpu))?;
    check::equal(&joined, &whole.download(&gpu)?)
        .context("the ranks together differ from one rank")?;
    check::close(&joined, &on_cpu(&plate, width, steps), 1e-4)?;
    println!(
        "{steps} steps in {time:.2?} on {}: {ranks} ranks equal one",
        gpu.device().name()
    );
    Ok(())
}

/// The ranks on one machine take turns among its devices of the best model.
fn own_device(world: &SimpleCommunicator) -> Result<Device> {
    let best = Device::best()?;
    let mut devices = Device::all()?;
    devices.retain(|device| device.name() == best.name());
    let local_rank = world.split_shared(world.rank()).rank() as usize;
    Ok(devices.swap_remove(local_rank % devices.len()))
}

fn exchange_halos(world: &SimpleCommunicator, gpu: &Queue, strip: &mut Strip) -> clasp::Result<()> {
    let mut neighbours = [
        (Side::Top, world.rank() - 1),
        (Side::Bottom, world.rank() + 1),
    ];
    // Odd ranks look up first and even ones down, so that all pairs talk at once.
    if world.rank() % 2 == 0 {
        neighbours.reverse();
    }
    for (side, rank) in neighbours
        .into_iter()
        .filter(|(_, rank)| (0..world.size()).contains(rank))
    {
        let (edge, neighbour) = (strip.edge(gpu, side)?, world.process_at_rank(rank));
        let mut halo = vec![0.0; edge.len()];
        send_receive_into(&edge[..], &neighbour, &mut halo[..], &neighbour);
        strip.set_halo(gpu, side, &halo)?;
    }
    Ok(())
}

fn on_cpu(plate: &[f32], width: usize, steps: usize) -> Vec<f64> {
    let mut now: Vec<f64> = plate.iter().copied().map(f64::from).collect();
    for _ in clasp_examples::progress("check", steps).wrap_iter(0..steps) {
        let cell = |i: usize| {
            let left = (!i.is_multiple_of(width)).then(|| i - 1);
            let right = (i % width < width - 1).then_some(i + 1);
            let around = [Some(i), left, right, i.checked_sub(width), Some(i + width)];
            around.into_iter().filter_map(|i| now.get(i?)).sum::<f64>() / 5.0
        };
        now = (0..now.len()).map(cell).collect();
    }
    now
}
