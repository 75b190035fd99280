//! `set.card`, as a [stand-in](crate::encode). Counting by the regions of a Venn diagram gives the proofs, and a
//! model's count is made true by naming so many members.

use alchemist_term::{Op, SetOp, Sort, Term};
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use z3_sys::Z3_ast;

use crate::set::{is_source, listed};
use crate::write::Writer;

/// Each further set doubles the regions of the diagram.
const MOST_SETS: usize = 5;
/// The lemmas on elements are quadratic in their number, be they named in a formula or for a model.
pub(crate) const MOST_ELEMENTS: usize = 48;

impl Writer<'_> {
    /// The size of `set`, and what holds of any size.
    pub fn cardinality(&mut self, set: Z3_ast, element: Sort) -> Option<(Z3_ast, Z3_ast)> {
        let (int, empty) = (self.sort(Sort::Int)?, self.set_of(&[], element)?);
        let size = self.uninterpreted(Op::Set(SetOp::Card), &[set], int)?;
        let most = listed(self.pool, element).map_or(String::new(), |all| format!(" {}", all.len()));
        Some((
            size,
            self.fill(&format!("(and (<= 0 a0{most}) (= (= a0 0) (= a1 a2)))"), &[size, set, empty])?,
        ))
    }

    /// That the count `term` is `size`, and that if so, its set has some such distinct members and no others.
    pub fn members(&mut self, term: Term, size: usize) -> Option<(Z3_ast, Z3_ast)> {
        let (c, set) = (self.c, self.pool.args(term)[0]);
        let element = self.pool.sort_parts(self.pool.sort(set))[0];
        let sort = self.sort(element)?;
        let members = (0..size).map(|_| self.name().and_then(|name| z3!(Z3_mk_const(c, name, sort))));
        let members: Vec<Z3_ast> = members.collect::<Option<_>>()?;
        let all = self.set_of(&members, element)?;
        let mut facts = vec![z3!(Z3_mk_eq(c, self.written(set), all))?];
        if size > 1 {
            facts.push(z3!(Z3_mk_distinct(c, size as u32, members.as_ptr()))?);
        }
        let count = self.constant(&(size as i64).into(), Sort::Int)?;
        let claim = z3!(Z3_mk_eq(c, self.written(term), count))?;
        Some((claim, z3!(Z3_mk_implies(c, claim, self.all_of(&facts)?))?))
    }

    /// Lemmas that relate the counts among `terms`, which come arguments first.
    pub fn counting_lemmas(&mut self, terms: &[Term]) -> Option<Vec<Z3_ast>> {
        let pool = self.pool;
        let counts =
            terms.iter().copied().filter(|&term| pool.op(term) == Op::Set(SetOp::Card)).collect_vec();
        let counted = |count: &Term| pool.sort(pool.args(*count)[0]);
        let mut lemmas = Vec::new();
        for sort in counts.iter().map(counted).unique() {
            let own = counts.iter().copied().filter(|count| counted(count) == sort).collect_vec();
            // If the whole formula has too many sets, those that are counted may still do.
            for terms in [terms, &pool.subterms(&own)] {
                if let Some(diagram) = self.diagram(sort, terms) {
                    lemmas.extend(self.count_by_regions(&diagram, &own)?);
                    break;
                }
            }
        }
        Some(lemmas)
    }

    /// The diagram of the sets of `sort` among `terms`, unless it is too large.
    fn diagram(&mut self, sort: Sort, terms: &[Term]) -> Option<Diagram> {
        let pool = self.pool;
        let element = pool.sort_parts(sort)[0];
        let sets = terms.iter().copied().filter(|&term| pool.sort(term) == sort).collect_vec();
        let sources = sets.iter().copied().filter(|&set| is_source(pool, set)).collect_vec();
        let mut named = IndexSet::new();
        for &term in terms {
            match (pool.op(term), pool.args(term)) {
                (Op::Set(SetOp::Singleton | SetOp::Insert | SetOp::Member), args) => {
                    let elements = args.iter().filter(|&&arg| pool.sort(arg) == element);
                    named.extend(elements.map(|&arg| self.written(arg)));
                }
                (Op::Set(SetOp::Choose | SetOp::IsSingleton), &[set]) if pool.sort(set) == sort => {
                    named.insert(self.chosen(self.written(set), element)?);
                }
                _ => {}
            }
        }
        let named = Vec::from_iter(named);
        (sources.len() <= MOST_SETS && named.len() <= MOST_ELEMENTS).then_some(Diagram {
            element,
            sets,
            sources,
            named,
        })
    }

    /// That each of `counts` is the number of named elements in its set, plus the others in each of its regions.
    fn count_by_regions(&mut self, diagram: &Diagram, counts: &[Term]) -> Option<Vec<Z3_ast>> {
        let (c, pool) = (self.c, self.pool);
        let [zero, one] = [self.constant(&0.into(), Sort::Int)?, self.constant(&1.into(), Sort::Int)?];
        let mut lemmas = Vec::new();
        let mut addends = vec![vec![zero]; counts.len()];
        for (position, &element) in diagram.named.iter().enumerate() {
            let differs = |&earlier: &Z3_ast| z3!(Z3_mk_not(c, z3!(Z3_mk_eq(c, earlier, element))?));
            let is_new =
                self.all_of(&diagram.named[..position].iter().map(differs).collect::<Option<Vec<_>>>()?)?;
            for (&count, addends) in counts.iter().zip(&mut addends) {
                let is_member = z3!(Z3_mk_set_member(c, element, self.written(pool.args(count)[0])))?;
                addends.push(z3!(Z3_mk_ite(c, self.all_of(&[is_new, is_member])?, one, zero))?);
            }
        }
        for inside in diagram.sources.iter().copied().powerset().skip(1) {
            let region = self.region(diagram, &inside)?;
            let (size, lemma) = self.cardinality(region, diagram.element)?;
            lemmas.push(lemma);
            let covers = self.covering(diagram, &inside)?;
            for (&count, addends) in counts.iter().zip(&mut addends) {
                addends.push(z3!(Z3_mk_ite(c, covers[&pool.args(count)[0]], size, zero))?);
            }
        }
        for (&count, addends) in counts.iter().zip(addends) {
            let sum = z3!(Z3_mk_add(c, addends.len() as u32, addends.as_ptr()))?;
            lemmas.push(z3!(Z3_mk_eq(c, self.written(count), sum))?);
        }
        Some(lemmas)
    }

    /// The elements without a name that are in just these sources.
    fn region(&self, diagram: &Diagram, inside: &[Term]) -> Option<Z3_ast> {
        let c = self.c;
        let mut region = self.written(inside[0]);
        for &source in diagram.sources.iter().filter(|&&source| source != inside[0]) {
            region = match inside.contains(&source) {
                true => z3!(Z3_mk_set_intersect(c, 2, [region, self.written(source)].as_ptr())),
                false => z3!(Z3_mk_set_difference(c, region, self.written(source))),
            }?;
        }
        diagram.named.iter().try_fold(region, |region, &element| z3!(Z3_mk_set_del(c, region, element)))
    }

    /// For each set, whether that region lies within it. If not, it lies outside.
    fn covering(&self, diagram: &Diagram, inside: &[Term]) -> Option<FxHashMap<Term, Z3_ast>> {
        let (c, pool) = (self.c, self.pool);
        let mut covers: FxHashMap<Term, Z3_ast> = FxHashMap::default();
        for &set in &diagram.sets {
            let parts = pool.args(set).iter().filter_map(|arg| covers.get(arg).copied()).collect_vec();
            let covered = match pool.op(set) {
                Op::Ite => z3!(Z3_mk_ite(c, self.written(pool.args(set)[0]), parts[0], parts[1])),
                Op::Set(SetOp::Union | SetOp::Insert) => z3!(Z3_mk_or(c, parts.len() as u32, parts.as_ptr())),
                Op::Set(SetOp::Inter) => self.all_of(&parts),
                Op::Set(SetOp::Minus) => self.all_of(&[parts[0], z3!(Z3_mk_not(c, parts[1]))?]),
                _ if inside.contains(&set) => z3!(Z3_mk_true(c)),
                _ => z3!(Z3_mk_false(c)),
            };
            covers.insert(set, covered?);
        }
        Some(covers)
    }
}

/// The sets of one sort in a formula.
struct Diagram {
    element: Sort,
    /// All of them, arguments first.
    sets: Vec<Term>,
    /// Those that the rest are made from.
    sources: Vec<Term>,
    /// The elements that are put into them, looked for or chosen.
    named: Vec<Z3_ast>,
}
