//! Turning the solver's solutions into heaps. Successive solutions mostly differ in a few fields, so
//! the last heap is patched where that is enough, and rebuilt otherwise.

use alloy_lite::{Atom, AtomValue, Relation, SigId as ModelSig, Universe};
use smallscope_runtime::{
    self as runtime, Form, Heap, ObjectId, Schema, SigId, SigKind, Target, Value,
};
use smallscope_translate::{Cell, CellKind, Layer, Solution, Tuple, TupleId};

use crate::Plan;
use crate::patterns::normalize;

/// What an atom stands for in a field.
#[derive(Clone, Copy)]
enum Item {
    Plain(Value),
    Object(Atom),
    /// One of the layer's strings.
    Text(usize),
}

/// What a tuple means for the heap.
#[derive(Clone, Copy)]
enum Meaning {
    Nothing,
    Exists(Atom, SigId),
    Field {
        owner: Atom,
        field: usize,
        place: Place,
        item: Item,
    },
}

/// Where in a field an item goes.
#[derive(Clone, Copy)]
enum Place {
    Only,
    Index(usize),
    Member,
    Key(Item),
}

/// The slot, or the item of a sequence, that a cell decides.
struct CellTarget {
    owner: Atom,
    field: usize,
    index: Option<usize>,
    /// By option.
    items: Box<[Item]>,
}

/// The table that decodes one layer's tuples and cells into objects and fields.
pub struct Meanings {
    by_tuple: Box<[Meaning]>,
    by_cell: Box<[Option<CellTarget>]>,
    strings: Vec<String>,
    atoms: usize,
    /// The solver gives all tokens one number, so each heap gives them their own.
    has_tokens: bool,
}

impl Meanings {
    fn new(plan: &Plan, layer: &Layer) -> Self {
        let mut meanings = Self::of_tuples(plan, layer.universe(), layer.tuples());
        // A token that comes or goes renumbers the others, as does a pointer that moves.
        let renumbers = |cell: &Cell| {
            let tokens = &plan.problem.patterns.distinct;
            let is_token = |&tuple: &TupleId| {
                let relation = layer.tuples()[tuple.index()].relation;
                matches!(relation, Relation::Field(field) if tokens.contains(&field))
            };
            meanings.has_tokens
                && (cell.kind == CellKind::Pointer || cell.options.iter().flatten().any(is_token))
        };
        let target = |cell| meanings.target_of(cell).filter(|_| !renumbers(cell));
        meanings.by_cell = layer.open_cells().map(target).collect();
        meanings
    }

    /// The heap that holds just these tuples.
    pub fn heap_of(plan: &Plan, universe: &Universe, tuples: &[Tuple]) -> Heap {
        let meanings = Self::of_tuples(plan, universe, tuples);
        let mut heaps = Heaps::with(meanings);
        heaps.rebuild(&plan.schema, (0..tuples.len()).map(TupleId::new));
        normalize(&plan.schema, &mut heaps.heap);
        heaps.heap
    }

    fn of_tuples(plan: &Plan, universe: &Universe, tuples: &[Tuple]) -> Self {
        let strings: Vec<String> = universe
            .strings()
            .map(|(text, _)| text.to_owned())
            .collect();
        let mut sigs_of: Vec<Vec<ModelSig>> = vec![Vec::new(); universe.len()];
        for tuple in tuples {
            if let Relation::Sig(sig) = tuple.relation {
                sigs_of[tuple.atoms[0].index()].push(sig);
            }
        }
        let item =
            |atom: Atom, target: Target| match (universe.value(atom), plan.layout.values(target)) {
                (AtomValue::Int(int), _) => Some(Item::Plain(Value::Int(*int))),
                (AtomValue::Str(text), _) => strings
                    .iter()
                    .position(|known| **known == **text)
                    .map(Item::Text),
                (AtomValue::Object, None) => Some(Item::Object(atom)),
                (AtomValue::Object, Some(item)) => {
                    let index = item
                        .values
                        .iter()
                        .position(|value| sigs_of[atom.index()].contains(value))?;
                    Some(Item::Plain(Value::Int(index as i128)))
                }
            };
        let by_tuple = tuples
            .iter()
            .map(|tuple| meaning(plan, tuple, &item).unwrap_or(Meaning::Nothing))
            .collect();
        Self {
            by_tuple,
            by_cell: Box::default(),
            strings,
            atoms: universe.len(),
            has_tokens: !plan.problem.patterns.distinct.is_empty(),
        }
    }

