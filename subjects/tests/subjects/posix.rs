use smallscope::{Check, Via};
use smallscope_specs::POSIX;
use smallscope_subjects::posix::tree::{Path, Tree};

use crate::{demo, passes, sequences, smallest};

/// Entries below `directories` are directories, and the others files.
struct Shape {
    /// The root has itself.
    parents: Vec<usize>,
    directories: usize,
}

/// An input, but for its modes.
struct Walk<'a> {
    shape: &'a Shape,
    cwd: usize,
    is_absolute: bool,
    length: usize,
    last_name: Option<usize>,
}

impl Shape {
    fn all(scope: usize) -> Vec<Shape> {
        let mut all = Vec::new();
        for size in 1..=scope {
            for directories in 1..=size {
                let fits = |(name, &parent): (usize, &usize)| parent < name.clamp(1, directories);
                let trees = sequences(size, size).filter(|tree| tree.iter().enumerate().all(fits));
                all.extend(trees.map(|parents| Shape {
                    parents,
                    directories,
                }));
            }
        }
        all
    }

    fn depth(&self, name: usize) -> usize {
        match name {
            0 => 0,
            _ => 1 + self.depth(self.parents[name]),
        }
    }

    fn walks(&self) -> Vec<Walk<'_>> {
        let size = self.parents.len();
        let (dot, dot_dot) = (size, size + 1);
        let step = |depth: usize, &part: &usize| match part == dot_dot {
            true => depth.checked_sub(1),
            false => Some(depth + usize::from(part != dot)),
        };
        let relative = (0..self.directories).map(|cwd| (cwd, false));
        let mut all = Vec::new();
        for (cwd, is_absolute) in relative.chain([(self.directories - 1, true)]) {
            let depth = if is_absolute { 0 } else { self.depth(cwd) };
            for parts in (0..size).flat_map(|length| sequences(length, size + 2)) {
                let stays_in_tree = parts.iter().try_fold(depth, step).is_some();
                let last_name = parts.last().copied().filter(|&part| part < size);
                let endings = 1 + usize::from(!is_absolute && last_name.is_some());
                if stays_in_tree && (parts.len() == 1 || !parts.contains(&0)) {
                    let (shape, length) = (self, parts.len());
                    let walk = |_| Walk {
                        shape,
                        cwd,
                        is_absolute,
                        length,
                        last_name,
                    };
                    all.extend((0..endings).map(walk));
                }
            }
        }
        all
    }
}

/// `modes` tells in how many ways the precondition completes a walk.
fn inputs(scope: usize, modes: fn(&Walk) -> usize) -> u64 {
    let shapes = Shape::all(scope);
    let walks = shapes.iter().flat_map(Shape::walks);
    walks.map(|walk| modes(&walk) as u64).sum()
}

#[test]
fn rmdir_conforms_and_gives_each_error() {
    let expected = inputs(3, |walk| {
        let is_root = walk.is_absolute && walk.length == 0;
        let is_cwd = walk.cwd != 0 && walk.last_name == Some(walk.cwd);
        usize::from(!is_root && !is_cwd) * (1 + 2 * walk.shape.directories)
    });
    let outcomes = ["none", "EACCES", "EINVAL", "ENOENT", "ENOTDIR", "ENOTEMPTY"];
    let denials = outcomes.map(|outcome| format!("-- {outcome}\n result != {outcome}\n"));
    let spec = format!(
        "{}\npred never[result: lone Errno] {{\n{}}}",
        POSIX.text,
        denials.concat()
    );
    let check = demo("posix::rmdir").spec_text(POSIX.name, &spec);
    let report = check.post("never").run().unwrap();
    assert_eq!(report.inputs(), expected);
    // Each denial fails for some input, and no condition of the spec's own does.
    let causes = crate::causes(&report);
    let mut causes = Vec::from_iter(causes.iter().map(|cause| cause["name"].as_str().unwrap()));
    causes.sort_by_key(|&cause| (cause != "none", cause));
    assert_eq!(causes, outcomes, "{report}");
}

#[test]
fn chdir_conforms() {
    passes(
        "posix::chdir",
        2,
        inputs(2, |walk| 1 + walk.shape.directories),
    );
}

#[test]
fn chmod_conforms() {
    let one_mode = |walk: &Walk| usize::from(walk.cwd == 0) * (1 + 2 * walk.shape.parents.len());
    passes("posix::chmod", 2, inputs(2, one_mode) + 511);
}

#[test]
fn umask_conforms() {
    let working_directories = Shape::all(2)
        .iter()
        .map(|shape| shape.directories as u64)
        .sum::<u64>();
    passes("posix::umask", 2, 512 + 8 * working_directories);
}

#[test]
fn each_faulty_wrapper_is_caught() {
    smallest(
        "posix::rmdir_unlinking_files",
        &[
            "(size 3)",
            "is_directory: false",
            "result: none",
            "gives the right error",
        ],
    );
    smallest(
        "posix::chdir_in_two_steps",
        &[
            "(size 3)",
            "*cwd: 0",
            "result: ENOENT",
            "failureChangesNothing",
        ],
    );
    smallest(
        "posix::chmod_by_opening",
        &[
            "(size 1)",
            "mode: [WX, RX, RX]",
            "result: EACCES",
            "gives the right error",
        ],
    );
    smallest(
        "posix::umask_without_execute",
        &["(size 1)", "new: [R, W, X]", "*umask: [R, W, Nothing]"],
    );
}

#[test]
fn a_path_out_of_the_tree_is_never_spelled() {
    let spell = |tree: &Via<Tree>, path: &Path| tree.spell(path);
    let leaves = "pred leaves[t: Tree, p: Path] {
        isTree[t] and no restricted[t] and t.umask = usualUmask and !staysInTree[t, p]
    }";
    let report = Check::new("spell", &["t", "p"], spell)
        .spec_text(POSIX.name, &format!("{}\n{leaves}", POSIX.text))
        .pre("leaves")
        .isolated(true)
        .keep_going(true)
        .scope(2)
        .run()
        .unwrap();
    assert_eq!(report.passed(), 0, "{report}");
    for cause in crate::causes(&report) {
        let example = &cause["example"]["fault"];
        assert!(example.to_string().contains("a path within the tree"));
    }
}
