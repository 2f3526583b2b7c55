//! smallscope on one thread, against hand-written loops and against Korat.

use std::time::Duration;

use alloy_lite::words::grouped;
use smallscope_tests::column::Column;
use smallscope_tests::measure::{Usage, figure, megabytes, print_header, print_row, time};
use smallscope_tests::workloads::{WORKLOADS, Workload};

use crate::{Cost, in_turns};

const CHECKS: [&str; 2] = ["merge_sort", "rbtree_remove"];
/// Korat is far behind where it takes this long. The `peers` benchmark lets it finish.
const KORAT_CAP: Duration = Duration::from_secs(4);

fn run(column: Column, workload: &Workload) -> (Usage, u64) {
    (column.run(workload, workload.size, Duration::MAX)).expect("it has no cap")
}

pub fn print_loops(runs: u8) {
    print_header(&[
        "Check",
        "Inputs",
        "smallscope",
        "Loops",
        "Ours over theirs",
        "Peak",
    ]);
    for workload in CHECKS.map(Workload::named) {
        let mut inputs = 0;
        let [ours, loops] = in_turns(runs, || {
            let [ours, loops] =
                [Column::Smallscope, Column::Generator].map(|own| run(own, workload));
            assert_eq!(ours.1, loops.1, "{} has other inputs", workload.name);
            inputs = ours.1;
            [ours.0, loops.0]
        });
        print_row(&[
            workload.title_at(workload.size),
            grouped(inputs),
            time(ours.time),
            time(loops.time),
            figure(ours.over(loops)),
            megabytes(ours.peak_bytes),
        ]);
    }
}

pub fn print_korat(runs: u8) {
    let workloads = Vec::from_iter(WORKLOADS.iter().filter(|own| Column::Korat.has(own)));
    if workloads.is_empty() {
        return println!("\nKORAT is not set.");
    }
    print_header(&[
        "A `for` loop over `Inputs`",
        "Instances",
        "smallscope",
        "Korat",
        "Theirs over ours",
        "Peak",
    ]);
    let mut worst = f64::INFINITY;
    for workload in workloads {
        let (mut ours, mut korat, mut instances) = (Vec::new(), Vec::new(), 0);
        for round in 0..usize::from(runs) {
            let usage;
            (usage, instances) = run(Column::Smallscope, workload);
            ours.push(usage);
            if korat.len() == round
                && let Some((usage, count)) = Column::Korat.run(workload, workload.size, KORAT_CAP)
            {
                assert_eq!(count, instances, "{} has other instances", workload.name);
                korat.push(usage);
            }
        }
        let ours = Cost::of(&ours);
        let (bound, korat) = match korat.is_empty() {
            true => ("over ", KORAT_CAP),
            false => ("", Cost::of(&korat).time),
        };
        let ratio = korat.div_duration_f64(ours.time);
        worst = worst.min(ratio);
        print_row(&[
            workload.title_at(workload.size),
            grouped(instances),
            time(ours.time),
            format!("{bound}{}", time(korat)),
            format!("{bound}{}", figure(ratio)),
            megabytes(ours.peak_bytes),
        ]);
    }
    println!("\nKorat's time over ours, at worst: {}", figure(worst));
}
