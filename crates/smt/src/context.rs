//! A Z3 context, from its making on one thread to its use on another.

use std::cell::{Cell, OnceCell, RefCell};
use std::ffi::{CStr, CString};
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};
use std::time::{Duration, Instant};

use alchemist_term::Pool;
use z3_sys::{ErrorCode, Z3_context, Z3_string, Z3_symbol};

use crate::Engine;
use crate::write::Dictionary;

/// The time that any call may take, whatever its limit. Z3 does not count all of its work.
const SLACK: Duration = Duration::from_secs(2);
/// The time that a call may take for each unit of its limit: ten times what a unit is meant to be.
const TIME_A_UNIT: Duration = Duration::from_micros(1);

/// The version of the Z3 in use, such as `4.8.12`.
pub fn version() -> String {
    let [mut major, mut minor, mut build, mut revision] = [0; 4];
    z3!(Z3_get_version(&mut major, &mut minor, &mut build, &mut revision));
    format!("{major}.{minor}.{build}")
}

/// About how many bytes Z3 holds, over all contexts.
pub fn memory_in_use() -> usize {
    if !crate::library::is_loaded() {
        return 0;
    }
    // Its threads report what they free at different times, so the sum can dip below zero.
    usize::try_from(z3!(Z3_get_estimated_alloc_size()) as i64).unwrap_or(0)
}

struct Owner {
    raw: Z3_context,
    call: Mutex<Option<Call>>,
}

/// A call to Z3 that has not returned.
struct Call {
    /// When it will have overrun its limit.
    due: Instant,
    interrupted_at: Option<Instant>,
}

impl Owner {
    fn call(&self) -> MutexGuard<'_, Option<Call>> {
        self.call.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

// SAFETY: a context may move between threads. The one `Smt` that is made from it cannot, and all
// that other threads do is call `Z3_interrupt`, which is meant for that.
unsafe impl Send for Owner {}
// SAFETY: as above.
unsafe impl Sync for Owner {}

impl Drop for Owner {
    fn drop(&mut self) {
        z3!(Z3_del_context(self.raw));
    }
}

/// A context that has not been used. Making one takes milliseconds, so it can be made ahead of
/// need on another thread.
pub struct Context(Arc<Owner>);

/// The context that has been [prepared](Context::prepare).
static READY: Mutex<Option<Context>> = Mutex::new(None);

impl Context {
    /// A context, which is made now unless one has been prepared.
    #[expect(clippy::new_without_default, reason = "too dear to make by default")]
    pub fn new() -> Context {
        let ready = READY.lock().unwrap_or_else(PoisonError::into_inner).take();
        ready.unwrap_or_else(Context::make)
    }

    /// Makes the next context ahead of need, if Z3 can be loaded. Each process that is forked from this
    /// one then has a copy, which costs far less than making its own.
    pub fn prepare() {
        if crate::load().is_ok() {
            READY.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(Context::make);
        }
    }

    fn make() -> Context {
        // Z3 would write its warnings to standard error.
        z3!(Z3_toggle_warning_messages(false));
        // It would also catch Ctrl-C for itself, in any of its engines. 4.8.12 lacks this setting.
        static ONCE: Once = Once::new();
        ONCE.call_once(|| {
            // We only evaluate in a model, so making it compact would be wasted.
            for name in [c"ctrl_c", c"model.compact"] {
                z3!(Z3_global_param_set(name.as_ptr(), c"false".as_ptr()));
            }
        });
        let config = z3!(Z3_mk_config()).expect("Z3 has memory for a configuration");
        let raw = z3!(Z3_mk_context(config)).expect("Z3 has memory for a context");
        z3!(Z3_del_config(config));
        // The default handler ends the process.
        z3!(Z3_set_error_handler(raw, None));
        Context(Arc::new(Owner { raw, call: Mutex::default() }))
    }

    /// A handle by which any thread can stop this context's work.
    pub fn interrupter(&self) -> Interrupter {
        Interrupter(self.0.clone())
    }
}

/// Stops a context's work. Z3 can lose or ignore an interrupt, so repeat it until the call has returned.
#[derive(Clone)]
pub struct Interrupter(Arc<Owner>);

impl Interrupter {
    /// Ends the running check, if there is one.
    pub fn interrupt(&self) {
        z3!(Z3_interrupt(self.0.raw));
    }

