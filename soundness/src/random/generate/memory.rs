//! Accesses to memory, and pointers.

use super::{Array, Generator, array};

impl Generator {
    fn array(&mut self, fits: impl Fn(&Array) -> bool) -> Array {
        let fitting: Vec<_> = self
            .scope
            .arrays
            .iter()
            .filter(|array| fits(array))
            .collect();
        fitting[self.rng.usize(..fitting.len())].clone()
    }

    fn readable(&mut self) -> Array {
        self.array(|array| !array.name.starts_with("scratch"))
    }

    fn subscript(&mut self, length: Option<i32>, depth: u8) -> String {
        let index = self.tame(depth);
        match length {
            Some(length) if !self.one_in(4) => self.confined(index, &length.to_string()),
            _ => index,
        }
    }

    /// An integer in `array`, as a place.
    fn element(&mut self, array: &Array, depth: u8) -> String {
        let Array {
            name,
            space,
            length,
            ..
        } = array;
        let index = self.subscript(*length, depth);
        match self.rng.u8(..16) {
            0 => format!("*({name} + {index})"),
            1 => format!("({name} + {})[{index} - 1]", self.rng.u8(1..3)),
            2 => {
                // C lets only a character type see what was stored as an `int`.
                let wider = if *space == "__constant" {
                    "ushort"
                } else {
                    "uchar"
                };
                let ty = self.pick(&["uchar", wider, "char"]);
                // In OpenCL C 3.0 a pointer to private memory may be generic.
                let space = space.trim_start_matches("__private");
                format!("(({space} {ty} *){name})[{index}]")
            }
            _ => format!("{name}[{index}]"),
        }
    }

    /// A whole vector in `array`. Oclgrind takes a write to one lane for that of a scalar.
    fn vector(&mut self, array: &Array, depth: u8) -> String {
        self.kernel.casts_to_vectors = true;
        let (lanes, index) = (self.pick(&[2, 4]), self.tame(depth));
        format!("(({} int{lanes} *){})[{index}]", array.space, array.name)
    }

    fn member(&mut self, depth: u8) -> String {
        let index = self.tame(depth);
        match self.rng.u8(..4) {
            0 => format!("items[{index}].parts[{}]", self.subscript(Some(3), 1)),
            1 => format!("(items + {index})->key"),
            _ => format!("items[{index}].{}", self.pick(&["key", "tag", "high"])),
        }
    }

    pub fn read(&mut self, depth: u8) -> String {
        let array = self.readable();
        match self.rng.u8(..12) {
            0 if !self.scope.is_helper => self.member(depth),
            1 => {
                let (lanes, index) = (
                    self.rng.u8(2..=4),
                    self.subscript(array.length.map(|_| 2), depth),
                );
                format!("vload{lanes}({index}, {}).y", array.name)
            }
            2 if array.space.starts_with("__global") => format!("{}.y", self.vector(&array, depth)),
            _ => format!("({})", self.element(&array, depth)),
        }
    }

    /// A statement that reads or writes memory.
    pub fn access(&mut self) {
        let target = self.array(|array| array.is_writable);
        let (name, value) = (&target.name, self.wild(1));
        let is_known = !name.starts_with("scratch");
        let is_shared = target.space != "__private";
        let line = match self.rng.u8(..16) {
            0..4 if !self.scope.is_helper => format!("sum += {};", self.read(2)),
            4 if !self.scope.is_helper => format!("{} = {value};", self.member(2)),
            5 => {
                let (lanes, index) = (
                    self.rng.u8(2..=4),
                    self.subscript(target.length.map(|_| 2), 1),
                );
                format!("vstore{lanes}((int{lanes})((int){value}), {index}, {name});")
            }
            6 if is_shared => {
                let index = self.subscript(target.length, 2);
                format!("atomic_{}(&{name}[{index}], (int){value});", self.atomic)
            }
            7 if is_known => format!(
                "({}){};",
                self.element(&target, 2),
                self.pick(&["++", "--"])
            ),
            8 if is_known => format!(
                "{} {}= {value};",
                self.element(&target, 2),
                self.pick(&["+", "^", "*"])
            ),
            9 if !self.scope.mutable.is_empty() => {
                let counter = self.mutable();
                format!(
                    "{name}[{}] = 7;",
                    self.pick(&[
                        &format!("{counter}++"),
                        &format!("++{counter}"),
                        &format!("{counter}--")
                    ])
                )
            }
            10 if !self.scope.is_helper => {
                format!(
                    "sum += frexp(real, {name} + {}) > 0;",
                    self.subscript(target.length, 1)
                )
            }
            11 if target.space == "__global" => format!("{} = 9;", self.vector(&target, 2)),
            _ => format!("{} = {value};", self.element(&target, 2)),
        };
        self.line(&line);
    }

