//! Work that can be waited for or awaited, with any executor.

use std::fmt;
use std::pin::Pin;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};

use super::Queue;
use crate::Result;
use crate::driver::{self, Event};
use crate::fault::Claim;
use crate::sync::lock;

/// A transfer in flight. Await it, or [`wait`](Self::wait), for its data.
///
/// It was enqueued when it was made, and goes on without being polled. It borrows nothing, and the
/// queue keeps its host data until the device is done: dropping or forgetting it is safe.
///
/// Its errors are those of the blocking call of the same name. One that is dropped has reported
/// nothing, so a fault is not lost with it.
///
/// ```
/// async fn round_trip(gpu: &clasp::Queue, data: Vec<u8>) -> clasp::Result<Vec<u8>> {
///     let buffer = gpu.upload_async(data).await?;
///     gpu.download_async(&buffer).await
/// }
///
/// // With no executor:
/// let gpu = clasp::Queue::new()?;
/// let buffer = gpu.upload_async(vec![1, 2]).wait()?;
/// assert_eq!(gpu.download_async(&buffer).wait()?, [1, 2]);
/// # Ok::<(), clasp::Error>(())
/// ```
#[must_use = "the transfer goes on regardless, but its data and its errors arrive here"]
pub struct Transfer<T>(Arc<Shared<T>>);

struct Shared<T> {
    state: Mutex<State<T>>,
    ended: Condvar,
}

struct State<T> {
    result: Option<Result<T>>,
    /// The faults of the memory that was read, which count as reported once the result is taken.
    claim: Claim,
    done: bool,
    waker: Option<Waker>,
}

impl<T> Transfer<T> {
    fn pending() -> Self {
        let state = Mutex::new(State {
            result: None,
            claim: Claim::default(),
            done: false,
            waker: None,
        });
        Self(Arc::new(Shared {
            state,
            ended: Condvar::new(),
        }))
    }

    /// Whether the transfer has ended, so that waiting would not block.
    pub fn is_done(&self) -> bool {
        lock(&self.0.state).done
    }

    /// Blocks until the transfer has ended.
    ///
    /// # Panics
    /// If it has already been awaited to its end.
    pub fn wait(self) -> Result<T> {
        let result = self.0.wait()?.take();
        result.expect("the transfer's result was already taken")
    }
}

impl<T> State<T> {
    fn take(&mut self) -> Option<Result<T>> {
        let result = self.result.take()?;
        Some(std::mem::take(&mut self.claim).report().and(result))
    }
}

impl<T> Shared<T> {
    /// Gives the waker to call.
    fn end(&self, result: Result<(Claim, T)>) -> Option<Waker> {
        let (claim, result) = match result {
            Ok((claim, value)) => (claim, Some(Ok(value))),
            Err(error) => (Claim::default(), Some(Err(error))),
        };
        let ended = State {
            result,
            claim,
            done: true,
            waker: None,
        };
        let waker = std::mem::replace(&mut *lock(&self.state), ended).waker;
        self.ended.notify_all();
        waker
    }

    fn wait(&self) -> Result<MutexGuard<'_, State<T>>> {
        driver::check_process()?;
        let ended = self
            .ended
            .wait_while(lock(&self.state), |state| !state.done);
        Ok(ended.unwrap_or_else(PoisonError::into_inner))
    }

    fn poll(
        &self,
        context: &Context<'_>,
        take: fn(&mut State<T>) -> Option<Result<T>>,
    ) -> Poll<Result<T>> {
        driver::check_process()?;
        // Cloning and dropping a waker run the user's code, so neither holds the lock.
        let mut waker = Some(context.waker().clone());
        let mut state = lock(&self.state);
        if let Some(result) = take(&mut state) {
            return Poll::Ready(result);
        }
        std::mem::swap(&mut state.waker, &mut waker);
        Poll::Pending
    }
}

impl<T> Future for Transfer<T> {
    type Output = Result<T>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T>> {
        self.0.poll(context, State::take)
    }
}

impl<T> fmt::Debug for Transfer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transfer")
            .field("done", &self.is_done())
            .finish()
    }
}

/// A point in a queue, from [`Queue::marker`]. Await it, or [`wait`](Self::wait), for all the work
/// before it. Bounds faults are left for reads and for [`Queue::finish`].
#[derive(Debug)]
#[must_use = "a marker does nothing but tell when it is reached"]
pub struct Marker(Transfer<()>);

impl Marker {
    /// Whether the work before the marker has ended.
    pub fn is_done(&self) -> bool {
        self.0.is_done()
    }

    /// Blocks until the work before the marker has ended.
    pub fn wait(&self) -> Result<()> {
        self.0.0.wait()?.result.clone().unwrap_or(Ok(()))
    }
}

impl Future for Marker {
    type Output = Result<()>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        self.0.0.poll(context, |state| state.result.clone())
    }
}

impl Queue {
    /// Marks the work enqueued so far, to wait for it later without waiting for what follows.
    ///
    /// ```
    /// let gpu = clasp::Queue::new()?;
    /// let _zeros = gpu.zeros::<u8>(1 << 20)?;
    /// let zeroed = gpu.marker()?;
    /// zeroed.wait()?;
    /// assert!(zeroed.is_done());
    /// # Ok::<(), clasp::Error>(())
    /// ```
    pub fn marker(&self) -> Result<Marker> {
        let reached = self.spawn(|| {
            let reached = self.commands().marker()?;
            self.flush()?;
            Ok((Some(Arc::new(reached)), Claim::default(), || ()))
        })?;
        Ok(Marker(reached))
    }

    /// Calls `start`, which gives the event to wait for, if any, a claim on what is read, and a
    /// closure that owns the host data. That closure is called, or dropped, only once the device is
    /// done with the data.
    pub(crate) fn spawn<T, F>(
        &self,
        start: impl FnOnce() -> Result<(Option<Arc<Event>>, Claim, F)>,
    ) -> Result<Transfer<T>>
    where
        T: Send + 'static,
        F: FnOnce() -> T + Send + 'static,
    {
        driver::check_process()?;
        let (event, claim, conclude) = start()?;
        let transfer = Transfer::pending();
        let (shared, commands) = (transfer.0.clone(), self.commands().clone());
        self.0.waiter.push(Box::new(move || {
            let waited = event.map_or(Ok(()), |event| event.wait());
            let waited = waited.inspect_err(|_| commands.drain());
            drop(commands);
            shared.end(
                waited
                    .and_then(|()| claim.resolve())
                    .map(|claim| (claim, conclude())),
            )
        }));
        Ok(transfer)
    }
}

impl<T> Transfer<T> {
    /// The transfer, or one that ends at once with the error that kept it from starting.
    pub(crate) fn flatten(started: Result<Self>) -> Self {
        started.unwrap_or_else(|error| {
            let failed = Self::pending();
            failed.0.end(Err(error));
            failed
        })
    }
}
