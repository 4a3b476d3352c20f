//! Leads a driver's log back to the user's source, where the driver has ignored `#line`.

/// What such drivers call the emitted text: NVIDIA's, Oclgrind, and Apple's.
const DRIVERS_NAMES: [&str; 3] = ["<kernel>", "input.cl", "<program source>"];

/// `log`, with each `name:line:column` in the emitted `text` replaced by the user's `file:line`.
pub fn at_source_lines(log: &str, text: &str) -> String {
    let places = source_places(text);
    let is_users = |name: &str| places.iter().flatten().any(|(file, _)| *file == name);
    let names: Vec<_> = DRIVERS_NAMES
        .into_iter()
        .filter(|name| !is_users(name))
        .collect();
    let relocate = |line: &str| {
        let [name, number, _column, message] = line.splitn(4, ':').collect::<Vec<_>>()[..] else {
            return None;
        };
        let index = number.parse::<usize>().ok()?.checked_sub(1)?;
        let (file, number) = (*places.get(index)?).filter(|_| names.contains(&name))?;
        Some(format!("{file}:{number}:{message}"))
    };
    let lines = log.split_inclusive('\n');
    lines
        .map(|line| relocate(line).unwrap_or_else(|| line.to_owned()))
        .collect()
}

/// The file and line that the `#line` marks give to each line of `text`.
fn source_places(text: &str) -> Vec<Option<(&str, u64)>> {
    let mut next: Option<(&str, u64)> = None;
    let mut places = Vec::new();
    for line in text.lines() {
        places.push(next);
        next = match line.strip_prefix("#line ") {
            None => next.map(|(file, number)| (file, number + 1)),
            Some(mark) => match mark.split_once(' ') {
                Some((number, file)) => Some(file.trim_matches('"')).zip(number.parse().ok()),
                None => next.map(|(file, _)| file).zip(mark.parse().ok()),
            },
        };
    }
    places
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "prelude\n#line 10 \"a b.cl\"\nten\neleven\n#line 3\nthree\n";

    #[test]
    fn lines_of_the_emitted_text_become_the_users() {
        let log = "<kernel>:4:7: error: x: y\n    eleven\ninput.cl:6:1: note: z";
        let expected = "a b.cl:11: error: x: y\n    eleven\na b.cl:3: note: z";
        assert_eq!(at_source_lines(log, TEXT), expected);
    }

    #[test]
    fn other_lines_stay() {
        let log = "<kernel>:1:1: in the prelude\n<kernel>:99:1: far\nopencl.h:4:1: a header\n";
        assert_eq!(at_source_lines(log, TEXT), log);
        let honoured = "input.cl:2:1: error";
        assert_eq!(
            at_source_lines(honoured, "#line 7 \"input.cl\"\nx\n"),
            honoured
        );
    }
}
