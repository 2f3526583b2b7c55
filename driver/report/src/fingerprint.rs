//! A hash that is the same on every machine, by which shards are told to be of one run.

const FNV_OFFSET: u64 = 0xcbf2_9ce4_8422_2325;
const FNV_PRIME: u64 = 0x0100_0000_01b3;

pub fn fingerprint(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let add = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(FNV_PRIME);
    let hash = parts.into_iter().fold(FNV_OFFSET, |hash, part| {
        let length = (part.as_ref().len() as u64).to_le_bytes();
        length.iter().chain(part.as_ref()).fold(hash, add)
    });
    format!("{hash:016x}")
}
