//! Lets a test stand in for the driver, so that PoCL can pose as another.

use std::ffi::{CStr, c_char, c_void};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::SeqCst;

use super::state::{Arguments, Forward, Hook};

type StandIn = Box<dyn Fn(&Call) -> Option<isize> + Send + Sync>;

static STAND_IN: OnceLock<StandIn> = OnceLock::new();

/// One call from clasp to the driver.
pub struct Call {
    pub name: &'static str,
    pub arguments: Arguments,
    forward: Forward,
    symbol: *const c_char,
}

/// From now on, `stand_in` gives the result of each call, or `None` to leave it to the driver.
pub fn standing_in(stand_in: impl Fn(&Call) -> Option<isize> + Send + Sync + 'static) {
    unsafe extern "C" fn hook(symbol: *const c_char, all: &Arguments, forward: Forward) -> usize {
        // SAFETY: the layer passes only static C strings.
        let name = unsafe { CStr::from_ptr(symbol) }.to_str().unwrap();
        let call = Call {
            name,
            arguments: *all,
            forward,
            symbol,
        };
        STAND_IN.get().unwrap()(&call).unwrap_or_else(|| call.forward()) as usize
    }
    assert!(STAND_IN.set(Box::new(stand_in)).is_ok());
    super::state()
        .hook
        .store(hook as Hook as *mut c_void, SeqCst);
}

impl Call {
    /// Makes the call to the real driver.
    pub fn forward(&self) -> isize {
        // SAFETY: these are the caller's own arguments.
        unsafe { (self.forward)(self.symbol, &self.arguments) as isize }
    }

    /// Whether this asks `function`, a `clGet…Info` of one object, for `property`.
    pub fn asks(&self, function: &str, property: u32) -> bool {
        self.name == function && self.arguments[1] as u32 == property
    }

    /// Answers such a question.
    pub fn answer(&self, bytes: &[u8]) -> Option<isize> {
        let [_, _, room, out, ..] = self.arguments;
        if out != 0 {
            assert!(bytes.len() <= room);
            // SAFETY: the caller has given that much room.
            unsafe { (out as *mut u8).copy_from(bytes.as_ptr(), bytes.len()) };
        }
        // SAFETY: the last argument of such a function is for the size.
        unsafe { self.write(4, bytes.len()) };
        Some(0)
    }

    /// # Safety
    /// The argument at `index` points to a `T`.
    pub unsafe fn read<T: Copy>(&self, index: usize) -> T {
        // SAFETY: the caller's promise.
        unsafe { *(self.arguments[index] as *const T) }
    }

    /// # Safety
    /// The argument at `index` is null, or points to a `T` that is there to be written.
    pub unsafe fn write<T>(&self, index: usize, value: T) {
        // SAFETY: the caller's promise.
        if let Some(place) = unsafe { (self.arguments[index] as *mut T).as_mut() } {
            *place = value;
        }
    }
}
