//! Sequences, and the operators on strings that Z3 lacks. To Z3 a string is a sequence, so they share encodings.

use alchemist_term::{Op, SeqOp, Sort, StrOp, Term, Value, apply};
use z3_sys::Z3_ast;

use crate::write::Writer;

const UPDATE: &str = "(let ((n (seq.len a0))) (ite (and (<= 0 a1) (< a1 n))
    (seq.++ (seq.extract a0 0 a1) (seq.extract a2 0 (- n a1)) (seq.extract a0 (+ a1 (seq.len a2)) n)) a0))";

// In a lemma, `a0` is the result.
const REPLACE_ALL: &str = "(ite (and (seq.contains a1 a2) (< 0 (seq.len a2)) (distinct a2 a3))
    (and (seq.contains a0 a3) (distinct a0 a1)) (= a0 a1))";
const REPLACE_RE: &str = "(ite (str.in_re a1 (re.++ re.all a2 re.all)) (str.contains a0 a3) (= a0 a1))";
const REPLACE_RE_ALL: &str = "(or (str.in_re a1 (re.++ re.all a2 re.all)) (= a0 a1))";
const CASED: &str = "(= (seq.len a0) (seq.len a1))";
const REVERSED: &str = "(and (= (seq.len a0) (seq.len a1)) (=> (<= (seq.len a1) 1) (= a0 a1)))";
/// The element at `a2` of the reverse, `a0`, is that of `a1` as far from the end.
const MIRRORED: &str = "(= (seq.at a0 a2) (seq.at a1 (- (seq.len a1) 1 a2)))";
const MIRRORED_NTH: &str =
    "(=> (and (<= 0 a2) (< a2 (seq.len a1))) (= (seq.nth a0 a2) (seq.nth a1 (- (seq.len a1) 1 a2))))";

/// The parts of one term that a view is moved into. Sharing lets a term have exponentially many.
const MOST_PARTS: usize = 64;

/// A change of case and a reversal, which commute. Each distributes over concatenation, which Z3 cannot know.
#[derive(Clone, Copy, Default)]
struct View {
    case: Option<StrOp>,
    is_reversed: bool,
}

/// The value of a string or a sequence and a count, with which Z3 5.5 pads the values in its models.
pub(crate) fn power(args: &[Value]) -> Option<Value> {
    /// A longer value would only slow down every later candidate.
    const MOST_COPIES: i64 = 1 << 16;
    let [base, count] = args else { return None };
    let count = count.as_number()?.to_i64().filter(|count| (0..=MOST_COPIES).contains(count))?;
    let concat = if base.as_string().is_some() { Op::Str(StrOp::Concat) } else { Op::Seq(SeqOp::Concat) };
    Some(apply(concat, std::iter::repeat_n(base, count as usize)))
}

