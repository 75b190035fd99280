//! Z3's shared library, which is loaded when it is first called. Loading it takes a third of a
//! run that needs no Z3, and makes each fork slower.

use std::ffi::c_void;
use std::sync::OnceLock;

use libloading::Library;

static LIBRARY: OnceLock<Result<Library, String>> = OnceLock::new();

fn library() -> Result<&'static Library, String> {
    let open = || {
        // SAFETY: Z3's initialisers only set up its own state.
        let opened = unsafe { Library::new(libloading::library_filename("z3")) };
        opened.map_err(|error| {
            format!("cannot load Z3: {}", std::error::Error::source(&error).unwrap_or(&error))
        })
    };
    LIBRARY.get_or_init(open).as_ref().map_err(String::clone)
}

/// Loads Z3 now, or says why it cannot be. Then any other use of Z3 would panic.
pub fn load() -> Result<(), String> {
    library().map(|_| ())
}

pub(crate) fn is_loaded() -> bool {
    LIBRARY.get().is_some_and(Result::is_ok)
}

/// The address of one of Z3's functions.
pub(crate) fn address(name: &str) -> usize {
    let library = library().unwrap_or_else(|reason| panic!("{reason}"));
    // SAFETY: any symbol has an address.
    let symbol = unsafe { library.get::<*const c_void>(name) };
    *symbol.unwrap_or_else(|_| panic!("this Z3 has no {name}; 4.8.12 is the oldest that will do")) as usize
}

/// One of Z3's functions, as a pointer with so many parameters. `z3_sys` only lends its signature:
/// the branch that names it is never compiled, so the linker records no need of Z3.
macro_rules! function {
    ($name:ident($($parameter:ty),*)) => {{
        static ADDRESS: std::sync::LazyLock<usize> =
            std::sync::LazyLock::new(|| $crate::library::address(stringify!($name)));
        let function: unsafe extern "C" fn($($parameter),*) -> _ =
            if false { z3_sys::$name } else { $crate::library::as_pointer(*ADDRESS) };
        function
    }};
}

/// `address` as the pointer to a function that `F` must be. Only a call through it is unsafe.
pub(crate) fn as_pointer<F: Copy>(address: usize) -> F {
    const { assert!(size_of::<F>() == size_of::<usize>()) };
    // SAFETY: the address is that of a function, and so not null.
    unsafe { std::mem::transmute_copy(&address) }
}

/// Calls Z3 on a live context with handles that came from it, which is all that its C API asks.
/// A context keeps every term and sort until it is deleted, and reports an error by a null result.
macro_rules! z3 {
    (@type $arg:expr) => { _ };
    ($name:ident($($arg:expr),* $(,)?)) => {{
        let function = function!($name($(z3!(@type $arg)),*));
        #[allow(unused_unsafe, reason = "one call may be an argument of another")]
        unsafe { function($($arg),*) }
    }};
}
