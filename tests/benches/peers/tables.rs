//! The tables that this benchmark prints.

use std::time::Duration;

use alloy_lite::words::grouped;
use smallscope_tests::column::Column;
use smallscope_tests::measure::{figure, megabytes, print_header, print_row, time};

use crate::{Cell, Row};

pub fn print(rows: &[Row]) {
    let names = Column::ALL.map(Column::name);
    print_header(&[&["Time", "Instances"], &names[..]].concat());
    for row in rows {
        let count = row.count.map(grouped).unwrap_or_default();
        print_row(&[&[row.title(), count], &row.cells.map(time_of)[..]].concat());
    }

    print_header(&[&["Time over smallscope's"], &names[1..]].concat());
    for row in rows {
        let ratios = Column::ALL.map(|column| row.ratio(column));
        print_row(&[&[row.title()], &ratios[1..]].concat());
    }

    print_header(&[&["Peak memory"], &names[..]].concat());
    for row in rows {
        print_row(&[&[row.title()], &row.cells.map(memory_of)[..]].concat());
    }
}

fn time_of(cell: Cell) -> String {
    match cell {
        Cell::Skipped => String::new(),
        Cell::Over(cap) => format!("over {} s", cap.as_secs()),
        Cell::Done { time: taken, .. } => time(taken),
    }
}

fn memory_of(cell: Cell) -> String {
    match cell {
        Cell::Done { peak_bytes, .. } => megabytes(peak_bytes),
        _ => String::new(),
    }
}

impl Row {
    fn title(&self) -> String {
        self.workload.title_at(self.size)
    }

    fn time(&self, column: Column) -> Option<Duration> {
        match self.cells[column as usize] {
            Cell::Done { time, .. } => Some(time),
            _ => None,
        }
    }

    fn ratio(&self, column: Column) -> String {
        match (self.cells[column as usize], self.time(Column::Smallscope)) {
            (Cell::Done { time, .. }, Some(ours)) => figure(time.div_duration_f64(ours)),
            (Cell::Over(cap), Some(ours)) => format!("over {}", figure(cap.div_duration_f64(ours))),
            _ => String::new(),
        }
    }
}
