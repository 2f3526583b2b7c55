//! `Key` and `Token` as the generic arguments of a file that has no annotations.

use crate::support::Folder;

const GENERIC: &str = "
pub struct Bag<T> { items: Vec<T> }
pub fn reverse<T>(bag: &mut Bag<T>) { bag.items.reverse() }
pub fn least<T: Ord + Copy>(v: &[T]) -> Option<T> { v.iter().copied().min() }
";

#[test]
fn generic_code_is_checked_for_each_order_and_each_shape() {
    let folder = Folder::with_samples(&[]);
    folder.write("f.rs", GENERIC);
    let spec = "pred post[v: seq Int, result: lone Int] { result = min[v.elems] }";
    folder.write("f.als", spec);
    let check = |flags: &str| {
        folder.call(&format!(
            "smallscope check --source f.rs --scope 4 --samples 20 {flags}"
        ))
    };
    check("--method least --generic T=Key --spec f.als --post post")
        .exits(0)
        .says("passed at scope 4: 93 inputs");
    check("--method reverse --generic T=Token")
        .exits(0)
        .says("passed at scope 4: 5 inputs");
}
