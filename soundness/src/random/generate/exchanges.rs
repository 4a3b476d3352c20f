//! Plain code around barriers, which an optimiser leaves with very little between them.
//!
//! A driver that runs a group as loops goes wrong just there, and any busier statement hides that.

use super::Generator;

/// In each, `OWN` is the work-item's place in its group, and `LAST` the greatest such place.
const EXCHANGES: &[&str] = &[
    // A loaded value outlasts a barrier, after which its memory changes.
    "ring[OWN] = x; WAIT; int got = ring[OWN]; WAIT; ring[LAST - OWN] = got; WAIT; sum += ring[OWN];",
    "ring[OWN] = x; WAIT; for (int e = 0; e < (k & 3); e++) { int got = ring[OWN]; WAIT; ring[LAST - OWN] = got + e; WAIT; } sum += ring[OWN];",
    // The work-items' copies of a small array lie side by side.
    "WAIT; int pair[2] = {1, 2}; pair[x & 1] = 3; int got = pair[0]; pair[l & 1] += 4; ring[OWN] = got + 8 * pair[1]; WAIT; sum += ring[OWN];",
    // No round changes the test that follows a barrier.
    "ring[OWN] = 0; for (uint e = n & 7; e; e >>= 1) { if (m) WAIT; if (l < 1) ring[OWN] = 1; else sum += primes[e]; WAIT; } sum += ring[OWN];",
    "ring[OWN] = 0; for (uint e = n & 7; e; e >>= 1) { if (!l) ring[OWN]++; WAIT; \
     switch (l) { case 0: ring[OWN] = 5; break; case 1: ring[OWN] = e; break; default: sum += primes[e]; } WAIT; } sum += ring[OWN];",
];

/// What whole groups agree on. A test of the size tells the optimiser something about it.
pub const HEADS: &[&str] = &[
    "",
    "if (k != 77)",
    "if (get_local_size(0) > 1)",
    "for (size_t half_size = get_local_size(0) / 2; half_size; half_size /= 2)",
];

impl Generator {
    /// The whole group must come to this.
    pub fn exchange(&mut self) {
        let [width, height] = self.kernel.group;
        let height = if self.kernel.is_planar { height } else { 1 };
        let own = match height {
            1 => "get_local_id(0)".to_owned(),
            _ => format!("(get_local_id(0) + {width} * get_local_id(1))"),
        };
        let (head, body) = (self.pick(HEADS), self.pick(EXCHANGES));
        let body = body
            .replace("OWN", &own)
            .replace("LAST", &(width * height - 1).to_string())
            .replace("WAIT", "barrier(CLK_LOCAL_MEM_FENCE)");
        self.line(&format!("    __local int ring[{}];", width * height));
        self.line(&format!("    {head} {{ {body} }}"));
    }
}
