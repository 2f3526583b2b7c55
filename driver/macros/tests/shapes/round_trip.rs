//! j2a after a2j is the identity, and a2j after j2a is too.

#![forbid(unsafe_code)]

use crate::memory::live_blocks;
use crate::{Trial, random, read};
use smallscope_macros::Relational;
use smallscope_runtime::{Converter, Heap, Model, Outcome, Relational, Schema, Via, Wire};
use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::marker::PhantomData;
use std::num::{NonZero, Wrapping};
use std::ops::{Bound, Range, RangeInclusive};
use std::ptr::NonNull;
use std::rc::{Rc, Weak};
use std::sync::{self, Arc, Mutex, RwLock};
use std::time::Duration;

fn through_a_pipe<T: Wire>(value: &T) -> T {
    let mut bytes = Vec::new();
    value.encode(&mut bytes);
    assert!(T::decode(&mut &bytes[..bytes.len() - 1]).is_none());
    let mut rest = &bytes[..];
    let decoded = T::decode(&mut rest).unwrap();
    assert!(rest.is_empty());
    decoded
}

/// Also checks that nothing is left allocated.
fn survives<T: Relational>() {
    let blocks = live_blocks();
    let mut trial = Trial::new(1, |_: &mut T| ());
    let schema: Schema = through_a_pipe(trial.function.schema());
    assert_eq!(&schema, trial.function.schema());
    for seed in 0..200 {
        trial.before = through_a_pipe::<Heap>(&random::heap(&schema, seed));
        assert_eq!(trial.run(&[]), Outcome::Returned, "{:?}", trial.before);
        assert_eq!(trial.after, random::heap(&schema, seed));
        let mut origins = trial.origins().into_iter().zip(1..);
        assert!(origins.all(|(origin, number)| origin.is_none_or(|origin| origin == number)));
        assert_eq!(trial.runner.build_only(&trial.before), Outcome::Returned);
    }
    drop((trial, schema));
    assert_eq!(live_blocks(), blocks);
}

#[derive(Relational, Debug, PartialEq, Clone, Copy, PartialOrd, Ord, Eq)]
enum Color {
    Red = 7,
    Black = 3,
}

#[derive(Relational, Debug, PartialEq)]
enum Expr {
    Zero,
    Number(i8),
    Paint { color: Color, inner: Box<Expr> },
    Sum(Vec<Expr>),
    Add(Box<Self>, Box<Self>),
}

#[derive(Relational, Debug, PartialEq)]
struct Tree<K, V = (), const N: usize = 2> {
    key: K,
    value: V,
    children: [Option<Box<Tree<K, V, N>>>; N],
}

#[test]
fn scalars() {
    survives::<(i8, i16, i32, i64, i128, isize)>();
    survives::<(u8, u16, u32, u64, u128, usize, NonZero<u8>)>();
    survives::<(bool, char, String, Box<str>, Rc<str>, Color, Ordering)>();
    survives::<(f32, f64, NonZero<i8>, NonZero<isize>, NonZero<u128>)>();
    survives::<u8>();
}

#[test]
fn nested_options_and_collections() {
    survives::<Option<Option<Option<u8>>>>();
    survives::<Vec<Vec<Option<String>>>>();
    survives::<(
        VecDeque<(u8, bool)>,
        LinkedList<char>,
        Box<[Box<u8>]>,
        [[u8; 2]; 3],
        [u8; 0],
    )>();
    survives::<(BTreeSet<Color>, HashSet<String>, HashSet<i64>)>();
    survives::<(BTreeMap<u8, Vec<u8>>, HashMap<String, Box<Expr>>)>();
    survives::<(Result<(), String>, Option<()>, Vec<PhantomData<str>>)>();
}

#[test]
fn types_of_the_standard_library() {
    survives::<(Range<usize>, RangeInclusive<char>, Bound<Vec<u8>>, Duration)>();
    survives::<(
        Cow<str>,
        Cow<[i8]>,
        Cow<(u8, bool)>,
        Rc<[u8]>,
        Arc<[Box<Expr>]>,
    )>();
    survives::<(Reverse<u8>, Wrapping<i16>, Vec<Reverse<(u8, u8)>>)>();
}

#[test]
fn structs_and_enums() {
    #[derive(Relational)]
    struct Unit;
    #[derive(Relational)]
    struct Pair(u8, Box<Unit>, Rc<Unit>);
    survives::<Pair>();
    survives::<Expr>();
    survives::<Tree<u8>>();
    survives::<Tree<String, Tree<bool, Color, 1>>>();
}

