//! The format of one file of the cache.
//!
//! An entry holds its whole key, so that two keys with one file name can only evict each other.
//! It is named after the CRC-32 and the length of its key, in hexadecimal: `0a1b2c3d-4e.clasp`.
//! Numbers are little-endian.
//!
//! | Bytes | Format version 1 |
//! |---|---|
//! | 6 | `CLASP` and a zero byte |
//! | 2 | the version |
//! | 8 | the length of the key |
//! | that many | the key: fields of UTF-8, each after its length in 8 bytes |
//! | the rest | the value |
//! | the last 4 | the CRC-32 of all before |
//!
//! A key starts with four fields: the platform's name, its version, the device's name, and the
//! driver's version.
//!
//! | Folder | Further fields | Value |
//! |---|---|---|
//! | `programs/` | the build options; the emitted text | the driver's binary |
//! | `tuning/` | the key; each candidate as `Debug` prints it | the winner, printed likewise |
//! | `variants/` | the kernel's name; the CRC-32 of its general text, with the flags | up to 32 lines, each with a variant's time over the general kernel's, and its facts |

const MAGIC: &[u8] = b"CLASP\0";
const VERSION: u16 = 1;

pub fn encode(key: &[u8], value: &[u8]) -> Vec<u8> {
    let key_length = (key.len() as u64).to_le_bytes();
    let mut entry = [MAGIC, &VERSION.to_le_bytes(), &key_length, key, value].concat();
    entry.extend(crc32fast::hash(&entry).to_le_bytes());
    entry
}

/// The value, if `entry` is whole, of this version, and for this key.
pub fn decode<'a>(entry: &'a [u8], key: &[u8]) -> Option<&'a [u8]> {
    let (body, checksum) = entry.split_last_chunk()?;
    let value = body
        .strip_prefix(MAGIC)?
        .strip_prefix(&VERSION.to_le_bytes())?
        .strip_prefix(&(key.len() as u64).to_le_bytes())?
        .strip_prefix(key)?;
    (crc32fast::hash(body) == u32::from_le_bytes(*checksum)).then_some(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_opens_only_with_its_key() {
        let entry = encode(b"key", b"value");
        assert_eq!(decode(&entry, b"key"), Some(&b"value"[..]));
        assert_eq!(decode(&entry, b"kez"), None);
        assert_eq!(decode(&entry, b"keyv"), None);
    }

    #[test]
    fn any_truncation_or_flipped_bit_is_noticed() {
        let entry = encode(b"key", b"value");
        for length in 0..entry.len() {
            assert_eq!(decode(&entry[..length], b"key"), None);
        }
        for bit in 0..entry.len() * 8 {
            let mut damaged = entry.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            assert_eq!(decode(&damaged, b"key"), None);
        }
    }
}
