//! Datatypes that recur through arrays.

use alchemist_smt::{Context, Engine, Outcome, Smt};
use alchemist_term::{Constructor, Op, Pool, Sort};

/// Whether Z3 finds that some tree is neither a leaf nor a node, and that some is a node. A node's field has
/// the sort that `field` makes of the tree's.
fn outcomes(field: impl Fn(&mut Pool, Sort) -> Sort) -> [Option<bool>; 2] {
    let mut pool = Pool::default();
    let datatype = pool.declare_sort("Tree");
    let kids = field(&mut pool, Sort::Declared(datatype));
    let tree = pool.variable("t", Sort::Declared(datatype));
    let [is_leaf, is_node] = [vec![], vec![("kids".to_owned(), kids)]].map(|fields| {
        let id = pool.declare_constructor(Constructor { name: "c".into(), datatype, fields });
        pool.app(Op::Is(id), &[tree])
    });
    let either = pool.or([is_leaf, is_node]);
    let smt = Smt::new(Context::new());
    [pool.not(either), is_node].map(|formula| {
        let mut solver = smt.solver(Engine::Incremental);
        solver.assert(&pool, formula);
        match solver.check(&pool, &[]) {
            Outcome::Sat(_) => Some(true),
            Outcome::Unsat => Some(false),
            _ => None,
        }
    })
}

fn array(pool: &mut Pool, index: Sort, element: Sort) -> Sort {
    Sort::Array(pool.array(index, element))
}

#[test]
fn a_datatype_may_recur_through_an_arrays_elements() {
    let decided = [Some(false), Some(true)];
    assert_eq!(outcomes(|pool, tree| array(pool, Sort::Int, tree)), decided);
    let through_another = |pool: &mut Pool, tree| {
        let datatype = pool.declare_sort("Forest");
        let name = Sort::Declared(pool.declare_sort("Name"));
        let fields = vec![("trees".to_owned(), array(pool, name, tree))];
        pool.declare_constructor(Constructor { name: "forest".into(), datatype, fields });
        Sort::Declared(datatype)
    };
    assert_eq!(outcomes(through_another), decided);
}

#[test]
fn another_datatype_may_be_the_index() {
    let keyed = |pool: &mut Pool, tree| {
        let datatype = pool.declare_sort("Key");
        let fields = vec![("number".to_owned(), Sort::Int)];
        pool.declare_constructor(Constructor { name: "key".into(), datatype, fields });
        array(pool, Sort::Declared(datatype), tree)
    };
    assert_eq!(outcomes(keyed), [Some(false), Some(true)]);
}

#[test]
fn one_that_recurs_through_an_index_has_no_meaning_and_decides_nothing() {
    assert_eq!(outcomes(|pool, tree| array(pool, tree, Sort::Bool)), [None, None]);
}
