//! The inputs alone, as Rust values.

use std::marker::PhantomData;

use smallscope_runtime::{Converter, Relational};
use smallscope_translate::Interrupt;

use crate::Error;
use crate::listing::Listing;
use crate::stop::Stop;
use smallscope_plan::input_settings;
use smallscope_plan::settings::Settings;
use smallscope_plan::{Mode, Plan};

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
pub struct InputIter<T>(Stage<T>);

enum Stage<T> {
    Ready(Box<Settings>),
    Running(Box<Running<T>>),
    Ended,
}

struct Running<T> {
    plan: Plan,
    converter: Converter<T>,
    listing: Listing,
    never: Interrupt,
    has_yielded: bool,
}

impl<T: Relational> Iterator for InputIter<T> {
    type Item = Result<T, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let end = loop {
            match &mut self.0 {
                Stage::Running(running) => match running.next() {
                    Ok(Some(value)) => return Some(Ok(value)),
                    end => break end.err(),
                },
                Stage::Ready(settings) => match Running::start(settings) {
                    Ok(running) => self.0 = Stage::Running(Box::new(running)),
                    Err(stop) => break Some(stop),
                },
                Stage::Ended => return None,
            }
        };
        self.0 = Stage::Ended;
        match end? {
            Stop::Error(error) => Some(Err(error)),
            Stop::Interrupted => unreachable!("nothing raises the interrupt"),
        }
    }
}

impl<T: Relational> Running<T> {
    fn start(settings: &Settings) -> Result<Self, Stop> {
        let converter = Converter::<T>::new("self").map_err(Error::from)?;
        let plan = Plan::new(converter.schema(), settings, Mode::Call)?;
        let never = Interrupt::default();
        plan.check_precondition(&never)?;
        Ok(Self {
            listing: Listing::new(&plan)?,
            plan,
            converter,
            never,
            has_yielded: false,
        })
    }

    fn next(&mut self) -> Result<Option<T>, Stop> {
        while let Some(heap) = self.listing.next(&self.plan, &self.never)? {
            if let Some(value) = self.converter.build(heap) {
                self.has_yielded = true;
                return Ok(Some(value));
            }
        }
        match self.has_yielded {
            true => Ok(None),
            false => Err(self.plan.no_inputs(false, &self.never).into()),
        }
    }
}