    /// The one field, or item of a sequence, that all of the cell's options set. `None` for any other
    /// cell, such as one that decides whether an object exists.
    fn target_of(&self, cell: &Cell) -> Option<CellTarget> {
        let mut places = Vec::new();
        let mut item_of = |option: &[TupleId]| {
            let [tuple] = option else {
                return option.is_empty().then_some(Item::Plain(Value::None));
            };
            let Meaning::Field {
                owner,
                field,
                place,
                item,
            } = self.by_tuple[tuple.index()]
            else {
                return None;
            };
            places.push(match place {
                Place::Only => (owner, field, None),
                Place::Index(index) => (owner, field, Some(index)),
                Place::Member | Place::Key(_) => return None,
            });
            Some(item)
        };
        let items = cell.options.iter().map(|option| item_of(option));
        let items = items.collect::<Option<Box<[Item]>>>()?;
        places.dedup();
        let [(owner, field, index)] = places[..] else {
            return None;
        };
        Some(CellTarget {
            owner,
            field,
            index,
            items,
        })
    }
}

fn meaning(
    plan: &Plan,
    tuple: &Tuple,
    item: &dyn Fn(Atom, Target) -> Option<Item>,
) -> Option<Meaning> {
    let owner = tuple.atoms[0];
    match tuple.relation {
        Relation::Sig(sig) => {
            let sig = plan.layout.rust_sig(sig)?;
            (!matches!(plan.schema.sig(sig).kind, SigKind::Enum { .. }))
                .then_some(Meaning::Exists(owner, sig))
        }
        Relation::Field(field) => {
            let (sig, field) = plan.layout.rust_field(&plan.model, field)?;
            let shape = &plan.schema.sig(sig).fields[field].shape;
            let place = match &shape.form {
                Form::One | Form::Lone => Place::Only,
                Form::Set => Place::Member,
                Form::Map { key } => Place::Key(item(tuple.atoms[1], key.target)?),
                Form::Seq { .. } => match item(tuple.atoms[1], Target::Char)? {
                    Item::Plain(Value::Int(index)) => Place::Index(index.try_into().ok()?),
                    _ => return None,
                },
            };
            Some(Meaning::Field {
                owner,
                field,
                place,
                item: item(*tuple.atoms.last()?, shape.target)?,
            })
        }
        Relation::Order(_) => None,
    }
}

/// Keeps a heap equal to the current solution of a walk. It must be given every solution, as each
/// says only what changed since the one before.
pub struct Heaps {
    meanings: Meanings,
    heap: Heap,
    values: Values,
    /// The option that the last solution took in each cell.
    options: Box<[u32]>,
    sorted: Vec<TupleId>,
    revision: Revision,
}

/// The ids that the objects and strings have in the current heap.
struct Values {
    /// By atom.
    objects: Box<[ObjectId]>,
    texts: Vec<Value>,
}

impl Values {
    #[inline(always)]
    fn of(&self, item: Item) -> Value {
        match item {
            Item::Plain(value) => value,
            Item::Object(atom) => Value::Object(self.objects[atom.index()]),
            Item::Text(index) => self.texts[index],
        }
    }
}

/// How a heap differs from the one before it.
#[derive(Default)]
pub struct Revision {
    pub number: u64,
    /// Whether nothing changed but the functional fields at `places`.
    pub is_patch: bool,
    pub places: Vec<runtime::Place>,
}

impl Heaps {
    pub fn new(plan: &Plan, layer: &Layer) -> Self {
        Self::with(Meanings::new(plan, layer))
    }

