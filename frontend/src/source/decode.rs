//! Bytes to text.

/// Decodes UTF-8, or UTF-16 that starts with its byte order mark.
///
/// Other bytes become U+FFFD. A comment may hold those, and the preprocessor reports any other.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}
