use clasp::shared;

#[shared]
fn function() {}

#[shared(rename = "x")]
const OPTION: u32 = 1;

#[shared]
const TEXT: &str = "a";

const fn eight() -> u32 {
    8
}

#[shared]
const CALLED: u32 = eight();

const PLAIN: u32 = 1;

#[shared]
const FROM_PLAIN: u32 = PLAIN + 1;

#[shared]
enum Mode {
    Fast,
}

#[shared]
struct Fields {
    is_set: bool,
    length: usize,
    pair: (f32, f32),
    next: &'static f32,
    maybe: Option<u32>,
    none: [f32; 0],
    mode: Mode,
    #[cfg(unix)]
    sometimes: u32,
}

#[shared]
struct Reserved {
    local: f32,
}

#[shared]
struct Empty;

#[shared]
struct Generic<T>(T);

#[shared]
enum WithFields {
    Circle(f32),
}

mod namesakes {
    #[derive(Clone, Copy, clasp::Element)]
    #[repr(C, align(8))]
    struct Float2(u32, u32);

    #[clasp::shared]
    struct Holder(Float2);

    #[allow(non_camel_case_types)]
    struct u8;

    impl u8 {
        const MAX: u32 = 1;
    }

    #[clasp::shared]
    const MOST: u32 = u8::MAX;

    #[clasp::kernel("", import(MOST))]
    mod importer {}
}

impl Mode {
    const COUNT: u32 = 1;
}

#[shared]
const ASSOCIATED: u32 = Mode::COUNT;

#[shared]
struct Pair(u32, u32);

#[shared]
struct RawStruct(clasp::Raw<Pair>);

#[shared]
type OtherPair = Pair;

#[shared]
const PAIR: Pair = Pair(1, 2);

#[shared]
const COMPUTED_ARRAY: [u8; 2] = *b"ab";

#[shared]
const TOO_LONG: [u8; 1 << 20] = [0; 1 << 20];

#[shared]
#[repr(C, packed(2))]
struct HalfPacked(u8, u64);

#[shared]
enum NoVariants {}

#[shared]
const ARRAY_AS_NUMBER: u32 = [1, 2];

mod other_values {
    #[allow(non_camel_case_types)]
    struct i8;

    impl i8 {
        const MAX: i32 = 1;
    }

    #[clasp::shared]
    enum Level {
        Highest = i8::MAX,
    }
}

#[shared]
struct HiddenCondition {
    #[cfg_attr(all(), cfg(any()))]
    never: u32,
    always: u32,
}

#[shared]
const USUAL: Mode = Mode::Fast;

fn main() {
    let _ = clasp::Queue::new().unwrap().zeros::<Mode>(1);
}