impl Writer<'_> {
    pub fn sequence_constant(&mut self, items: &[Value], sort: Sort) -> Option<Z3_ast> {
        let (c, element) = (self.c, self.pool.sort_parts(sort)[0]);
        let units =
            items.iter().map(|item| self.constant(item, element).and_then(|it| z3!(Z3_mk_seq_unit(c, it))));
        match &units.collect::<Option<Vec<_>>>()?[..] {
            [] => self.sort(sort).and_then(|sort| z3!(Z3_mk_seq_empty(c, sort))),
            units => self.concatenation(units),
        }
    }

    pub fn sequence(&mut self, op: SeqOp, term: Term, args: &[Z3_ast]) -> Option<Z3_ast> {
        let c = self.c;
        match op {
            SeqOp::Empty(id) => self.sequence_constant(&[], Sort::Seq(id)),
            SeqOp::Unit => z3!(Z3_mk_seq_unit(c, args[0])),
            SeqOp::Concat => self.concatenation(args),
            SeqOp::Len => z3!(Z3_mk_seq_length(c, args[0])),
            SeqOp::Nth => {
                self.mirror(term, MIRRORED_NTH).and_then(|()| z3!(Z3_mk_seq_nth(c, args[0], args[1])))
            }
            SeqOp::At => self.mirror(term, MIRRORED).and_then(|()| z3!(Z3_mk_seq_at(c, args[0], args[1]))),
            SeqOp::Extract => z3!(Z3_mk_seq_extract(c, args[0], args[1], args[2])),
            SeqOp::IndexOf => z3!(Z3_mk_seq_index(c, args[0], args[1], args[2])),
            SeqOp::PrefixOf => z3!(Z3_mk_seq_prefix(c, args[0], args[1])),
            SeqOp::SuffixOf => z3!(Z3_mk_seq_suffix(c, args[0], args[1])),
            SeqOp::Contains => z3!(Z3_mk_seq_contains(c, args[0], args[1])),
            SeqOp::Replace => z3!(Z3_mk_seq_replace(c, args[0], args[1], args[2])),
            SeqOp::ReplaceAll => self.stand_in(term, args, REPLACE_ALL),
            SeqOp::Update => self.fill(UPDATE, args),
            SeqOp::Rev => self.viewed(term),
        }
    }

    /// `term`, unless Z3 knows `op` by its name.
    pub fn string(&mut self, op: StrOp, term: Term, args: &[Z3_ast]) -> Option<Option<Z3_ast>> {
        use StrOp::*;
        match op {
            At => Some(self.sequence(SeqOp::At, term, args)),
            Update => Some(self.fill(UPDATE, args)),
            ToUpper | ToLower | Rev => Some(self.viewed(term)),
            ReplaceRe => Some(self.stand_in(term, args, REPLACE_RE)),
            ReplaceReAll => Some(self.stand_in(term, args, REPLACE_RE_ALL)),
            Concat | Len | Lt | Le | Substr | IndexOf | PrefixOf | SuffixOf | Contains | Replace
            | ReplaceAll => None,
            IsDigit | ToCode | FromCode | ToInt | FromInt => None,
        }
    }

    fn concatenation(&self, parts: &[Z3_ast]) -> Option<Z3_ast> {
        if let [only] = parts {
            Some(*only)
        } else {
            z3!(Z3_mk_seq_concat(self.c, parts.len() as u32, parts.as_ptr()))
        }
    }

    /// Notes `lemma` if `term` takes an element from a reverse.
    fn mirror(&mut self, term: Term, lemma: &str) -> Option<()> {
        let (pool, &[whole, index]) = (self.pool, self.pool.args(term)) else { return None };
        if !matches!(pool.op(whole), Op::Seq(SeqOp::Rev) | Op::Str(StrOp::Rev)) {
            return Some(());
        }
        self.lemma(term, lemma, &[whole, pool.args(whole)[0], index].map(|part| self.written(part)))
    }

    /// `term`, which reverses or changes case, with stand-ins only for the parts that it cannot be moved into.
    fn viewed(&mut self, term: Term) -> Option<Z3_ast> {
        self.loosely(term, |writer| writer.through(term, View::default(), term, &mut { MOST_PARTS }))
    }

    /// `part` of `owner` under `view`.
    fn through(&mut self, owner: Term, view: View, part: Term, budget: &mut usize) -> Option<Z3_ast> {
        let (c, pool) = (self.c, self.pool);
        let forwards = View { is_reversed: false, ..view };
        *budget = budget.saturating_sub(1);
        match (pool.op(part), pool.args(part)) {
            _ if *budget == 0 => self.opaque(owner, view, part),
            (Op::Seq(SeqOp::Rev) | Op::Str(StrOp::Rev), &[inner]) => {
                self.through(owner, View { is_reversed: !view.is_reversed, ..view }, inner, budget)
            }
            (Op::Str(case @ (StrOp::ToUpper | StrOp::ToLower)), &[inner]) => {
                self.through(owner, View { case: view.case.or(Some(case)), ..view }, inner, budget)
            }
            (Op::Seq(SeqOp::Concat) | Op::Str(StrOp::Concat), inner) => {
                let parts = inner.iter().map(|&inner| self.through(owner, view, inner, budget));
                let mut parts: Vec<Z3_ast> = parts.collect::<Option<_>>()?;
                if view.is_reversed {
                    parts.reverse();
                }
                self.concatenation(&parts)
            }
            (Op::Ite, &[test, then, otherwise]) => {
                let [then, otherwise] =
                    [then, otherwise].map(|branch| self.through(owner, view, branch, budget));
                z3!(Z3_mk_ite(c, self.written(test), then?, otherwise?))
            }
            (Op::Seq(SeqOp::Empty(_) | SeqOp::Unit | SeqOp::At), _) => Some(self.written(part)),
            (Op::Str(StrOp::At), &[whole, index]) => {
                let whole = self.through(owner, forwards, whole, budget)?;
                z3!(Z3_mk_seq_at(c, whole, self.written(index)))
            }
            (Op::Str(StrOp::Substr), &[whole, start, length]) => {
                let whole = self.through(owner, forwards, whole, budget)?;
                let taken = z3!(Z3_mk_seq_extract(c, whole, self.written(start), self.written(length)))?;
                if view.is_reversed { self.function_of(owner, StrOp::Rev, taken) } else { Some(taken) }
            }
            _ => self.opaque(owner, view, part),
        }
    }

    /// The same for a part that is taken whole.
    fn opaque(&mut self, owner: Term, view: View, part: Term) -> Option<Z3_ast> {
        let mut changes = view.case.into_iter().chain(view.is_reversed.then_some(StrOp::Rev));
        match self.pool.value(part) {
            Some(text) => {
                let changed = changes.fold(text.clone(), |text, op| apply(Op::Str(op), [text].iter()));
                self.constant(&changed, Sort::String)
            }
            None => changes.try_fold(self.written(part), |part, op| self.function_of(owner, op, part)),
        }
    }

    /// The stand-in for `op` on `argument`.
    fn function_of(&mut self, owner: Term, op: StrOp, argument: Z3_ast) -> Option<Z3_ast> {
        let result = self.uninterpreted(Op::Str(op), &[argument], z3!(Z3_get_sort(self.c, argument))?)?;
        let lemma = if op == StrOp::Rev { REVERSED } else { CASED };
        self.lemma(owner, lemma, &[result, argument]).and(Some(result))
    }
}
