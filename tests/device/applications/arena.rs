//! A language model's decoding steps, with every tensor a view of one buffer of bytes.

use clasp::{Queue, Result, Slice, kernel};

#[kernel {
    __kernel void embed(__global const float *table, __global const uint *token, __global float *x) {
        size_t i = get_global_id(0);
        x[i] = table[token[0] * get_global_size(0) + i];
    }

    __kernel void add(__global const float *a, __global const float *b, __global float *sum) {
        size_t i = get_global_id(0);
        sum[i] = a[i] + b[i];
    }

    __kernel void project(__global const float *weights, __global const float *x, __global float *y, uint width) {
        size_t row = get_global_id(0);
        float sum = 0;
        for (uint k = 0; k < width; k++) sum += weights[row * width + k] * x[k];
        y[row] = sum;
    }

    __kernel void argmax(__global const float *logits, __global uint *token, uint count) {
        uint best = 0;
        for (uint k = 1; k < count; k++) if (logits[k] > logits[best]) best = k;
        token[0] = best;
    }
}]
mod layers {}

const WIDTH: usize = 5;
const VOCABULARY: usize = 11;
const TABLE: usize = VOCABULARY * WIDTH;
const STEPS: usize = 6;
const ARENA_BYTES: usize = 4 * (2 * TABLE + 2 * WIDTH + VOCABULARY + STEPS + 1);

fn weights() -> Vec<f32> {
    (0..2 * TABLE)
        .map(|index| (index * index % 23) as f32 - 11.0)
        .collect()
}

/// The host waits only once, at the end.
fn generate(gpu: &Queue, arena: &mut Slice<u8>, prompt: u32) -> Result<Vec<u32>> {
    let (mut tokens, mut floats) = arena.split_at_mut(4 * (STEPS + 1))?;
    let (mut tokens, mut floats) = (tokens.cast_mut::<u32>()?, floats.cast_mut::<f32>()?);
    let [mut model, mut x, mut state, mut logits] =
        floats.split_mut([2 * TABLE, WIDTH, WIDTH, VOCABULARY])?;
    gpu.write(&mut model, &weights())?;
    gpu.fill(&mut state, 0.0)?;
    gpu.fill(&mut tokens, prompt)?;
    let (table, output) = model.split_at(TABLE)?;

    for step in 1..=STEPS {
        let (past, mut next) = tokens.split_at_mut(step)?;
        layers::Embed {
            table: &table,
            token: &past.slice(step - 1..)?,
            x: &mut x,
        }
        .launch(gpu, WIDTH)?;
        let (a, mut sum) = state.in_place();
        layers::Add {
            a: &a,
            b: &x,
            sum: &mut sum,
        }
        .launch(gpu, WIDTH)?;
        layers::Project {
            weights: &output,
            x: &state,
            y: &mut logits,
            width: WIDTH as u32,
        }
        .launch(gpu, VOCABULARY)?;
        layers::Argmax {
            logits: &logits,
            token: &mut next,
            count: VOCABULARY as u32,
        }
        .launch(gpu, 1)?;
    }
    gpu.download(&tokens)
}

fn generate_on_the_host(prompt: u32) -> Vec<u32> {
    let (weights, mut state, mut tokens) = (weights(), [0.0; WIDTH], vec![prompt]);
    for step in 0..STEPS {
        let embedding = &weights[tokens[step] as usize * WIDTH..];
        state
            .iter_mut()
            .zip(embedding)
            .for_each(|(state, x)| *state += x);
        let logit = |row: usize| -> f32 {
            weights[TABLE + row * WIDTH..]
                .iter()
                .zip(state)
                .map(|(weight, x)| weight * x)
                .sum()
        };
        let best = (1..VOCABULARY).fold(
            0,
            |best, row| if logit(row) > logit(best) { row } else { best },
        );
        tokens.push(best as u32);
    }
    tokens
}

#[test]
fn decoding_in_one_arena_matches_the_host() -> Result<()> {
    let gpu = Queue::new()?;
    let mut arena = gpu.zeros(ARENA_BYTES)?;
    let unknown_token = generate(&gpu, &mut arena, 500).unwrap_err();
    assert!(
        unknown_token.to_string().contains("`embed`"),
        "{unknown_token}"
    );
    assert_eq!(generate(&gpu, &mut arena, 3)?, generate_on_the_host(3));
    Ok(())
}