#[test]
fn generic_bounds_are_inferred() {
    struct Opaque;
    #[derive(Relational)]
    struct Table<'t, K, I: Iterator, S, Tag> {
        map: HashMap<K, I::Item, S>,
        set: BTreeSet<K>,
        tag: PhantomData<&'t Tag>,
    }
    #[derive(Relational)]
    #[relational(bound = "T: Relational + Ord")]
    struct Outer<T>(Inner<T>);
    #[derive(Relational)]
    struct Inner<T>(BTreeSet<T>);
    survives::<Table<u8, std::ops::Range<u8>, std::hash::RandomState, Opaque>>();
    survives::<Outer<u8>>();
}

#[test]
fn shared_and_cyclic_pointers() {
    #[derive(Relational)]
    struct Graph {
        label: String,
        parent: Weak<RefCell<Graph>>,
        sibling: Option<Weak<RefCell<Graph>>>,
        edges: Vec<Rc<RefCell<Graph>>>,
    }
    #[derive(Relational)]
    struct Dag(Option<Rc<Dag>>, Option<Rc<Dag>>);
    #[derive(Relational)]
    enum Cons {
        Nil,
        Cons(u8, RefCell<Rc<Cons>>),
    }
    #[derive(Relational)]
    struct Locked(
        Option<Arc<Mutex<Locked>>>,
        sync::Weak<Mutex<Locked>>,
        RwLock<u8>,
    );
    survives::<Rc<RefCell<Graph>>>();
    survives::<Dag>();
    survives::<Cons>();
    survives::<Arc<Mutex<Locked>>>();
    survives::<Vec<Rc<Cell<u8>>>>();
}

#[test]
fn cycles_of_a_type_with_drop() {
    #[derive(Relational)]
    struct Ring(Option<Rc<RefCell<Ring>>>, Weak<RefCell<Ring>>);
    impl Drop for Ring {
        fn drop(&mut self) {
            self.0.take();
        }
    }
    survives::<Rc<RefCell<Ring>>>();
}

#[test]
fn raw_pointers() {
    #[derive(Relational)]
    struct Raw {
        label: String,
        next: *mut Raw,
        previous: Option<NonNull<Raw>>,
        count: *const u32,
    }
    #[derive(Relational)]
    struct Owned {
        child: Option<Box<Owned>>,
        parent: *const Owned,
    }
    survives::<Raw>();
    survives::<Vec<NonNull<Raw>>>();
    survives::<Owned>();
}

#[derive(Relational)]
struct Items(BTreeSet<u8>);

impl Model for Items {
    type Real = BinaryHeap<u8>;

    fn into_real(self) -> BinaryHeap<u8> {
        self.0.into_iter().collect()
    }

    fn from_real(real: &BinaryHeap<u8>) -> Self {
        Items(real.iter().copied().collect())
    }
}

#[test]
fn models_skipped_fields_and_newtypes() {
    #[derive(Relational)]
    #[relational(transparent)]
    struct Meters(#[relational(skip = 1.5)] f32, u32);
    #[derive(Relational)]
    struct Queue {
        #[relational(via = Items)]
        waiting: BinaryHeap<u8>,
        #[relational(skip)]
        cache: Vec<f64>,
        lengths: Vec<Meters>,
    }
    survives::<Via<Items>>();
    survives::<Queue>();
    let queue = Queue {
        waiting: [3, 9].into(),
        cache: vec![1.0],
        lengths: vec![Meters(0.0, 4)],
    };
    let built: Queue = Converter::new("queue")
        .unwrap()
        .build(&read(&queue).unwrap())
        .unwrap();
    assert_eq!((built.waiting.peek(), built.cache.len()), (Some(&9), 0));
    assert_eq!((built.lengths[0].0, built.lengths[0].1), (1.5, 4));
}

#[test]
fn a_value_is_rebuilt_from_its_heap() {
    let paint = Expr::Paint {
        color: Color::Black,
        inner: Box::new(Expr::Zero),
    };
    let sum = Expr::Add(
        Box::new(Expr::Number(-128)),
        Box::new(Expr::Sum(vec![paint])),
    );
    let value = (
        sum,
        Ordering::Less,
        Err::<u8, _>('é'),
        BTreeSet::from([(2, true), (1, false)]),
    );
    let rebuilt = Converter::new("value")
        .unwrap()
        .build(&read(&value).unwrap());
    assert_eq!(rebuilt, Some(value));
}