    /// Ends the running call if it has taken far longer than its limit is worth, and says for how long
    /// it has ignored that. A pause of the whole process can make a call late, but not deaf.
    pub fn interrupt_overrun(&self) -> Option<Duration> {
        let mut call = self.0.call();
        let call = call.as_mut()?;
        if Instant::now() < call.due {
            return None;
        }
        self.interrupt();
        Some(call.interrupted_at.get_or_insert_with(Instant::now).elapsed())
    }
}

/// Marks a call to Z3 for the [`Interrupter`], until it is dropped.
pub(crate) struct Entered<'a> {
    smt: &'a Smt,
    limit: u64,
}

impl Drop for Entered<'_> {
    fn drop(&mut self) {
        let call = self.smt.0.owner.call().take();
        if call.is_some_and(|call| call.interrupted_at.is_some()) {
            // To the caller, it has used up its limit.
            let forfeited = &self.smt.0.forfeited;
            forfeited.set(forfeited.get().saturating_add(self.limit));
            // An interrupt makes all later calls fail, until some check has run.
            self.smt.solver(Engine::Linear).check(&Pool::default(), &[]);
        }
    }
}

/// An [`Smt`] that is made when it is first needed, as many problems need none.
#[derive(Clone)]
pub struct LazySmt {
    smt: Rc<OnceCell<Smt>>,
    supply: Rc<dyn Fn() -> Context>,
}

impl LazySmt {
    /// One that will get its context from `supply`.
    pub fn new(supply: impl Fn() -> Context + 'static) -> LazySmt {
        LazySmt { smt: Rc::default(), supply: Rc::new(supply) }
    }

    /// The context in use.
    pub fn get(&self) -> Smt {
        self.smt.get_or_init(|| Smt::new((self.supply)())).clone()
    }

    /// As [`Smt::work`], without making a context.
    pub fn work(&self) -> u64 {
        self.smt.get().map_or(0, Smt::work)
    }
}

/// A context in use. It remembers the terms that it has seen, so use it with one pool only.
#[derive(Clone)]
pub struct Smt(pub(crate) Rc<Shared>);

pub(crate) struct Shared {
    owner: Arc<Owner>,
    pub dictionary: RefCell<Dictionary>,
    pub work: Cell<u64>,
    /// The limits of the calls that were interrupted.
    forfeited: Cell<u64>,
}

impl Smt {
    /// Takes `context` into use on this thread.
    pub fn new(context: Context) -> Smt {
        let dictionary = RefCell::default();
        Smt(Rc::new(Shared { owner: context.0, dictionary, work: Cell::new(0), forfeited: Cell::new(0) }))
    }

    /// The work that Z3 has done in this context, in the units of [`Solver::limit`](crate::Solver::limit).
    pub fn work(&self) -> u64 {
        self.0.work.get().saturating_add(self.0.forfeited.get())
    }

    pub(crate) fn raw(&self) -> Z3_context {
        self.0.owner.raw
    }

    /// Starts a call that may do so much work. One with no limit never overruns.
    pub(crate) fn enter(&self, limit: u64) -> Entered<'_> {
        let due = u32::try_from(limit).ok().map(|units| Instant::now() + SLACK + TIME_A_UNIT * units);
        *self.0.owner.call() = due.map(|due| Call { due, interrupted_at: None });
        Entered { smt: self, limit }
    }

    /// Whether the last call to Z3 went well.
    pub(crate) fn succeeded(&self) -> bool {
        z3!(Z3_get_error_code(self.raw())) == ErrorCode::Ok
    }

    pub(crate) fn symbol(&self, name: &str) -> Option<Z3_symbol> {
        let name = CString::new(name).ok()?;
        z3!(Z3_mk_string_symbol(self.raw(), name.as_ptr()))
    }
}

/// A copy of a string that Z3 has just returned.
pub(crate) fn text(string: Z3_string) -> Option<String> {
    // SAFETY: Z3's strings end in a zero byte, and last until the next call that returns one.
    (!string.is_null()).then(|| unsafe { CStr::from_ptr(string) }.to_string_lossy().into_owned())
}
