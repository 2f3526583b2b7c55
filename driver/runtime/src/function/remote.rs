//! A function in a library that was compiled and loaded at run time, with its own copy of this
//! crate and of `std`. Only bytes cross between the two, by the C calling convention.

use super::{Function, Runner};
use crate::describe::Description;
use crate::session::Session;
use crate::{Heap, Outcome, Phase, Schema, SetupError, Wire, memory};
use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::sync::{Arc, Once, OnceLock};

/// What the library exports: [`serve`], for its function.
pub type Entry = unsafe extern "C" fn(request: *const u8, length: usize, listener: Listener);

/// How the library answers.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Listener {
    context: *mut c_void,
    hear: unsafe extern "C" fn(*mut c_void, News, *const u8, usize),
}

#[derive(Clone, Copy)]
#[repr(u8)]
enum News {
    /// One byte, as `Wire` has it.
    Phase,
    /// The message and the site.
    Panic,
    Reply,
}

type Hear<'a> = &'a mut dyn FnMut(News, &[u8]);

/// A request that no input's encoding can be.
const LAST_WORDS: &[u8] = &[0];

/// The library that this process has loaded, if any.
static LIBRARY: OnceLock<Entry> = OnceLock::new();

thread_local! {
    static REQUEST: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static LISTENER: Cell<Option<Listener>> = const { Cell::new(None) };
    static GUEST: RefCell<Option<Guest>> = const { RefCell::new(None) };
}

impl Function {
    /// `on_panic` hears the message and the site of each panic, as a panic hook would.
    ///
    /// # Safety
    /// `entry` calls [`serve`] of this same source, and stays loaded.
    pub unsafe fn remote(
        entry: Entry,
        on_panic: fn(Option<String>, Option<String>),
    ) -> Result<Self, SetupError> {
        LIBRARY.get_or_init(|| entry);
        let mut described = None;
        let mut hear = |_, mut bytes: &[u8]| {
            described = Option::<String>::decode(&mut bytes).map(|error| match error {
                Some(message) => Err(SetupError(message)),
                None => Ok(Schema::decode(&mut bytes)),
            });
        };
        // SAFETY: the caller's promise.
        unsafe { exchange(entry, &[], &mut hear) };
        let garbled = || SetupError("the compiled code did not describe its types".into());
        let schema = described.transpose()?.flatten().ok_or_else(garbled)?;
        let run = move |session: &mut Session, before: &Heap, mut after: Option<&mut Heap>| {
            let (limit, switches) = (
                session.ledger.limit,
                [
                    session.reports_leaks,
                    session.drops_values,
                    session.wants_state,
                    after.is_some(),
                    memory::is_claimed(),
                ],
            );
            let (mut outcome, injection) = (None, session.injection);
            let mut hear = |news, mut bytes: &[u8]| match news {
                News::Phase => {
                    if let Some((observe, phase)) =
                        session.observer.as_mut().zip(Phase::decode(&mut bytes))
                    {
                        observe(phase);
                    }
                }
                News::Panic => on_panic(
                    Wire::decode(&mut bytes).flatten(),
                    Wire::decode(&mut bytes).flatten(),
                ),
                News::Reply => {
                    let decoded = Outcome::decode(&mut bytes);
                    session.probed = Wire::decode(&mut bytes).flatten();
                    let read = after
                        .as_mut()
                        .map_or(Some(()), |after| after.decode_from(&mut bytes));
                    outcome = read.and(decoded);
                }
            };
            REQUEST.with_borrow_mut(|request| {
                request.clear();
                limit.encode(request);
                injection.encode(request);
                switches.iter().for_each(|switch| switch.encode(request));
                before.encode(request);
                // SAFETY: the caller's promise.
                unsafe { exchange(entry, request, &mut hear) };
            });
            outcome.expect("the library's reply is whole, unless the call corrupted memory")
        };
        Ok(Function {
            description: Arc::new(Description::of_schema(schema)),
            values: Vec::new(),
            run: Arc::new(run),
        })
    }
}

/// Has the loaded library call [`last_words`](crate::last_words) on its own copy of `std`.
pub(crate) fn last_words_of_library() -> bool {
    let mut answer = false;
    if let Some(&entry) = LIBRARY.get() {
        let mut hear = |_, bytes: &[u8]| answer = bytes == [1];
        // SAFETY: it was given to `Function::remote`, whose caller made the promise.
        unsafe { exchange(entry, LAST_WORDS, &mut hear) };
    }
    answer
}