    fn with(meanings: Meanings) -> Self {
        Self {
            heap: Heap::default(),
            values: Values {
                objects: vec![ObjectId::ROOT; meanings.atoms].into(),
                texts: Vec::new(),
            },
            options: vec![0; meanings.by_cell.len()].into(),
            sorted: Vec::new(),
            revision: Revision::default(),
            meanings,
        }
    }

    /// `plan` is the one that it was made with.
    #[inline]
    pub fn of(&mut self, plan: &Plan, solution: &Solution) -> &Heap {
        self.revision.number += 1;
        self.revision.is_patch = true;
        self.revision.places.clear();
        if !matches!(solution.first_changed(), Some(first) if self.patch(first, solution.options()))
        {
            self.revision.is_patch = false;
            self.rebuild(&plan.schema, solution.tuples());
            self.options.copy_from_slice(solution.options());
        }
        &self.heap
    }

    /// The last heap that [`Self::of`] gave.
    #[inline(always)]
    pub fn last(&self) -> (&Heap, &Revision) {
        (&self.heap, &self.revision)
    }

    /// Rewrites the cells from `next` on that have changed. It fails if the objects, a set, a map or a
    /// sequence's length have changed, and the heap is then corrupt until it is rebuilt.
    #[inline]
    fn patch(&mut self, mut next: usize, options: &[u32]) -> bool {
        while next < options.len() {
            let (index, option) = (next, options[next]);
            next += 1;
            if self.options[index] == option {
                continue;
            }
            self.options[index] = option;
            let Some(cell) = &self.meanings.by_cell[index] else {
                return false;
            };
            let value = self.values.of(cell.items[option as usize]);
            let (object, field) = (self.values.objects[cell.owner.index()], cell.field);
            let place = match cell.index {
                None => {
                    self.revision.places.push(runtime::Place { object, field });
                    self.heap.slot_mut(object, field)
                }
                Some(_) if matches!(value, Value::None) => None,
                Some(index) => {
                    self.revision.is_patch = false;
                    self.heap.item_mut(object, field, index)
                }
            };
            let Some(place) = place else { return false };
            *place = value;
        }
        true
    }

    /// Takes the tuples in one order, so that a heap does not depend on how the search found it.
    fn rebuild(&mut self, schema: &Schema, tuples: impl Iterator<Item = TupleId>) {
        let meanings = &self.meanings;
        let mut sorted = std::mem::take(&mut self.sorted);
        sorted.clear();
        tuples.for_each(|tuple| sorted.push(tuple));
        sorted.sort_unstable();
        self.heap.reset(schema);
        let Values { objects, texts } = &mut self.values;
        texts.clear();
        texts.extend(meanings.strings.iter().map(|text| self.heap.add_text(text)));
        for tuple in &sorted {
            match meanings.by_tuple[tuple.index()] {
                Meaning::Exists(atom, SigId::CALL) => objects[atom.index()] = ObjectId::ROOT,
                Meaning::Exists(atom, sig) => objects[atom.index()] = self.heap.add(schema, sig),
                _ => {}
            }
        }
        for tuple in &sorted {
            if let Meaning::Field {
                owner,
                field,
                place,
                item,
            } = self.meanings.by_tuple[tuple.index()]
            {
                let owner = self.values.objects[owner.index()];
                self.put(owner, field, place, self.values.of(item));
            }
        }
        self.sorted = sorted;
        if self.meanings.has_tokens {
            normalize(schema, &mut self.heap);
        }
    }

    fn put(&mut self, owner: ObjectId, field: usize, place: Place, value: Value) {
        match place {
            Place::Only => self.heap.set(owner, field, value),
            Place::Member => self.heap.items_mut(owner, field).push(value),
            Place::Key(key) => {
                let key = self.values.of(key);
                self.heap.items_mut(owner, field).extend([key, value]);
            }
            Place::Index(index) => {
                let items = self.heap.items_mut(owner, field);
                items.resize(items.len().max(index + 1), Value::None);
                items[index] = value;
            }
        }
    }
}
