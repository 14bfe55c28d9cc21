//! Large allocations that fail with an error. Rust's own end the process.

use memmap2::MmapMut;

use crate::error::{Error, Result};

/// Fails unless `bytes` can be had now. It is for work that makes many smaller allocations.
pub fn require(bytes: usize, what: &str) -> Result<()> {
    // Less is not worth a call to the system: with so little left, Python fails too.
    const LEAST: usize = 16 << 20;
    let mut probe = Vec::<u8>::new();
    if bytes >= LEAST && probe.try_reserve_exact(bytes).is_err() {
        return Err(lacking(what));
    }
    std::hint::black_box(probe);
    Ok(())
}

/// Makes room for `more` items.
pub fn reserve<T>(items: &mut Vec<T>, more: usize, what: &str) -> Result<()> {
    items.try_reserve(more).map_err(|_| lacking(what))
}

/// Gives `items` a length. Those that it had already stay as they are.
#[inline]
pub fn resize<T: Clone + Default>(items: &mut Vec<T>, len: usize, what: &str) -> Result<()> {
    reserve(items, len.saturating_sub(items.len()), what)?;
    items.resize(len, T::default());
    Ok(())
}

/// Gives a hash table a power of two of slots, and at least `wanted`. Each entry then belongs in
/// one of several slots, so it is copied to all of them, and does no harm in the others.
pub fn grow_table<T: Default>(
    slots: &mut Vec<T>,
    wanted: usize,
    copy: impl Fn(&T) -> T,
    what: &str,
) -> Result<()> {
    let (len, more) = (slots.len(), wanted.next_power_of_two().saturating_sub(slots.len()));
    reserve(slots, more, what)?;
    for index in 0..more {
        slots.push(if len == 0 { T::default() } else { copy(&slots[index]) });
    }
    Ok(())
}

pub fn copied<T: Clone>(items: &[T], what: &str) -> Result<Vec<T>> {
    let mut copy = Vec::new();
    reserve(&mut copy, items.len(), what)?;
    copy.extend_from_slice(items);
    Ok(copy)
}

/// Zeros for a large table that is read at random. Where the system has huge pages, it faults in
/// far sooner than a `Vec`, and fewer of its reads miss the TLB.
pub fn mapped(bytes: usize, what: &str) -> Result<MmapMut> {
    const HUGE_PAGE: usize = 2 << 20;
    // Linux aligns only those mappings that are whole huge pages long.
    let len = if bytes < HUGE_PAGE { bytes } else { bytes.next_multiple_of(HUGE_PAGE) };
    let pages = MmapMut::map_anon(len).map_err(|_| lacking(what))?;
    #[cfg(target_os = "linux")]
    let _only_a_hint = pages.advise_range(memmap2::Advice::HugePage, 0, bytes);
    Ok(pages)
}

#[cold]
pub fn lacking(what: &str) -> Error {
    Error::Memory(format!("there is not enough memory for {what}"))
}
