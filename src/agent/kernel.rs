//! What some processors do faster. The results are the same on all.

/// Which instructions do the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kernel {
    /// Vector instructions if this processor has them, and otherwise the portable code.
    Fastest,
    /// Those that any processor has.
    Portable,
}

impl Kernel {
    /// Does `work`, with the widest vectors in as much of it as is inlined.
    #[inline(always)]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Fastest => super::avx2::vectorised(work),
            _ => work(),
        }
    }
}

/// Has the cache fetch memory that will be used soon.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub fn prefetch<T>(items: &[T]) {
    #[cfg(target_arch = "x86_64")]
    {
        const LINE: usize = 64;
        let start = items.as_ptr().cast::<i8>();
        let skew = start.addr() % LINE;
        for line in 0..(skew + size_of_val(items)).div_ceil(LINE) {
            super::avx2::prefetch(start.wrapping_sub(skew).wrapping_add(line * LINE));
        }
    }
}
