//! Threads for long calls, and the means to stop them.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, TryRecvError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, Result};

const POLL_EVERY: Duration = Duration::from_millis(50);
/// The helpers usually end within this, and falling asleep and waking would take longer.
const LONGEST_SPIN: Duration = Duration::from_micros(50);

/// Asked now and then, on the calling thread, whether to go on.
pub type Poll<'a> = &'a (dyn Fn() -> Result<()> + Sync);

/// Work for the calling thread alone.
pub type Own<'a> = &'a mut dyn FnMut() -> Result<()>;

/// The threads of one call. The calling thread is one of them, and the only one that runs
/// the caller's code: Python delivers Ctrl-C there, and PyTorch's modes are per thread.
pub struct Workers<'a> {
    threads: usize,
    poll: Poll<'a>,
    caller: ThreadId,
    /// When to poll next. A call too short to check never reads the clock.
    next_poll: Mutex<Option<Instant>>,
    stopped: AtomicBool,
}

impl<'a> Workers<'a> {
    pub fn new(threads: usize, poll: Poll<'a>) -> Self {
        Self {
            threads: threads.max(1),
            poll,
            caller: thread::current().id(),
            next_poll: Mutex::new(None),
            stopped: AtomicBool::new(false),
        }
    }

    /// One thread that nothing interrupts.
    pub fn alone() -> Self {
        Self::new(1, &|| Ok(()))
    }

    /// Like workers that have not been stopped.
    pub fn again(&self) -> Self {
        Self::new(self.threads, self.poll)
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Fails if the call should stop. It reads the clock, so call it about once a millisecond.
    pub fn check(&self) -> Result<()> {
        if self.stopped.load(Ordering::Relaxed) {
            return Err(Error::Stopped);
        }
        if thread::current().id() != self.caller {
            return Ok(());
        }
        let (mut next_poll, now) = (lock(&self.next_poll), Instant::now());
        if now < *next_poll.get_or_insert(now + POLL_EVERY) {
            return Ok(());
        }
        *next_poll = Some(now + POLL_EVERY);
        (self.poll)()
    }

    /// Does `work` on every item, in any order. The first failure stops the rest.
    pub fn for_each<I>(&self, items: I, work: impl Fn(I::Item) -> Result<()> + Sync) -> Result<()>
    where
        I: ExactSizeIterator + Send,
    {
        self.for_each_beside(None, items, work)
    }

    /// As [`Workers::for_each`], but the calling thread does any work of its `own` before it helps.
    /// That may be mere waiting, as for a GPU, so one more helper takes its place meanwhile.
    fn for_each_beside<I: ExactSizeIterator + Send>(
        &self,
        own: Option<Own>,
        items: I,
        work: impl Fn(I::Item) -> Result<()> + Sync,
    ) -> Result<()> {
        let is_replaced = own.is_some() && self.threads > 1;
        let helpers = self.threads.min(items.len()).saturating_sub(usize::from(!is_replaced));
        let own = || own.map_or(Ok(()), |own| own());
        if helpers == 0 {
            own()?;
            return items.into_iter().try_for_each(|item| self.check().and_then(|()| work(item)));
        }
        let items = Mutex::new(items);
        let failure = Mutex::new(None);
        let note = |result: Result<()>| {
            if let Err(error) = result {
                lock(&failure).get_or_insert(error);
                self.stopped.store(true, Ordering::Relaxed);
            }
        };
        let drain = || {
            let mut queue = std::iter::from_fn(|| lock(&items).next());
            note(queue.try_for_each(|item| self.check().and_then(|()| work(item))));
        };
        let pool = pool(helpers)?;
        pool.in_place_scope(|scope| {
            let (working, all_done) = mpsc::channel::<()>();
            for working in std::iter::repeat_n(working, helpers) {
                scope.spawn(|_| {
                    drain();
                    drop(working);
                });
            }
            AT_WORK.with_borrow_mut(|pools| pools.push(Arc::clone(&pool)));
            note(own());
            AT_WORK.with_borrow_mut(Vec::pop);
            drain();
            let began = Instant::now();
            while all_done.try_recv() == Err(TryRecvError::Empty) && began.elapsed() < LONGEST_SPIN
            {
                std::hint::spin_loop();
            }
            while all_done.recv_timeout(POLL_EVERY) == Err(RecvTimeoutError::Timeout) {
                note(self.check());
            }
        });
        lock(&failure).take().map_or(Ok(()), Err)
    }

    /// As [`Workers::for_each`], for items that come round again and again. Each thread begins with
    /// the same share every time, which is then in its own cache, and only then helps the others.
    /// The calling thread does any work of its `own` first.
    pub fn for_each_in_shares<T: Send>(
        &self,
        own: Option<Own>,
        mut items: impl ExactSizeIterator<Item = T> + Send,
        work: impl Fn(T) -> Result<()> + Sync,
    ) -> Result<()> {
        let count = self.threads.min(items.len());
        if count < 2 {
            return self.for_each_beside(own, items, work);
        }
        let share = |left| {
            let len = items.len() / left;
            Mutex::new(items.by_ref().take(len).collect())
        };
        let shares: Vec<Mutex<VecDeque<T>>> = (1..=count).rev().map(share).collect();
        self.for_each_beside(own, 0..count, |_| {
            let home = rayon::current_thread_index().map_or(0, |helper| (helper + 1) % count);
            let others =
                || (1..count).find_map(|step| lock(&shares[(home + step) % count]).pop_back());
            let next = || lock(&shares[home]).pop_front();
            std::iter::from_fn(|| next().or_else(others))
                .try_for_each(|item| self.check().and_then(|()| work(item)))
        })
    }
}

thread_local! {
    /// The pools that work for this thread while it runs the caller's code.
    static AT_WORK: RefCell<Vec<Arc<ThreadPool>>> = const { RefCell::new(Vec::new()) };
}

/// Waits until no helper is at work for this thread. If the caller's code forked sooner, the child
/// would wait for ever for helpers that it does not have.
pub fn wait_for_helpers() {
    for pool in AT_WORK.take() {
        pool.install(|| ()); // Tasks begin in order, so now all have begun.
        pool.broadcast(|_| ());
    }
}

/// Locks a mutex even if a thread panicked with it, since that panic is passed on anyway.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A pool of at least `threads` threads that belongs to this thread, in this process.
///
/// Each calling thread has its own, so that no call waits behind another's long search and no
/// lock can be held across a fork.
fn pool(threads: usize) -> Result<Arc<ThreadPool>> {
    /// Threads do not survive a fork, and a child that told them to end could hang.
    struct Owned(u32, Arc<ThreadPool>);
    impl Drop for Owned {
        fn drop(&mut self) {
            if self.0 != std::process::id() {
                std::mem::forget(Arc::clone(&self.1));
            }
        }
    }
    thread_local!(static POOL: RefCell<Option<Owned>> = const { RefCell::new(None) });

    let process = std::process::id();
    POOL.with_borrow_mut(|slot| match slot {
        Some(Owned(owner, pool)) if *owner == process && pool.current_num_threads() >= threads => {
            Ok(Arc::clone(pool))
        }
        _ => {
            let builder = ThreadPoolBuilder::new().num_threads(threads);
            let pool = Arc::new(builder.build().map_err(|why| {
                Error::Invalid(format!("cannot start {} threads: {why}", threads + 1))
            })?);
            *slot = Some(Owned(process, Arc::clone(&pool)));
            Ok(pool)
        }
    })
}
