//! Leaks of any block, what only looks like one, and uses after free.

use std::cell::RefCell;
use std::collections::{HashSet, VecDeque};
use std::hint::black_box;
use std::mem::forget;
use std::sync::{OnceLock, mpsc};
use std::time::Duration;
use std::{ptr, thread};

use smallscope::probe::{ExactIter, Item};
use smallscope::{Check, Relational};

use crate::support::{Node, Testing, assert_says};

fn on_bytes(function: fn(Vec<u8>)) -> Check {
    Check::new("test", &["bytes"], function)
}

#[test]
fn any_block_that_nothing_frees_is_a_leak() {
    assert_says(on_bytes(forget).report(2), &["leaked 1 byte in 1 block"]);
    let of_the_call = |bytes: Vec<u8>| {
        if bytes == [1, 0] {
            forget(black_box([String::from("ab"), String::from("c")]));
        }
    };
    for in_process in [false, true] {
        let report = on_bytes(of_the_call).in_process(in_process).report(2);
        assert_says(report, &["leaked 3 bytes in 2 blocks", "(size 2)"]);
    }
    assert_eq!(on_bytes(forget).allow_leaks(true).passes(2), 7);
}

#[test]
fn a_leak_names_the_nodes_among_its_blocks() {
    let check = Check::new("test", &["node"], |node: Box<Node>| {
        forget((node, black_box(vec![0u32; 2])));
    });
    assert_says(check.report(1), &["leaked 8 bytes in 1 block, and 1 node"]);
}

#[test]
fn caches_are_no_leaks() {
    thread_local! {
        static SEEN: RefCell<HashSet<Vec<u8>>> = RefCell::default();
        static LATEST: RefCell<VecDeque<[Box<u8>; 10]>> = RefCell::default();
    }
    static TABLE: OnceLock<Vec<String>> = OnceLock::new();
    let caches: [fn(Vec<u8>); 3] = [
        |_| _ = TABLE.get_or_init(|| vec!["a".to_owned(); 9]),
        |bytes| _ = SEEN.with_borrow_mut(|seen| seen.insert(bytes)),
        |_| {
            LATEST.with_borrow_mut(|latest| {
                latest.push_front([0; 10].map(Box::new));
                latest.truncate(120);
            })
        },
    ];
    for cache in caches {
        assert_eq!(on_bytes(cache).passes(3), 40);
    }
}

#[test]
fn freeing_an_older_block_hides_no_leak() {
    thread_local!(static KEPT: RefCell<Option<Box<u8>>> = RefCell::default());
    let swaps = |bytes: Vec<u8>| match bytes[..] {
        [1, 1] => forget((black_box(Box::new(0u8)), KEPT.take().map(drop))),
        _ => KEPT.set(Some(Box::new(0))),
    };
    assert_says(on_bytes(swaps).threads(1).report(2), &["leaked 1 byte"]);
}

fn drop_later(bytes: Vec<u8>) {
    thread::spawn(move || {
        thread::sleep(Duration::from_millis(10));
        drop(bytes);
    });
}

#[test]
fn a_block_that_another_thread_frees_is_no_leak() {
    thread_local!(static BIN: mpsc::Sender<Vec<u8>> = {
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || receiver.iter().for_each(|_| thread::sleep(Duration::from_millis(1))));
        sender
    });
    let handovers: [fn(Vec<u8>); 3] = [
        |bytes| thread::spawn(move || drop(bytes)).join().unwrap(),
        drop_later,
        |bytes| BIN.with(|bin| bin.send(bytes).unwrap()),
    ];
    for handover in handovers {
        for in_process in [false, true] {
            assert_eq!(on_bytes(handover).in_process(in_process).passes(2), 7);
        }
    }
}

#[test]
fn other_threads_hide_no_leak() {
    let beside = |bytes: Vec<u8>| match bytes[..] {
        [1, 0] => (forget(black_box(Box::new(0u16))), drop_later(bytes)).0,
        _ => drop_later(bytes),
    };
    let report = on_bytes(beside).threads(1).report(2);
    assert_says(report, &["leaked 2 bytes in 1 block", "[1, 0]"]);
}

#[test]
#[cfg(unix)]
fn what_the_calls_own_thread_allocates_can_leak() {
    let within = |_| {
        let leak = || forget(black_box(Box::new(0u32)));
        thread::spawn(leak).join().unwrap()
    };
    assert_says(on_bytes(within).report(1), &["leaked 4 bytes in 1 block"]);
}

/// Where the value was.
fn freed<T>(value: T) -> *mut T {
    let address = black_box(Box::into_raw(Box::new(value)));
    // SAFETY: it is a box's.
    drop(unsafe { Box::from_raw(address) });
    black_box(address)
}

