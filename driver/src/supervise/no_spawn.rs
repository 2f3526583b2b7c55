//! Stands in for `spawn` where no call is forwarded to another process.

pub(crate) enum Link {}

impl Link {
    pub fn of_this_thread() -> Option<Self> {
        None
    }

    pub fn ask(&self, _request: &[u8]) -> Vec<u8> {
        match *self {}
    }

    pub fn note_failure(&self) {}
}
