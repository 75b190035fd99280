//! Long chains of stores, on a test thread's small stack. Copying the array at each would take terabytes.

use alchemist_term::{Op, Pool, Program, Sort, Term, Value};

const LENGTH: i64 = 120_000;

/// Each array on the way from all zeros to one that maps `i` to `i + offset`.
fn chain(pool: &mut Pool, offset: Term) -> Vec<Term> {
    let sort = pool.array(Sort::Int, Sort::Int);
    let zero = pool.int(0);
    let mut arrays = vec![pool.app(Op::ConstArray(sort), &[zero])];
    for position in 0..LENGTH {
        let index = pool.int(position);
        let element = pool.app(Op::Add, &[index, offset]);
        arrays.push(pool.app(Op::Store, &[arrays[position as usize], index, element]));
    }
    arrays
}

#[test]
fn a_long_chain_is_evaluated_and_written_back() {
    let mut pool = Pool::default();
    let one = pool.int(1);
    let last = *chain(&mut pool, one).last().unwrap();
    let written = pool.constant(pool.evaluate(last), pool.sort(last));
    assert_eq!(written, pool.simplify(last));
    let distinct = std::collections::HashSet::from([pool.evaluate(last), pool.evaluate(written)]);
    assert_eq!(distinct.len(), 1);
}

#[test]
fn a_store_leaves_its_source_as_it_was() {
    let mut pool = Pool::default();
    let offset = pool.variable("offset", Sort::Int);
    let arrays = chain(&mut pool, offset);
    let seven = pool.int(7);
    let reads: Vec<_> = arrays.iter().rev().map(|&array| pool.app(Op::Select, &[array, seven])).collect();
    let mut program = Program::new(&pool, &[offset], &reads);
    for offset in [1, 2] {
        program.run([Value::from(offset)]);
        let stored = program.outputs().filter(|&read| *read == Value::from(7 + offset)).count();
        let blank = program.outputs().filter(|&read| *read == Value::from(0)).count();
        assert_eq!([stored, blank], [arrays.len() - 8, 8]);
    }
}
