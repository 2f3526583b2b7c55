//! Keeping the panics of the code under test off the terminal, and noting where they happen.

use std::cell::{Cell, RefCell};
use std::sync::Once;

use smallscope_runtime::untracked;

/// The code under test may catch panics of its own; only the latest are kept.
const KEPT: usize = 4;

struct Panic {
    message: Option<String>,
    site: Option<String>,
}

thread_local! {
    static IS_QUIET: Cell<bool> = const { Cell::new(false) };
    static PANICS: RefCell<Vec<Panic>> = const { RefCell::new(Vec::new()) };
}

/// Leaves other threads, and this one outside [`quietly`], with the hook that they had.
pub(super) fn install_hook() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        let previous = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |info| {
            if !IS_QUIET.get() {
                return previous(info);
            }
            let literal = info.payload().downcast_ref::<&str>().copied();
            // What is kept here would look like a leak of the code that catches the panic.
            untracked(|| {
                let site = info.location().map(ToString::to_string);
                let message = literal
                    .map(str::to_owned)
                    .or_else(|| info.payload().downcast_ref().cloned());
                note(message, site);
            });
            // No handler will run at the abort that follows such a panic of `std`'s.
            #[cfg(all(windows, not(miri)))]
            if literal.is_some_and(|text| text.starts_with("panic in a ")) {
                spell_out(|text| eprint!("{text}"));
            }
        }));
    });
}

/// Remembers a panic of this thread, as the hook does.
pub(crate) fn note(message: Option<String>, site: Option<String>) {
    PANICS.with_borrow_mut(|panics| {
        panics.insert(0, Panic { message, site });
        panics.truncate(KEPT);
    });
}

/// Runs code under test, whose panics are then noted and not printed.
#[inline]
pub(crate) fn quietly<T>(run: impl FnOnce() -> T) -> T {
    struct Restore(bool);
    impl Drop for Restore {
        #[inline]
        fn drop(&mut self) {
            IS_QUIET.set(self.0);
        }
    }
    let _restore = Restore(IS_QUIET.replace(true));
    run()
}

/// Where this thread last panicked with `message`.
pub(crate) fn take_site(message: &str) -> Option<String> {
    let mut panics = PANICS.take().into_iter();
    panics
        .find(|panic| panic.message.as_ref().is_none_or(|own| own == message))?
        .site
}

/// Writes out this thread's latest panics, oldest first. It neither allocates nor locks.
#[cfg(not(miri))]
pub(super) fn spell_out(write: impl Fn(&str)) {
    let _ = PANICS.try_with(|panics| {
        let Ok(panics) = panics.try_borrow() else {
            return;
        };
        for Panic { message, site } in panics.iter().rev() {
            let [message, site] = [message, site].map(|text| text.as_deref().unwrap_or("?"));
            let parts = ["\npanicked at ", site, ": ", message];
            parts.into_iter().for_each(&write);
        }
    });
}
