//! Forwarding the runs of a function. The state before follows each request, and the state after
//! each reply.

use smallscope_runtime::probe::run::Probed;
use smallscope_runtime::{Heap, Wire};

use super::{CORRUPTED, encoded};
use crate::subject::function::Calling;
use crate::subject::{Caller, Execution, FunctionUnderTest, Incident, Variation};
use crate::supervise::spawn::Link;
use crate::supervise::{Exchange, wire_struct};

/// What may differ between the workers that one child serves in turn.
#[derive(Clone, Copy, PartialEq)]
struct Setup {
    allows_leaks: bool,
    drops_values: bool,
    wants_state: bool,
}

struct Request {
    setup: Setup,
    memory_limit: Option<usize>,
    variation: Option<Variation>,
}

struct Reply {
    has_returned: bool,
    is_ruled_out: bool,
    incident: Option<Box<Incident>>,
    probed: Option<Probed>,
}

wire_struct! {
    Setup { allows_leaks, drops_values, wants_state }
    Request { setup, memory_limit, variation }
    Reply { has_returned, is_ruled_out, incident, probed }
}

pub(in crate::subject) struct ForwardedFunction {
    link: Link,
    request: Request,
    /// By `Element` type.
    probed: Vec<Option<Probed>>,
}

impl ForwardedFunction {
    pub fn new(link: Link, subject: FunctionUnderTest) -> Self {
        let setup = Setup {
            allows_leaks: subject.allows_leaks,
            drops_values: subject.drops_values,
            wants_state: subject.wants_state,
        };
        Self {
            link,
            request: Request {
                setup,
                memory_limit: None,
                variation: None,
            },
            probed: vec![None; subject.elements.len() + 1],
        }
    }

    fn run(&mut self, variation: Option<Variation>, before: &Heap, after: &mut Heap) -> Execution {
        self.request.variation = variation;
        let mut request = encoded(&self.request);
        before.encode(&mut request);
        let bytes = self.link.ask(&request);
        let rest = &mut bytes.as_slice();
        let reply = Reply::decode(rest).expect(CORRUPTED);
        after.decode_from(rest).expect(CORRUPTED);
        self.probed[variation.unwrap_or_default().element] = reply.probed;
        match reply.incident {
            Some(incident) => {
                self.link.note_failure();
                Execution::Failed(incident)
            }
            None if reply.has_returned => Execution::Returned,
            None if reply.is_ruled_out => Execution::RuledOut,
            None => Execution::NotAnInput,
        }
    }
}

impl Calling for ForwardedFunction {
    fn limit_memory(&mut self, bytes: usize) {
        self.request.memory_limit = Some(bytes);
    }

    fn execute(&mut self, before: &Heap, after: &mut Heap) -> Execution {
        self.run(None, before, after)
    }

    fn probed(&self, element: usize) -> Option<&Probed> {
        self.probed[element].as_ref()
    }

    fn vary(&mut self, variation: Variation, before: &Heap, after: &mut Heap) -> Execution {
        self.run(Some(variation), before, after)
    }
}

/// Returns only if it cannot go on.
pub(crate) fn serve_function(mut subject: FunctionUnderTest, exchange: Exchange) -> Option<()> {
    let (mut before, mut after, mut reply) = (Heap::default(), Heap::default(), Vec::new());
    let mut current: Option<(Setup, Caller)> = None;
    loop {
        let bytes = exchange(&reply);
        let rest = &mut bytes.as_slice();
        let Request {
            setup,
            memory_limit,
            variation,
        } = Request::decode(rest)?;
        before.decode_from(rest)?;
        if current.as_ref().is_none_or(|own| own.0 != setup) {
            drop(current.take());
            (subject.allows_leaks, subject.drops_values) = (setup.allows_leaks, setup.drops_values);
            subject.wants_state = setup.wants_state;
            current = Some((setup, subject.caller().ok()?));
        }
        let (_, caller) = current.as_mut()?;
        memory_limit.inspect(|&bytes| caller.limit_memory(bytes));
        let execution = match variation {
            None => caller.execute(&before, &mut after),
            Some(variation) => caller.vary(variation, &before, &mut after),
        };
        reply = encoded(&Reply {
            has_returned: matches!(execution, Execution::Returned),
            is_ruled_out: matches!(execution, Execution::RuledOut),
            probed: caller
                .probed(variation.unwrap_or_default().element)
                .copied(),
            incident: match execution {
                Execution::Failed(incident) => Some(incident),
                _ => None,
            },
        });
        after.encode(&mut reply);
    }
}
