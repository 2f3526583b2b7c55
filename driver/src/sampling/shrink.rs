//! Making a failing input smaller, for as long as it still fails.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use rustc_hash::FxHashSet;
use smallscope_plan::EdgeValues;
use smallscope_plan::patterns::normalize;
use smallscope_runtime::{Form, Heap, Literal, ObjectId, Schema, Target, Value};

use super::cost::weight;
use crate::heaps::{Site, bytes_of, reachable, sites};
use crate::stop::Stop;

/// An attempt costs its input's objects and items, and this much besides. Counting work and not
/// time gives the same result on every machine.
const WORK_OF_AN_ATTEMPT: usize = 200;
const WORK: usize = 1_000_000;
/// How many of the objects below a link are tried in its place.
const DESCENDANTS: usize = 6;
/// How many integer fields are tried as the one that counts what was removed.
const COUNTERS: usize = 3;

/// Whether a candidate is an input and still fails. `None` ends the shrinking.
pub(crate) type Test<'a> = &'a mut dyn FnMut(&Heap) -> Result<Option<bool>, Stop>;

pub(crate) struct Shrinker<'a> {
    schema: &'a Schema,
    values: &'a EdgeValues,
    test: Test<'a>,
    best: Heap,
    tried: FxHashSet<u64>,
    work: usize,
    successes: usize,
}

impl<'a> Shrinker<'a> {
    /// The last candidate that `test` accepts is the smallest. Returns whether no step was left
    /// to try on it.
    pub fn run(
        schema: &'a Schema,
        values: &'a EdgeValues,
        input: &Heap,
        test: Test<'a>,
    ) -> Result<bool, Stop> {
        let mut shrinker = Self {
            schema,
            values,
            test,
            best: reachable(schema, input),
            tried: FxHashSet::default(),
            work: WORK,
            successes: 0,
        };
        shrinker.tried.insert(hash(&shrinker.best));
        // The few steps that gain the most come first, as the work may not last for the rest.
        loop {
            let before = shrinker.successes;
            shrinker.for_each_field(Self::trim_ends)?;
            shrinker.simplify_all()?;
            shrinker.for_each_field(Self::unlink)?;
            shrinker.for_each_field(Self::simplify_runs)?;
            shrinker.for_each_field(Self::remove_runs)?;
            shrinker.simplify_each()?;
            if shrinker.successes == before {
                return Ok(shrinker.work > 0);
            }
        }
    }

    /// Takes the changed input in place of the best one, if it still fails.
    fn attempt(&mut self, change: impl FnOnce(&mut Heap)) -> Result<bool, Stop> {
        if self.work == 0 {
            return Ok(false);
        }
        let mut candidate = self.best.clone();
        change(&mut candidate);
        let mut candidate = reachable(self.schema, &candidate);
        normalize(self.schema, &mut candidate);
        let cost = weight(&candidate);
        self.work = self.work.saturating_sub(cost);
        if !self.tried.insert(hash(&candidate)) {
            return Ok(false);
        }
        self.work = self.work.saturating_sub(WORK_OF_AN_ATTEMPT);
        match (self.test)(&candidate)? {
            Some(true) => (self.best, self.successes) = (candidate, self.successes + 1),
            Some(false) => return Ok(false),
            None => self.work = 0,
        }
        Ok(self.work > 0)
    }

