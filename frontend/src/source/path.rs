//! Paths as plain text, so that the build machine and the running program resolve them alike.

/// `path` as seen from `directory`, with `/` separators, no `.`, and `..` only at the start.
pub fn join(directory: &str, path: &str) -> String {
    let whole = if is_absolute(path) || directory.is_empty() {
        path.replace('\\', "/")
    } else {
        format!("{}/{path}", directory.trim_end_matches('/')).replace('\\', "/")
    };
    // Two leading slashes name a network share on Windows.
    let root = match whole.as_bytes() {
        [b'/', b'/', ..] => "//",
        [b'/', ..] => "/",
        _ => "",
    };
    let mut parts: Vec<&str> = Vec::new();
    for part in whole.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    format!("{root}{}", parts.join("/"))
}

/// The directory of a path that [`join`] made.
pub(crate) fn parent(path: &str) -> &str {
    match path.rfind('/') {
        Some(0) => "/",
        Some(slash) => &path[..slash],
        None => "",
    }
}

fn is_absolute(path: &str) -> bool {
    matches!(
        path.as_bytes(),
        [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..]
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_file_give_one_path() {
        for (directory, path) in [
            ("a", "b.h"),
            ("a/", "./b.h"),
            ("a/c", "..\\b.h"),
            ("", "a//b.h"),
        ] {
            assert_eq!(join(directory, path), "a/b.h");
        }
    }

    #[test]
    fn paths_may_leave_the_root() {
        assert_eq!(join("a", "../../b.h"), "../b.h");
        assert_eq!(join("a", "/usr/b.h"), "/usr/b.h");
        assert_eq!(join("/", "b.h"), "/b.h");
        assert_eq!(join("a", "C:\\x\\b.h"), "C:/x/b.h");
    }
}
