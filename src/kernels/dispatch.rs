//! Choosing a kernel, which is the crate's only `unsafe`: using instructions once the processor is
//! known to have them.

use super::layers::{HIDDEN, Head, Hidden, Layer};
use super::spread::{LANE, Writer};
use super::sweep::{Ground, Sweep};
use crate::rules::Rules;

/// Which instructions do the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kernel {
    /// Vector instructions if this processor has them, and otherwise the portable code.
    Fastest,
    /// Those that any processor has.
    Portable,
}

/// Calls a function's twin in [`super::avx2`] if it may, and otherwise the function.
macro_rules! dispatch {
    ($kernel:ident, $module:ident::$function:ident($($argument:ident),*)) => {{
        #[cfg(target_arch = "x86_64")]
        if $kernel == Kernel::Fastest && is_x86_feature_detected!("avx2") {
            // SAFETY: it is safe code whose one requirement is AVX2, just checked.
            return unsafe { super::avx2::$module::$function($($argument),*) };
        }
        super::$module::$function($($argument),*)
    }};
}

impl Kernel {
    /// Does `work`, with the widest vectors in as much of it as is inlined.
    #[inline(always)]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        #[cfg(target_arch = "x86_64")]
        if self == Self::Fastest && is_x86_feature_detected!("avx2") {
            #[target_feature(enable = "avx2")]
            fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
                work()
            }
            // SAFETY: `with_avx2` is safe code whose one requirement is AVX2, just checked.
            return unsafe { with_avx2(work) };
        }
        work()
    }

    /// Hands `writer` the way to turn the men on boards of this `size` into bytes.
    #[inline]
    pub fn spread(self, size: Rules, writer: impl Writer) {
        dispatch!(self, spread::lend(size, writer))
    }

    /// Writes the odds of the actions that `mask` allows, which are equal if all their logits are
    /// `-inf`. Returns false, having written rubbish, if any logit is NaN or `inf`.
    #[inline]
    pub fn fill_odds(self, row: &mut [u8], mask: &[u8], logits: &[f32]) -> bool {
        *row.last_chunk_mut().expect("a row is whole lanes") = [0; LANE];
        dispatch!(self, odds::fill(row, mask, logits))
    }

    /// The sum of the weights in a row of odds.
    #[inline]
    pub fn total_weight(self, row: &[u8]) -> f32 {
        dispatch!(self, odds::total_weight(row))
    }

    /// Takes the likeliest action out of a row of odds, with its byte, which is 0 if there is none.
    /// Of equals the last comes first, so that a flat policy tries hops before placements.
    #[inline]
    pub fn take_likeliest(self, row: &mut [u8]) -> (u16, u8) {
        dispatch!(self, odds::take_likeliest(row))
    }

    /// The activations of the sum of some rows.
    #[inline]
    pub fn embed(self, table: &[[u8; HIDDEN]], rows: &[u16], hidden: &mut Hidden) {
        dispatch!(self, layers::embed(table, rows, hidden))
    }

    /// The activations of a layer.
    #[inline]
    pub fn apply(self, layer: &Layer, hidden: &Hidden) -> Head {
        dispatch!(self, layers::apply(layer, hidden))
    }

    /// Fills `products` with the product of `query` and the sum of each set of rows.
    #[inline]
    pub fn products<const N: usize>(
        self,
        table: &[Head],
        sets: &[[u16; N]],
        query: &Head,
        products: &mut Vec<i32>,
    ) {
        products.clear();
        dispatch!(self, layers::products(table, sets, query, products))
    }

    /// Finds where the routes over `ground` land, and how far they reach.
    #[inline(always)]
    pub fn follow_routes(self, sweep: &mut Sweep, ground: Ground) {
        sweep.begin(ground);
        dispatch!(self, sweep::follow(sweep, ground))
    }

    /// Finds the roles of the points in the routes that were last followed.
    #[inline(always)]
    pub fn trace_routes(self, sweep: &mut Sweep) {
        sweep.begin_tracing();
        dispatch!(self, sweep::trace(sweep))
    }
}

/// Has the cache fetch memory that will be used soon. Its portable twin does nothing.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub fn prefetch<T>(items: &[T]) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        const LINE: usize = 64;
        let start = items.as_ptr().cast::<i8>();
        let skew = start.addr() % LINE;
        for line in 0..(skew + size_of_val(items)).div_ceil(LINE) {
            let address = start.wrapping_sub(skew).wrapping_add(line * LINE);
            // SAFETY: every x86-64 has the instruction, and it is only a hint, whatever the address.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(address) }
        }
    }
}
