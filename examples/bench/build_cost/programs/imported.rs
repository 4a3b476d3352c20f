#[clasp::shared]
pub const BINS: u32 = 2 * 4;

#[clasp::shared]
pub struct Ball {
    pub centre: clasp::Float3,
    pub radius: f32,
}

#[clasp::kernel { float cube(float x) { return x * x * x; } }]
pub mod maths {}

