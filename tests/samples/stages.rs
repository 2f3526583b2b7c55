pub fn middle(low: u8, high: u8) -> u8 {
    smallscope::assume!(low <= high);
    (low + high) / 2
}

pub fn chatty(items: Vec<bool>) {
    print!("given {}", items.len());
    if items.len() == 12 {
        std::process::abort();
    }
}