/// # Safety
/// As for [`Function::remote`].
unsafe fn exchange(entry: Entry, request: &[u8], mut hear: Hear<'_>) {
    unsafe extern "C" fn relay(context: *mut c_void, news: News, bytes: *const u8, length: usize) {
        // SAFETY: `tell` passes a slice, and the context from below while that call lasts.
        unsafe { (*context.cast::<Hear<'_>>())(news, std::slice::from_raw_parts(bytes, length)) }
    }
    let listener = Listener {
        context: (&raw mut hear).cast(),
        hear: relay,
    };
    // SAFETY: the request and the listener outlast the call.
    unsafe { entry(request.as_ptr(), request.len(), listener) }
}

/// One thread's state in the library.
struct Guest {
    runner: Runner,
    before: Heap,
    after: Heap,
    reply: Vec<u8>,
}

/// The library's side. An empty request asks for the schema; most others hold an input.
///
/// # Safety
/// The other arguments are those that an [`Entry`] was given.
pub unsafe fn serve(
    function: fn() -> Result<Function, SetupError>,
    request: *const u8,
    length: usize,
    listener: Listener,
) {
    // SAFETY: `exchange` passed a slice.
    let request = unsafe { std::slice::from_raw_parts(request, length) };
    let outer = LISTENER.replace(Some(listener));
    if request.is_empty() {
        describe(function());
    } else if request == LAST_WORDS {
        tell(News::Reply, &[crate::last_words().into()]);
    } else {
        // It is out of its place during the run, since a call of `exit` drops what lies there.
        let mut guest = GUEST.take().or_else(|| Guest::new(&function().ok()?));
        guest.as_mut().and_then(|guest| guest.run(request));
        GUEST.set(guest);
    }
    LISTENER.set(outer);
}

fn tell(news: News, bytes: &[u8]) {
    if let Some(Listener { context, hear }) = LISTENER.get() {
        // SAFETY: a listener is in its place only during the call that brought it.
        unsafe { hear(context, news, bytes.as_ptr(), bytes.len()) }
    }
}

fn describe(function: Result<Function, SetupError>) {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let previous = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |info| {
            if LISTENER.get().is_none() {
                return previous(info);
            }
            let mut bytes = Vec::new();
            let literal = info
                .payload()
                .downcast_ref::<&str>()
                .map(|&text| text.to_owned());
            (literal.or_else(|| info.payload().downcast_ref().cloned())).encode(&mut bytes);
            info.location().map(ToString::to_string).encode(&mut bytes);
            tell(News::Panic, &bytes);
        }));
    });
    let mut bytes = Vec::new();
    let error = function.as_ref().err().map(SetupError::to_string);
    error.encode(&mut bytes);
    function
        .iter()
        .for_each(|function| function.schema().encode(&mut bytes));
    tell(News::Reply, &bytes);
}

impl Guest {
    fn new(function: &Function) -> Option<Self> {
        let mut runner = Runner::new(function).ok()?;
        runner.on_phase(|phase| tell(News::Phase, &[phase as u8]));
        Some(Self {
            runner,
            before: Heap::default(),
            after: Heap::default(),
            reply: Vec::new(),
        })
    }

    fn run(&mut self, mut request: &[u8]) -> Option<()> {
        self.runner.limit_memory(Wire::decode(&mut request)?);
        self.runner.inject(Wire::decode(&mut request)?);
        self.runner.report_leaks(Wire::decode(&mut request)?);
        self.runner.drop_values(Wire::decode(&mut request)?);
        self.runner.want_state(Wire::decode(&mut request)?);
        let is_call = bool::decode(&mut request)?;
        if bool::decode(&mut request)? {
            memory::claim_process();
        }
        self.before.decode_from(&mut request)?;
        let outcome = match is_call {
            true => self.runner.run(&self.before, &mut self.after),
            false => self.runner.build_only(&self.before),
        };
        self.reply.clear();
        outcome.encode(&mut self.reply);
        self.runner.probed().copied().encode(&mut self.reply);
        self.after.encode(&mut self.reply);
        tell(News::Reply, &self.reply);
        Some(())
    }
}
