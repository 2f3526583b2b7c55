//! The result of listing a command's instances, as `count`, `gen` and `merge` print it.

use std::fmt;

use serde::{Deserialize, Serialize};
use smallscope::spec::Command;
use smallscope_translate::listing::Tally;

use crate::exit::Exit;
use crate::shard::{self, Header, Shard};
use crate::terminal::{self, counted};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    pub index: usize,
    pub command: String,
    pub count: u64,
    pub complete: bool,
    /// The sizes that were finished.
    pub sizes: Vec<Size>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expects_instance: Option<bool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Share>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Size {
    pub size: usize,
    pub count: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Share {
    #[serde(flatten)]
    pub header: Header,
    pub sizes: Vec<Cubes>,
}

/// The cubes of one size that a shard took.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cubes {
    pub size: usize,
    /// The number in all shards together.
    pub cubes: usize,
    pub counts: Vec<u64>,
}

impl Summary {
    pub fn new(command: &Command, count: &Tally, shard: Option<Share>) -> Self {
        let sizes = count.by_size().map(|(size, count)| Size { size, count });
        Self {
            index: command.index(),
            command: command.label().to_owned(),
            count: count.total(),
            complete: count.is_complete,
            sizes: sizes.collect(),
            expects_instance: command.expects_instance(),
            shard,
        }
    }

    /// Only the merge can judge the instances of shards.
    pub fn exit(&self) -> Exit {
        let exists = (self.count > 0 || self.complete).then_some(self.count > 0);
        let expected = self.expects_instance.filter(|_| self.shard.is_none());
        let verdict = Exit::of_verdict(exists, expected);
        if self.complete {
            verdict
        } else {
            verdict.max(Exit::Incomplete)
        }
    }

    /// Says on standard error why the exit code is not 0.
    pub fn explain_exit(&self) {
        let command = &self.command;
        if self.exit() == Exit::Failed {
            let wanted = if self.count > 0 { "no" } else { "an" };
            terminal::note(format!("{command} was expected to have {wanted} instance"));
        }
        if !self.complete {
            let finished = match self.sizes[..] {
                [] => "no size was".to_owned(),
                [only] => format!("size {} was", only.size),
                [first, .., last] => format!("sizes {} to {} were", first.size, last.size),
            };
            terminal::note(format!("{command} is incomplete: {finished} finished"));
        }
    }

    pub fn print(&self, as_json: bool) -> std::io::Result<()> {
        if as_json {
            terminal::print(serde_json::to_string(self)?)
        } else {
            terminal::print(self)
        }
    }
}

impl Share {
    pub fn new(kind: &str, jobs: usize, command: &Command, count: &Tally, shard: Shard) -> Self {
        let sizes = count.sizes.iter().map(|size| Cubes {
            size: size.size,
            cubes: size.cubes,
            counts: size.counts.clone(),
        });
        Self {
            header: Header {
                format: shard::FORMAT,
                kind: kind.to_owned(),
                job: format!("command {} ({})", command.index(), command.label()),
                jobs,
                shard,
                fingerprint: fingerprint(command),
            },
            sizes: sizes.collect(),
        }
    }
}

/// Equal just for the same command of the same text, under the same version of smallscope.
fn fingerprint(command: &Command) -> String {
    const FNV_OFFSET: u128 = 0x6c62_272e_07bb_0142_62b8_2175_6295_c58d;
    const FNV_PRIME: u128 = 0x0100_0000_0000_0000_0000_013b;
    let header = format!("{} {}", env!("CARGO_PKG_VERSION"), command.index());
    let texts = command
        .model()
        .sources
        .files()
        .iter()
        .map(|file| &file.text);
    let bytes = std::iter::once(&header)
        .chain(texts)
        .flat_map(|text| text.bytes().chain([0xff]));
    let hash = bytes.fold(FNV_OFFSET, |hash, byte| {
        (hash ^ u128::from(byte)).wrapping_mul(FNV_PRIME)
    });
    format!("{hash:032x}")
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bound = if self.complete { "" } else { "at least " };
        let instances = counted(self.count, "instance");
        write!(f, "{}: {bound}{instances}", self.command)?;
        if let Some(share) = &self.shard {
            write!(f, " in shard {}", share.header.shard)?;
        }
        if self.sizes.len() > 1 {
            for Size { size, count } in &self.sizes {
                write!(f, "\n  size {size}: {}", indicatif::HumanCount(*count))?;
            }
        }
        Ok(())
    }
}