#[test]
fn a_freed_block_loses_its_value_and_a_write_to_it_shows() {
    // SAFETY: none; the allocator holds the block back.
    let reads = |_| assert_eq!(unsafe { freed(7u8).read_volatile() }, 7);
    assert_says(on_bytes(reads).report(1), &["panicked"]);
    // SAFETY: the same.
    let writes = |_| unsafe { freed([7u8; 999]).cast::<u8>().add(998).write_volatile(7) };
    assert_says(
        on_bytes(writes).report(1),
        &["wrote to memory after freeing it"],
    );
    let outgrown = |mut bytes: Vec<u8>| {
        let first = black_box(bytes.as_mut_ptr());
        if bytes.len() == 1 {
            bytes.reserve(99);
            // SAFETY: the same.
            unsafe { first.write_volatile(0) };
        }
    };
    assert_says(on_bytes(outgrown).report(1), &["after freeing it"]);
}

#[test]
#[cfg(target_os = "linux")]
fn following_a_link_of_a_freed_node_is_named() {
    let follows = |_| {
        // SAFETY: none; the process is meant to die.
        let _ = unsafe { ptr::read_volatile(freed(ptr::from_ref(&7u64)).read_volatile()) };
    };
    assert_says(on_bytes(follows).report(1), &["read from freed memory"]);
}

#[test]
fn an_injected_panic_excuses_a_leak_but_no_memory_fault() {
    let leaks = |item: Item| {
        let block = Box::into_raw(black_box(Box::new(0u8)));
        drop(item);
        // SAFETY: it is a box's.
        drop(unsafe { Box::from_raw(block) });
    };
    Check::new("test", &["item"], leaks).passes(1);
    let frees_twice = |item: Item| {
        let block = black_box(Box::new(0u8));
        // SAFETY: none if the item panics; the allocator holds the block back.
        let copy = unsafe { ptr::read(&block) };
        drop(item);
        forget(copy);
    };
    let report = Check::new("test", &["item"], frees_twice).report(1);
    assert_says(report, &["freed the same memory twice"]);
}

#[test]
fn trusting_a_false_size_hint_overflows_a_block() {
    let trusts = |bytes: ExactIter<u8>| {
        let mut room = black_box(Vec::<u8>::with_capacity(bytes.len() + 1));
        for (index, byte) in bytes.enumerate() {
            // SAFETY: none if the length is false; the allocator leaves room after the block.
            unsafe { room.as_mut_ptr().add(index + 1).write_volatile(byte) };
        }
    };
    let report = Check::new("test", &["bytes"], trusts).report(2);
    assert_says(report, &["wrote past the end of a block of 1 byte"]);
}

#[test]
fn a_fault_shows_the_state_after_even_if_no_condition_reads_it() {
    let check = Check::new("test", &["bytes"], |bytes: &mut Vec<u8>| {
        forget(std::mem::replace(bytes, vec![77]));
    });
    assert_says(check.report(1), &["leaked 1 byte", "77"]);
    let check = Check::new("test", &["cell"], |cell: &RefCell<u8>| {
        forget(cell.borrow_mut())
    });
    assert_says(check.report(1), &["still in use"]);
}

#[derive(Relational)]
enum Call {
    Push,
    Pop,
}

/// A stack of boxes, which gives each that it pops to `dispose`.
fn stack(dispose: fn(Box<u16>)) -> Check {
    let step = move |stack: &mut Vec<Box<u16>>, call| match call {
        Call::Push => stack.push(Box::new(0)),
        Call::Pop => stack.pop().map_or((), dispose),
    };
    Check::sequences("test", Vec::new, step).depth(3)
}

#[test]
fn a_sequence_is_audited_like_a_call() {
    static TABLE: OnceLock<Box<u16>> = OnceLock::new();
    let leaks = stack(|popped| forget(black_box(popped)));
    assert_says(leaks.report(1), &["leaked 2 bytes in 1 block", "(size 2)"]);
    stack(forget).allow_leaks(true).passes(1);
    stack(|popped| _ = TABLE.set(popped)).passes(1);
    stack(|popped| _ = thread::spawn(move || drop(popped))).passes(1);
    // SAFETY: none; the allocator holds the block back.
    let twice = stack(|popped| drop(unsafe { ptr::read(black_box(&popped)) }));
    assert_says(twice.report(1), &["freed the same memory twice"]);
    // SAFETY: the same.
    let writes = stack(|_| unsafe { freed(0u8).write_volatile(1) });
    assert_says(writes.report(1), &["after freeing it"]);
}
