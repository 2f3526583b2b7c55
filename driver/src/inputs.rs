//! The inputs alone, as Rust values.

use std::marker::PhantomData;

use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use smallscope_runtime::{Converter, Heap, Relational};
use smallscope_translate::Interrupt;

use crate::Error;
use crate::listing::for_each_heap;
use smallscope_plan::input_settings;
use smallscope_plan::settings::Settings;
use smallscope_plan::{Mode, Plan};

/// Heaps cross between the threads in batches, since each crossing may cost a system call.
const BATCH: usize = 256;
const BATCHES_AHEAD: usize = 2;

/// Every value of `T` within a scope that satisfies a precondition, smallest first, with no two
/// isomorphic. A predicate's first parameter binds to the value.
///
/// ```
/// let spec = "pred increasing[v: seq Int] { all i: v.inds - 0 | v[minus[i, 1]] < v[i] }";
/// let inputs = smallscope::Inputs::<Vec<u8>>::new().spec_text("v.als", spec).pre("increasing").scope(2);
/// let vectors: Vec<Vec<u8>> = inputs.into_iter().collect::<Result<_, _>>()?;
/// assert_eq!(vectors, [vec![], vec![0], vec![1], vec![0, 1]]);
/// # Ok::<(), smallscope::Error>(())
/// ```
pub struct Inputs<T> {
    settings: Settings,
    value: PhantomData<fn() -> T>,
}

impl<T: Relational> Inputs<T> {
    /// In [`values`](Self::values) and [`scope_of`](Self::scope_of), the value itself is named `self`.
    pub fn new() -> Self {
        Self {
            settings: Settings::default(),
            value: PhantomData,
        }
    }

    input_settings!();
}

fn plan<T: Relational>(settings: &Settings) -> Result<(Plan, Converter<T>), Error> {
    let converter = Converter::<T>::new("self")?;
    let plan = Plan::new(converter.schema(), settings, Mode::Call)?;
    plan.check_precondition(&Interrupt::default())?;
    Ok((plan, converter))
}

impl<T: Relational> Default for Inputs<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Relational> IntoIterator for Inputs<T> {
    type Item = Result<T, Error>;
    type IntoIter = InputIter<T>;

    fn into_iter(self) -> InputIter<T> {
        InputIter(Stage::Ready(Box::new(self.settings)))
    }
}

/// The iterator of [`Inputs`]. An error, such as a bad spec or a precondition that nothing
/// satisfies, is its last item.
///
/// `next` takes the inputs from a second thread. `for_each`, `fold` and `count` need none, and are
/// faster.
pub struct InputIter<T>(Stage<T>);

enum Stage<T> {
    Ready(Box<Settings>),
    Running(Box<Running<T>>),
    Ended,
}

impl<T: Relational> Iterator for InputIter<T> {
    type Item = Result<T, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut running = match std::mem::replace(&mut self.0, Stage::Ended) {
            Stage::Ready(settings) => match Running::start(&settings) {
                Ok(running) => Box::new(running),
                Err(error) => return Some(Err(error)),
            },
            Stage::Running(running) => running,
            Stage::Ended => return None,
        };
        let item = running.next().transpose();
        if matches!(item, Some(Ok(_))) {
            self.0 = Stage::Running(running);
        }
        item
    }

    fn fold<B, F: FnMut(B, Self::Item) -> B>(mut self, initial: B, mut combine: F) -> B {
        let Stage::Ready(settings) = &self.0 else {
            return std::iter::from_fn(|| self.next()).fold(initial, combine);
        };
        let mut folded = Some(initial);
        let mut add = |item| folded = folded.take().map(|so_far| combine(so_far, item));
        if let Err(error) = for_each_value(settings, |value| add(Ok(value))) {
            add(Err(error));
        }
        folded.expect("each step puts it back")
    }
}

fn for_each_value<T: Relational>(
    settings: &Settings,
    mut visit: impl FnMut(T),
) -> Result<(), Error> {
    let (plan, mut converter) = plan::<T>(settings)?;
    let (never, mut has_yielded) = (Interrupt::default(), false);
    let build = |heap: Option<&Heap>| {
        if let Some(value) = heap.and_then(|heap| converter.build(heap)) {
            has_yielded = true;
            visit(value);
        }
    };
    for_each_heap(&plan, &never, build)?;
    match has_yielded {
        true => Ok(()),
        false => Err(plan.no_inputs(false, &never)),
    }
}

enum Message {
    Heaps(Vec<Heap>),
    End(Result<(), Error>),
}

/// The search runs on a thread of its own, as it calls back and an iterator cannot.
struct Running<T> {
    plan: Arc<Plan>,
    converter: Converter<T>,
    messages: Receiver<Message>,
    batch: std::vec::IntoIter<Heap>,
    interrupt: Interrupt,
    has_yielded: bool,
}

impl<T: Relational> Running<T> {
    fn start(settings: &Settings) -> Result<Self, Error> {
        let (plan, converter) = plan::<T>(settings)?;
        let plan = Arc::new(plan);
        let (sender, messages) = sync_channel(BATCHES_AHEAD);
        let running = Self {
            plan: Arc::clone(&plan),
            converter,
            messages,
            batch: Vec::new().into_iter(),
            interrupt: Interrupt::default(),
            has_yielded: false,
        };
        let interrupt = running.interrupt.clone();
        let search = move || {
            let end = send_heaps(&plan, &interrupt, &sender);
            let _ = sender.send(Message::End(end));
        };
        std::thread::Builder::new()
            .spawn(search)
            .map_err(|error| Error::new(format!("cannot start a thread: {error}")))?;
        Ok(running)
    }

    fn next(&mut self) -> Result<Option<T>, Error> {
        loop {
            if let Some(value) = self.batch.find_map(|heap| self.converter.build(&heap)) {
                self.has_yielded = true;
                return Ok(Some(value));
            }
            match self.messages.recv() {
                Ok(Message::Heaps(heaps)) => self.batch = heaps.into_iter(),
                Ok(Message::End(Ok(()))) if !self.has_yielded => {
                    return Err(self.plan.no_inputs(false, &self.interrupt));
                }
                Ok(Message::End(end)) => return end.map(|()| None),
                Err(_) => {
                    return Err(Error::new(
                        "the search for inputs ended early; this is a bug in smallscope",
                    ));
                }
            }
        }
    }
}

impl<T> Drop for Running<T> {
    fn drop(&mut self) {
        self.interrupt.raise();
    }
}

/// A reader that has gone has raised `interrupt` too, so a failed send needs no handling.
fn send_heaps(
    plan: &Plan,
    interrupt: &Interrupt,
    sender: &SyncSender<Message>,
) -> Result<(), Error> {
    let mut batch = Vec::new();
    for_each_heap(plan, interrupt, |heap| {
        batch.extend(heap.cloned());
        if heap.is_none() || batch.len() == BATCH {
            let _ = sender.send(Message::Heaps(std::mem::take(&mut batch)));
        }
    })
}