    fn global_pointer(&mut self) -> String {
        let name = self.array(|array| array.space == "__global").name;
        match self.rng.u8(..4) {
            0 => name,
            1 => format!("&{name}[{}]", self.tame(1)),
            _ => format!("{name} + {}", self.tame(1)),
        }
    }

    /// Declares or moves a pointer.
    pub fn pointer(&mut self) {
        let name = self.fresh("p");
        let cursor = self.rng.choice(&self.scope.cursors).cloned();
        match (self.rng.u8(..8), cursor) {
            (0 | 1, Some(cursor)) => {
                let line = match self.rng.u8(..4) {
                    0 => format!("*{cursor}++ = 5;"),
                    1 => format!("{cursor} = {};", self.global_pointer()),
                    _ => format!(
                        "{cursor} {}= {};",
                        self.pick(&["+", "+", "-"]),
                        self.small()
                    ),
                };
                self.line(&line);
            }
            (2, _) if !self.scope.is_helper => {
                let (condition, a, b) = (self.condition(1), self.tame(1), self.global_pointer());
                self.line(&format!(
                    "__global const int *{name} = {condition} ? in + {a} : {b};"
                ));
                self.scope
                    .arrays
                    .push(array(&name, "__global const", None, false));
            }
            (3, _) => {
                let (data, length) = (self.global_pointer(), self.small());
                self.line(&format!("Span {name} = {{{data}, {length}}};"));
                self.scope
                    .arrays
                    .push(array(&format!("{name}.data"), "__global", None, true));
                self.scope.small.push(format!("{name}.length"));
            }
            (4, _) => {
                let (a, b, index) = (self.global_pointer(), self.global_pointer(), self.small());
                self.line(&format!("__global int *{name}[2] = {{{a}, {b}}};"));
                self.scope.arrays.push(array(
                    &format!("{name}[{index} & 1]"),
                    "__global",
                    None,
                    true,
                ));
            }
            (5, _) if !self.scope.is_helper => {
                // A variable that changes behind its name.
                let (variable, value) = (self.pick(&["i", "j"]), self.index());
                self.line(&format!("int *{name} = &{variable};"));
                self.line(&format!("*{name} = {value};"));
            }
            _ => {
                let pointer = self.global_pointer();
                self.line(&format!("__global int *{name} = {pointer};"));
                self.scope.arrays.push(array(&name, "__global", None, true));
                self.scope.cursors.push(name);
            }
        }
    }

    pub fn call(&mut self) {
        let Some(helper) = self.rng.choice(&self.helpers).cloned() else {
            return self.access();
        };
        let (pointer, small, value) = (self.global_pointer(), self.small(), self.index());
        let own = self.array(|array| array.space == "__private").name;
        let (result, skip) = (self.mutable(), self.pick(&["", "", "", " + 1"]));
        self.line(&format!(
            "{result} = {helper}({pointer}, {own}{skip}, {small}, {value});"
        ));
    }

    /// A barrier that data keeps some of the group from, between two uses of local memory.
    pub fn split_barrier(&mut self) {
        let (kept, limit) = (self.fresh("kept"), self.small());
        self.line(&format!("uint {kept} = in[x] & 7;"));
        let meeting =
            format!("tile[{kept}] = {kept}; barrier(CLK_LOCAL_MEM_FENCE); out[x] = tile[0];");
        let line = match self.rng.u8(..3) {
            0 => format!("if ({kept} < {limit} - 2) return; {meeting}"),
            1 => format!("if ({kept} < {limit} + 3) {{ {meeting} }}"),
            _ => format!("for (int e = 0; e < min((int){kept}, {limit} - 3); e++) {{ {meeting} }}"),
        };
        self.line(&line);
    }

    /// A copy by the whole group. Oclgrind checks it only as the group waits for it.
    pub fn copy(&mut self) {
        let (event, count) = (
            self.fresh("event"),
            self.pick(&["4", "8", "9", "size", "(n & 15)"]),
        );
        let first = self.pick(&["0", "(m & 7)", "get_group_id(0) * size"]);
        let call = match self.rng.u8(..3) {
            0 => format!("async_work_group_copy(tile, in + {first}, {count}, 0)"),
            1 => format!(
                "async_work_group_copy({} + {first}, tile, {count}, 0)",
                self.pick(&["shared", "shared", "out"])
            ),
            _ => format!(
                "async_work_group_strided_copy(tile, in + {first}, {count}, (k & 3) + 1, 0)"
            ),
        };
        self.line("barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);");
        self.line(&format!("event_t {event} = {call};"));
        self.line(&format!("wait_group_events(1, &{event});"));
    }
}
