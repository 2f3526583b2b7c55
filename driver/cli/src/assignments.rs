//! Flags of the form `NAME=VALUE`.

use smallscope_plan::settings::MAX_VALUES;
use smallscope_runtime::Literal;

/// The values of a field. Unless each item is an integer or a range of them, all are strings.
pub fn literals(list: &str) -> Vec<Literal> {
    let range = |item: &str| {
        let (low, high) = item.split_once("..=").unwrap_or((item, item));
        Some(low.trim().parse::<i128>().ok()?..=high.trim().parse().ok()?)
    };
    match list.split(',').map(range).collect::<Option<Vec<_>>>() {
        // One too many is enough to have them refused.
        Some(ranges) => ranges
            .into_iter()
            .flatten()
            .take(MAX_VALUES + 1)
            .map(Literal::Int)
            .collect(),
        None => list
            .split(',')
            .map(|text| Literal::Text(text.to_owned()))
            .collect(),
    }
}

pub fn assignment<T: std::str::FromStr>(text: &str) -> Result<(String, T), &'static str> {
    let (name, value) = text
        .split_once('=')
        .ok_or("expected a name, `=` and a value")?;
    let value = value
        .parse()
        .map_err(|_| "expected a number after the `=`")?;
    Ok((name.trim().to_owned(), value))
}
