//! Forwarding the steps of an object's run.

use smallscope_runtime::probe::run::Injection;
use smallscope_runtime::{Fault, Heap, Wire};

use super::{CORRUPTED, encoded};
use crate::subject::object::Closed;
use crate::subject::{Called, Incident, Object, ObjectUnderTest, prepare_audit};
use crate::supervise::spawn::Link;
use crate::supervise::{Exchange, wire_struct};

// A request is the `Element` type, one of these, and the method's arguments. A reply is an
// incident, or else the method's result.
const START: u32 = 0;
const CALL: u32 = 1;
const HASH_STATE: u32 = 2;
const REMEMBER_STATE: u32 = 3;
const IS_IN_REMEMBERED_STATE: u32 = 4;
const END: u32 = 5;
const CLOSE: u32 = 6;

wire_struct! { Closed { fault, probed, earlier_callbacks } }

impl Wire for Called {
    fn encode(&self, bytes: &mut Vec<u8>) {
        bytes.push(match self {
            Self::NoValue => 0,
            Self::Refused => 1,
            Self::Accepted => 2,
            Self::Provoking => 3,
        });
    }

    fn decode(bytes: &mut &[u8]) -> Option<Self> {
        let all = [
            Self::NoValue,
            Self::Refused,
            Self::Accepted,
            Self::Provoking,
        ];
        all.into_iter().nth(usize::from(*bytes.split_off_first()?))
    }
}

pub(in crate::subject) struct ForwardedObject {
    pub link: Link,
    pub element: usize,
}

impl ForwardedObject {
    fn ask(&self, method: u32, arguments: &[Vec<u8>]) -> Result<Vec<u8>, Incident> {
        let request = [encoded(&self.element), encoded(&method), arguments.concat()];
        let reply = self.link.ask(&request.concat());
        let mut result = reply.as_slice();
        let incident = Option::<Incident>::decode(&mut result).expect(CORRUPTED);
        incident.map_or_else(|| Ok(result.to_vec()), Err)
    }
}

fn decoded<T: Wire>(bytes: Vec<u8>) -> T {
    T::decode(&mut bytes.as_slice()).expect(CORRUPTED)
}

impl Object for ForwardedObject {
    fn start(&mut self, injection: Option<Injection>) -> Result<bool, Incident> {
        self.ask(START, &[encoded(&injection)]).map(decoded)
    }

    fn call(&mut self, call: &Heap, result: Option<&mut Heap>) -> Result<Called, Incident> {
        let reply = self.ask(CALL, &[encoded(call), encoded(&result.is_some())])?;
        let rest = &mut reply.as_slice();
        let called = Called::decode(rest).expect(CORRUPTED);
        if let Some(result) = result {
            result.decode_from(rest).expect(CORRUPTED);
        }
        Ok(called)
    }

    fn hash_state(&mut self) -> Result<u64, Incident> {
        self.ask(HASH_STATE, &[]).map(decoded)
    }

    fn remember_state(&mut self) -> Result<(), Incident> {
        self.ask(REMEMBER_STATE, &[]).map(drop)
    }

    fn is_in_remembered_state(&mut self) -> Result<bool, Incident> {
        self.ask(IS_IN_REMEMBERED_STATE, &[]).map(decoded)
    }

    fn end(&mut self) -> Result<(), Incident> {
        self.ask(END, &[]).map(drop)
    }

    fn close(&mut self, fault: Option<Fault>, reports_leaks: bool) -> Closed {
        let reply = self.ask(CLOSE, &[encoded(&fault), encoded(&reports_leaks)]);
        let closed: Closed = decoded(reply.ok().expect(CORRUPTED));
        if closed
            .fault
            .as_ref()
            .is_some_and(|fault| !fault.is_assumption())
        {
            self.link.note_failure();
        }
        closed
    }
}

/// Returns only if it cannot go on.
pub(crate) fn serve_object(subject: &ObjectUnderTest, exchange: Exchange) -> Option<()> {
    // The parent has seen to it that leaks can be found, if they are to be.
    prepare_audit(true).ok()?;
    let mut objects = subject.objects().ok()?;
    let (mut call, mut result, mut reply) = (Heap::default(), Heap::default(), Vec::new());
    loop {
        let bytes = exchange(&reply);
        let rest = &mut bytes.as_slice();
        let object = objects.get_mut(usize::decode(rest)?)?;
        let outcome = match u32::decode(rest)? {
            START => object.start(Wire::decode(rest)?).map(|own| encoded(&own)),
            CALL => {
                call.decode_from(rest)?;
                let called = object.call(&call, bool::decode(rest)?.then_some(&mut result));
                called.map(|called| [encoded(&called), encoded(&result)].concat())
            }
            HASH_STATE => object.hash_state().map(|own| encoded(&own)),
            REMEMBER_STATE => object.remember_state().map(|()| Vec::new()),
            IS_IN_REMEMBERED_STATE => object.is_in_remembered_state().map(|own| encoded(&own)),
            END => object.end().map(|()| Vec::new()),
            CLOSE => Ok(encoded(
                &object.close(Wire::decode(rest)?, Wire::decode(rest)?),
            )),
            _ => return None,
        };
        reply = encoded(&outcome.as_ref().err().cloned());
        reply.extend(outcome.unwrap_or_default());
    }
}
