//! Gravity between all pairs of bodies, on the device. The benchmark runs this same code.

use clasp::{Buffer, Float3, Grid, Queue, Result, kernel};
use clasp_examples::random::Rng;

// This also declares `Body`. Without denormals, `rsqrt` is one instruction on a GPU.
#[kernel(path = "nbody/nbody.cl", options = "-cl-denorms-are-zero")]
pub struct Advance;

#[kernel {
    // Nothing but independent multiply-adds: 16 lanes, two operations each.
    kernel void peak(int rounds, float factor, global float16 *out) {
        float16 x = out[get_global_id(0)];
        #pragma unroll 16
        for (int i = 0; i < rounds; i++) x = x * factor + 1.0f;
        out[get_global_id(0)] = x;
    }
}]
struct Peak;

pub const DT: f32 = 0.01;
pub const SOFTENING: f32 = 0.01;
/// The customary count for one pair.
pub const FLOPS_PER_INTERACTION: f64 = 20.0;

pub struct Galaxy {
    pub bodies: Buffer<Body>,
    next: Buffer<Body>,
}

impl Galaxy {
    /// A spinning cloud with a total mass near 1.
    pub fn random(gpu: &Queue, count: usize) -> Result<Self> {
        let next = gpu.zeros(count)?;
        let mut rng = Rng::with_seed(1);
        let body = |_| {
            let [x, y, z] = [(); 3].map(|()| 2.0 * rng.f32() - 1.0);
            Body {
                position: Float3::from([x, y, z]),
                velocity: Float3::from([-0.5 * y, 0.5 * x, 0.0]),
                mass: (0.5 + rng.f32()) / count as f32,
            }
        };
        let bodies = gpu.upload(&Vec::from_iter((0..count).map(body)))?;
        Ok(Self { bodies, next })
    }

    pub fn advance(&mut self, gpu: &Queue) -> Result<()> {
        let n = self.bodies.len() as u32;
        Advance {
            n,
            dt: DT,
            softening: SOFTENING,
            bodies: &self.bodies,
            next: &mut self.next,
        }
        .launch(gpu, Grid::new(n).round_up())?;
        std::mem::swap(&mut self.bodies, &mut self.next);
        Ok(())
    }
}

/// Does at least `flops` operations as fast as the device can, and returns their rate per second.
/// No OpenCL query gives a device's peak.
pub fn peak(gpu: &Queue, flops: f64) -> Result<f64> {
    let items = gpu.device().info().compute_units as usize * 8192;
    let flops_per_round = 32.0 * items as f64;
    let rounds = (flops / flops_per_round).ceil();
    let mut out = gpu.zeros(items)?;
    let mut peak = Peak {
        rounds: rounds as i32,
        factor: 0.5,
        out: &mut out,
    };
    Peak::prepare(gpu)?;
    let time = gpu.time(|| peak.launch(gpu, items))?;
    Ok(rounds * flops_per_round / time.as_secs_f64())
}
