//! Reads the text of a user's `.rs` file.
//!
//! Parsing it as a `TokenStream` would apply this crate's edition, and rustc would then report
//! what only that reserves, such as the `##` of a C macro.

/// The words and punctuation marks of `text`, without comments, strings and characters.
pub fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start();
        while let Some(rest) = after_comment(text).or_else(|| after_literal(text)) {
            text = rest.trim_start();
        }
        let first = text.chars().next()?;
        let after_word = text.trim_start_matches(|it: char| it.is_alphanumeric() || it == '_');
        let (token, rest) = text.split_at((text.len() - after_word.len()).max(first.len_utf8()));
        text = rest;
        Some(token)
    })
}

/// Whether `text` closes the brackets that it opens, and no others.
pub fn is_balanced(text: &str) -> bool {
    let depth = tokens(text).try_fold(0_usize, |depth, token| match token {
        "(" | "[" | "{" => Some(depth + 1),
        ")" | "]" | "}" => depth.checked_sub(1),
        _ => Some(depth),
    });
    depth == Some(0)
}

fn after_comment(text: &str) -> Option<&str> {
    if text.starts_with("//") {
        return Some(text.split_once('\n').map_or("", |(_, rest)| rest));
    }
    let (mut rest, mut depth) = (text.strip_prefix("/*")?, 1);
    while depth > 0 && !rest.is_empty() {
        (rest, depth) = match rest.as_bytes() {
            [b'/', b'*', ..] => (&rest[2..], depth + 1),
            [b'*', b'/', ..] => (&rest[2..], depth - 1),
            _ => (after_character(rest), depth),
        };
    }
    Some(rest)
}

fn after_literal(text: &str) -> Option<&str> {
    if let Some(raw) = text
        .strip_prefix(['b', 'c'])
        .unwrap_or(text)
        .strip_prefix('r')
    {
        let (hashes, rest) = raw.split_at(raw.len() - raw.trim_start_matches('#').len());
        let end = rest.strip_prefix('"')?.split_once(&format!("\"{hashes}"));
        return Some(end.map_or("", |(_, rest)| rest));
    }
    let quote = text.chars().next().filter(|it| matches!(it, '"' | '\''))?;
    let mut rest = &text[1..];
    let is_lifetime =
        quote == '\'' && !rest.starts_with('\\') && !after_character(rest).starts_with('\'');
    if is_lifetime {
        return None;
    }
    while !rest.is_empty() && !rest.starts_with(quote) {
        rest = after_character(rest.strip_prefix('\\').unwrap_or(rest));
    }
    Some(after_character(rest))
}

fn after_character(text: &str) -> &str {
    let mut characters = text.chars();
    characters.next();
    characters.as_str()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_literals_hide_what_they_hold() {
        let text = r####"a /* ( /* é */ ) */ b // }
            "\"{\\" '}' '\'' 'é' r##""#]"## br"\" c &'x r#fn ## größe"####;
        let expected = "a b c & ' x r # fn # # größe";
        assert_eq!(Vec::from_iter(tokens(text)).join(" "), expected);
    }

    #[test]
    fn brackets_must_close_after_they_open() {
        assert!(is_balanced("struct A { a: [u8; 2] } // }"));
        assert!(!is_balanced("struct A; } mod b {"));
        assert!(!is_balanced("struct A; mod b {"));
    }

    #[test]
    fn a_text_may_end_anywhere() {
        let text = r##"a /* é */ "é\"" '\n' r#"é"# b"##;
        for (end, _) in text.char_indices().skip(1) {
            assert_eq!(Vec::from_iter(tokens(&text[..end]))[0], "a");
        }
    }
}
