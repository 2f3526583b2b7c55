//! `smallscope gen`.

use std::cell::{Cell, RefCell};
use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

use smallscope::spec::{Command, JsonWriter};
use smallscope_translate::listing::{self, Sink, Tally};
use smallscope_translate::{Layer, Solution};

use crate::args::Listing;
use crate::count::Lister;
use crate::exit::{Failure, Outcome, allow_closed_pipe};
use crate::outputs::{self, Files, Kind};
use crate::page::{MAX_LOOSE_ITEMS, Page};
use crate::saved;

/// Some hundred batches may wait for a slow reader, and each wakes the reader once.
const BATCH_BYTES: usize = 56 << 10;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    listing: Listing,
    /// Also write the first instances as one HTML page
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
}

impl Args {
    pub fn files(&self) -> Files<'_> {
        self.listing
            .commands
            .files()
            .writes("--report", &self.report, Kind::Page)
    }
}

/// Standard output, with a copy of its first lines.
struct Tee {
    copy: Vec<u8>,
    /// In lines.
    room: usize,
}

pub fn execute(args: &Args) -> Outcome {
    // One more than the page holds lets it say that there are more.
    let room = args.report.as_ref().map_or(0, |_| MAX_LOOSE_ITEMS + 1);
    let tee = RefCell::new(Tee {
        copy: Vec::new(),
        room,
    });
    // Of the commands that were begun, how many were not listed to their end.
    let unfinished = Cell::new(None::<usize>);
    let list = |command: &Command, listing: &listing::Listing| {
        let count = write_lines(command, listing, &mut *tee.borrow_mut());
        let is_whole = matches!(&count, Ok(count) if count.is_complete);
        unfinished.set(Some(unfinished.get().unwrap_or(0) + usize::from(!is_whole)));
        count
    };
    let lister = Lister {
        kind: "gen",
        // A bar would be drawn among the instances.
        shows_progress: !io::stdout().is_terminal(),
        list: &list,
        // A whole run is only its instances, so that its lines can be counted.
        print: |summary, _| match (summary.complete, &summary.shard) {
            (true, None) => Ok(()),
            _ => summary.print(true),
        },
    };
    let outcome = allow_closed_pipe(lister.execute(&args.listing));
    if let Some((path, unfinished)) = args.report.as_ref().zip(unfinished.get()) {
        outputs::write(
            path,
            Kind::Page,
            &page(&tee.borrow().copy, unfinished > 0)?.html(),
        )?;
    }
    outcome
}

fn write_lines(
    command: &Command,
    listing: &listing::Listing,
    to: &mut dyn Write,
) -> Result<Tally, Failure> {
    let mut written = Ok(());
    let tally = listing.stream(command.problem()?, &JsonLines(command), |batch| {
        written = to.write_all(&batch).and_then(|()| to.flush());
        written
            .as_ref()
            .map_or(ControlFlow::Break(()), |()| ControlFlow::Continue(()))
    });
    written?;
    Ok(tally.map_err(|why| command.error(why))?)
}

struct JsonLines<'a>(&'a Command);

impl Sink for JsonLines<'_> {
    type Batch = Vec<u8>;

    fn adder(&self, layer: &Layer, size: usize) -> impl FnMut(&Solution, &mut Vec<u8>) -> bool {
        let (index, label) = (self.0.index(), serde_json::Value::from(self.0.label()));
        let opening = format!(
            r#"{{"index":{index},"command":{label},"complete":true,"size":{size},"instance":"#
        );
        let mut writer = JsonWriter::new(self.0, layer.universe());
        let (mut ids, mut tuples) = (Vec::new(), Vec::new());
        move |solution, batch| {
            ids.clear();
            solution.tuples().for_each(|id| ids.push(id));
            ids.sort_unstable();
            let held = ids.iter().map(|id| &layer.tuples()[id.index()]);
            tuples.clear();
            tuples.extend(held.map(|tuple| (tuple.relation, &tuple.atoms[..])));
            debug_assert!(tuples.is_sorted());
            batch.extend_from_slice(opening.as_bytes());
            writer.write(&tuples, &[], batch);
            batch.extend_from_slice(b"}\n");
            batch.len() >= BATCH_BYTES
        }
    }
}

fn page(lines: &[u8], is_cut_short: bool) -> Result<Page, Failure> {
    let mut page = Page::default();
    saved::each_value("the output", lines, |saved| Ok(page.add(saved)))?;
    page.is_of_unfinished_run = is_cut_short;
    Ok(page)
}

impl Write for Tee {
    /// It is given whole lines.
    fn write(&mut self, lines: &[u8]) -> io::Result<usize> {
        for line in lines.split_inclusive(|&byte| byte == b'\n').take(self.room) {
            self.copy.extend_from_slice(line);
            self.room -= 1;
        }
        io::stdout().write_all(lines).map(|()| lines.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}
