//! Which variable the solver decides next: the one most active in recent conflicts (VSIDS).

/// The place of a variable that is not in the heap.
const ABSENT: u32 = u32::MAX;
/// Activities are scaled down when one passes this.
const MAX_ACTIVITY: f64 = 1e100;

pub(super) struct Order {
    /// By variable.
    activities: Vec<f64>,
    /// Growing this has the effect of decaying every activity.
    increment: f64,
    /// Variables, the most active first. Every unassigned one is among them.
    heap: Vec<u32>,
    /// By variable: where it is in the heap.
    places: Vec<u32>,
}

impl Order {
    pub fn new(variables: usize) -> Self {
        Self {
            activities: vec![0.0; variables],
            increment: 1.0,
            heap: (0..variables as u32).collect(),
            places: (0..variables as u32).collect(),
        }
    }

    pub fn add_variable(&mut self) {
        self.activities.push(0.0);
        self.places.push(ABSENT);
        self.insert(self.places.len() - 1);
    }

    #[inline]
    pub fn insert(&mut self, variable: usize) {
        if self.places[variable] == ABSENT {
            self.heap.push(variable as u32);
            self.rise(variable as u32, self.heap.len() - 1);
        }
    }

    pub fn bump(&mut self, variable: usize) {
        self.activities[variable] += self.increment;
        if self.places[variable] != ABSENT {
            self.rise(variable as u32, self.places[variable] as usize);
        }
    }

    pub fn decay(&mut self, factor: f64) {
        self.increment /= factor;
        if self.increment > MAX_ACTIVITY {
            for activity in &mut self.activities {
                *activity /= MAX_ACTIVITY;
            }
            self.increment /= MAX_ACTIVITY;
        }
    }

    /// Ties go to the lower number, so a search starts with the cells, which decide the gates.
    #[inline]
    pub fn precedes(&self, left: u32, right: u32) -> bool {
        let (own, other) = (
            self.activities[left as usize],
            self.activities[right as usize],
        );
        own > other || (own == other && left < right)
    }

    pub fn first(&self) -> Option<usize> {
        self.heap.first().map(|&variable| variable as usize)
    }

    pub fn remove_first(&mut self) {
        self.places[self.heap.swap_remove(0) as usize] = ABSENT;
        let Some(&variable) = self.heap.first() else {
            return;
        };
        let (mut place, mut child) = (0, 1);
        while child < self.heap.len() {
            if child + 1 < self.heap.len() && self.precedes(self.heap[child + 1], self.heap[child])
            {
                child += 1;
            }
            if !self.precedes(self.heap[child], variable) {
                break;
            }
            self.put(self.heap[child], place);
            (place, child) = (child, 2 * child + 1);
        }
        self.put(variable, place);
    }

    fn rise(&mut self, variable: u32, mut place: usize) {
        while place > 0 && self.precedes(variable, self.heap[(place - 1) / 2]) {
            self.put(self.heap[(place - 1) / 2], place);
            place = (place - 1) / 2;
        }
        self.put(variable, place);
    }

    #[inline]
    fn put(&mut self, variable: u32, place: usize) {
        self.heap[place] = variable;
        self.places[variable as usize] = place as u32;
    }
}