    /// For a change that removes objects or items. If it fails alone, it is tried with each of
    /// the first integers lowered to match, as one of them may be a length or an index.
    fn attempt_removal(&mut self, change: impl Fn(&mut Heap)) -> Result<bool, Stop> {
        if self.attempt(&change)? {
            return Ok(true);
        }
        let is_counter = |site: &Site| site.index.is_none() && is_number(site.target);
        let mut counters = if self.work > 0 {
            self.scalars()
        } else {
            Vec::new()
        };
        counters.retain(|site| is_counter(site) && site.object.0 < 2 && !self.is_fixed(site));
        for site in counters.into_iter().take(COUNTERS) {
            let mut shorter = self.best.clone();
            change(&mut shorter);
            let size = |heap: &Heap| count_parts(heap) as i128;
            let removed = size(&self.best) - size(&reachable(self.schema, &shorter));
            if let Value::Int(int) = site.value
                && int >= removed
                && site.target.admits(self.schema, int - removed)
            {
                site.set(&mut shorter, Value::Int(int - removed));
                if self.attempt(|heap| *heap = shorter)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// A step may renumber the objects after its own, so each is looked up afresh.
    fn for_each_field(
        &mut self,
        step: fn(&mut Self, ObjectId, usize) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let mut object = ObjectId::ROOT;
        while object.index() < self.best.object_count() && self.work > 0 {
            for field in 0..self.best.slots(object).len() {
                step(self, object, field)?;
            }
            object.0 += 1;
        }
        Ok(())
    }

    /// How many items a collection that can shrink has, and how many values make one item.
    fn rows(&self, object: ObjectId, field: usize) -> (usize, usize) {
        let width = match self.form(object, field) {
            Form::Seq { length: None } | Form::Set => 1,
            Form::Map { .. } => 2,
            _ => return (0, 1),
        };
        (self.best.items(object, field).len() / width, width)
    }

    fn form(&self, object: ObjectId, field: usize) -> &'a Form {
        &self.schema.sig(self.best.sig(object)).fields[field]
            .shape
            .form
    }

    fn remove(
        &mut self,
        object: ObjectId,
        field: usize,
        start: usize,
        count: usize,
    ) -> Result<bool, Stop> {
        let (_, width) = self.rows(object, field);
        self.attempt_removal(|heap| {
            (heap.items_mut(object, field)).drain(start * width..(start + count) * width);
        })
    }

    /// Finds the shortest prefix by bisection, and then the shortest suffix of that.
    fn trim_ends(&mut self, object: ObjectId, field: usize) -> Result<(), Stop> {
        for is_front in [false, true] {
            let mut count = self.rows(object, field).0;
            while count > 0 && self.work > 0 {
                let length = self.rows(object, field).0;
                let start = if is_front {
                    0
                } else {
                    length.saturating_sub(count)
                };
                if count > length || !self.remove(object, field, start, count)? {
                    count /= 2;
                }
            }
        }
        Ok(())
    }

    fn remove_runs(&mut self, object: ObjectId, field: usize) -> Result<(), Stop> {
        let mut count = self.rows(object, field).0 / 2;
        while count > 0 {
            let mut start = 0;
            while start + count <= self.rows(object, field).0 && self.work > 0 {
                if !self.remove(object, field, start, count)? {
                    start += count;
                }
            }
            count /= 2;
        }
        Ok(())
    }

    /// Empties an optional field, or puts an object from further down in the place of a link's.
    fn unlink(&mut self, object: ObjectId, field: usize) -> Result<(), Stop> {
        let form = self.form(object, field);
        if *form == Form::Lone
            && self.attempt_removal(|heap| heap.set(object, field, Value::None))?
        {
            return Ok(());
        }
        let mut index = 0;
        while let Some(&Value::Object(linked)) = self.best.items(object, field).get(index) {
            let mut has_moved = false;
            for descendant in self.descendants(linked).into_iter().map(Value::Object) {
                has_moved = has_moved
                    || self.attempt_removal(|heap| match form.is_collection() {
                        true => heap.items_mut(object, field)[index] = descendant,
                        false => heap.set(object, field, descendant),
                    })?;
            }
            index += usize::from(!has_moved);
        }
        Ok(())
    }

    /// The nearest ones of the same type. Only later objects count, which keeps a cycle out.
    fn descendants(&self, top: ObjectId) -> Vec<ObjectId> {
        let (heap, mut reached, mut next) = (&self.best, vec![top], 0);
        while let Some(&object) = reached.get(next).filter(|_| next < 4 * DESCENDANTS) {
            let items = (0..heap.slots(object).len()).flat_map(|field| heap.items(object, field));
            reached.extend(items.filter_map(|item| match *item {
                Value::Object(below) if below > object => Some(below),
                _ => None,
            }));
            next += 1;
        }
        let type_of = |object| self.schema.top_level(heap.sig(object));
        let alike = reached.into_iter().skip(1);
        let alike = alike.filter(|&object| type_of(object) == type_of(top));
        alike.take(DESCENDANTS).collect()
    }

    fn scalars(&self) -> Vec<Site> {
        let mut sites = sites(self.schema, &self.best);
        sites.retain(|site| {
            matches!(site.value, Value::Int(_) | Value::Text(_)) && !site.target.is_token()
        });
        sites
    }

    fn fixed(&self, site: &Site) -> Option<&'a [Literal]> {
        (self.values.slot(site.sig, site.field, site.is_key).fixed).as_deref()
    }

    fn is_fixed(&self, site: &Site) -> bool {
        self.fixed(site).is_some()
    }

    fn simplest(&self, site: &Site) -> Literal {
        match (self.fixed(site), site.target) {
            (Some([first, ..]), _) => first.clone(),
            (_, Target::String) => Literal::Text(String::new()),
            (_, Target::Char) => Literal::Int('a' as i128),
            (_, Target::Float(precision)) => Literal::Int(precision.nearest(0.0).code()),
            (_, target) => Literal::Int((!target.admits(self.schema, 0)).into()),
        }
    }

    fn assign(&mut self, changes: Vec<(Site, Literal)>) -> Result<bool, Stop> {
        self.attempt(|heap| {
            for (site, literal) in changes {
                let value = match literal {
                    Literal::Int(int) => Value::Int(int),
                    Literal::Text(text) => heap.add_text(&text),
                };
                site.set(heap, value);
            }
        })
    }

    fn make_simplest(&mut self, sites: &[Site]) -> Result<bool, Stop> {
        self.assign(
            sites
                .iter()
                .map(|site| (*site, self.simplest(site)))
                .collect(),
        )
    }

    /// Gives all scalars their simplest value, or else all integers their rank, which keeps their order.
    fn simplify_all(&mut self) -> Result<(), Stop> {
        let mut sites = self.scalars();
        if self.make_simplest(&sites)? {
            return Ok(());
        }
        sites.retain(|site| is_number(site.target) && !self.is_fixed(site));
        let int = |site: &Site| match site.value {
            Value::Int(int) if !site.target.is_wrapped(int) => int,
            _ => i128::MAX,
        };
        let mut ints: Vec<i128> = sites.iter().map(int).chain([0]).collect();
        ints.sort_unstable();
        ints.dedup();
        let position = |int: i128| ints.partition_point(|&own| own < int) as i128;
        let ranked = |site: &Site| (*site, Literal::Int(position(int(site)) - position(0)));
        self.assign(sites.iter().map(ranked).collect()).map(drop)
    }

    /// Gives ever shorter runs of a sequence's items their simplest value.
    fn simplify_runs(&mut self, object: ObjectId, field: usize) -> Result<(), Stop> {
        if !matches!(self.form(object, field), Form::Seq { .. }) {
            return Ok(());
        }
        let mut items = self.scalars();
        items.retain(|site| (site.object, site.field) == (object, field));
        let mut pending = std::collections::VecDeque::from([&items[..]]);
        while let Some(run) = pending.pop_front().filter(|_| self.work > 0) {
            let is_simplest = |site: &Site| self.literal(site) == self.simplest(site);
            if run.len() > 1 && !run.iter().all(is_simplest) && !self.make_simplest(run)? {
                let (first, second) = run.split_at(run.len() / 2);
                pending.extend([first, second]);
            }
        }
        Ok(())
    }

    /// What the site holds now.
    fn literal(&self, site: &Site) -> Literal {
        match self.best.items(site.object, site.field)[site.index.unwrap_or(0)] {
            Value::Text(text) => Literal::Text(self.best.text(text).to_owned()),
            Value::Int(int) => Literal::Int(int),
            _ => Literal::Int(0),
        }
    }

    /// Equal values go together first, as the failure may need them to be equal.
    fn simplify_each(&mut self) -> Result<(), Stop> {
        let sites = if self.work > 0 {
            self.scalars()
        } else {
            Vec::new()
        };
        let mut equals: BTreeMap<Literal, Vec<Site>> = BTreeMap::new();
        for site in sites.iter().filter(|site| !self.is_fixed(site)) {
            equals.entry(self.literal(site)).or_default().push(*site);
        }
        for mut group in equals.into_values().filter(|group| group.len() > 1) {
            let target = group[0].target;
            group.retain(|site| site.target == target);
            self.simplify(&group)?;
        }
        (sites.iter()).try_for_each(|site| self.simplify(std::slice::from_ref(site)))
    }

    /// `sites` hold one value of one type.
    fn simplify(&mut self, sites: &[Site]) -> Result<(), Stop> {
        let (site, schema) = (&sites[0], self.schema);
        let value = self.literal(site);
        if self.work == 0 || value == self.simplest(site) || self.make_simplest(sites)? {
            return Ok(());
        }
        let fixed = self.fixed(site);
        let mut assign = |literal: Literal| match literal {
            Literal::Int(int) if !site.target.admits(schema, int) => Ok(false),
            _ => self.assign(sites.iter().map(|site| (*site, literal.clone())).collect()),
        };
        let mut first_of = |candidates: Vec<Literal>| {
            let earlier = candidates.into_iter().take_while(|own| *own != value);
            for candidate in earlier.take(16) {
                if assign(candidate)? {
                    break;
                }
            }
            Ok(())
        };
        match (fixed, &value, site.target) {
            (Some(fixed), ..) => first_of(fixed.to_vec()),
            (_, Literal::Int(_), Target::Char) => first_of(
                "bA0 \né€😀"
                    .chars()
                    .map(|own| Literal::Int(own as i128))
                    .collect(),
            ),
            (_, &Literal::Int(code), Target::Float(precision)) => {
                let own = precision.float(code).map_or(0.0, |float| float.value());
                let simpler = [1.0, -1.0, 0.5, own.trunc(), own];
                first_of((simpler.map(|x| Literal::Int(precision.nearest(x).code()))).into())
            }
            (_, &Literal::Int(int), target) => {
                simplify_integer(int, target, &mut |int| assign(Literal::Int(int)))
            }
            (_, Literal::Text(text), _) => simplify_text(text, &mut |text| {
                assign(Literal::Text(text.iter().collect()))
            }),
        }
    }
}

fn is_number(target: Target) -> bool {
    target.int_kind().is_some() && !target.is_relative()
}

/// Bisects between zero, which passes, and `int`, which fails.
fn simplify_integer(
    int: i128,
    target: Target,
    fails: &mut dyn FnMut(i128) -> Result<bool, Stop>,
) -> Result<(), Stop> {
    let is_wrapped = target.is_wrapped(int);
    let (mut low, mut high) = (
        0,
        if is_wrapped {
            int as u128
        } else {
            int.unsigned_abs()
        },
    );
    let is_negative = int < 0 && !is_wrapped && !fails(int.saturating_neg())?;
    let signed = |magnitude: u128| match is_negative {
        true => (magnitude as i128).wrapping_neg(),
        false => magnitude as i128,
    };
    while high - low > 1 {
        // Doubling from below finds a small value in a few steps, however wide the type is.
        let middle = (low + (high - low) / 2).min(low.saturating_mul(low).max(low + 1));
        match fails(signed(middle))? {
            true => high = middle,
            false => low = middle,
        }
    }
    Ok(())
}

/// Removes ever shorter runs of characters, and then puts `a` in the place of runs.
fn simplify_text(
    text: &str,
    fails: &mut dyn FnMut(&[char]) -> Result<bool, Stop>,
) -> Result<(), Stop> {
    /// At each length of run, only this many places are tried.
    const PLACES: usize = 128;
    let mut text: Vec<char> = text.chars().collect();
    for removes in [true, false] {
        let mut count = text.len();
        while count > 0 {
            let mut start = 0;
            while start < text.len() && start < PLACES * count {
                let mut candidate = text.clone();
                let run = start..(start + count).min(text.len());
                let filler = std::iter::repeat_n('a', if removes { 0 } else { run.len() });
                candidate.splice(run, filler);
                let is_simpler = candidate != text && fails(&candidate)?;
                if is_simpler {
                    text = candidate;
                }
                start += if is_simpler && removes { 0 } else { count };
            }
            count /= 2;
        }
    }
    Ok(())
}

/// The objects, and the scalar items of collections.
fn count_parts(heap: &Heap) -> usize {
    let items = heap.objects().flat_map(|object| heap.slots(object));
    let items = items.map(|slot| match *slot {
        Value::List(list) if !matches!(heap.list(list), [Value::Object(_), ..]) => {
            heap.list(list).len()
        }
        _ => 0,
    });
    heap.object_count() + items.sum::<usize>()
}

fn hash(heap: &Heap) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(bytes_of(heap))
}
