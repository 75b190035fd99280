//! Datatypes, declared to Z3 as text: the C API of 4.8.12 cannot say that one recurs through an array.

use alchemist_term::{Op, Pool, Sort, SortId};
use indexmap::IndexSet;
use itertools::Itertools;
use z3_sys::Z3_sort;

use crate::write::Writer;

/// The sorts that one `declare-datatypes` mentions.
struct Group {
    /// Those that it declares.
    members: IndexSet<SortId>,
    /// Those that Z3 is handed ready made.
    given: IndexSet<Sort>,
    /// Sets its names apart from those of every other group.
    number: i32,
}

impl Writer<'_> {
    /// Declares `first` together with the datatypes that it recurs through.
    pub fn datatypes(&mut self, first: SortId) -> Option<Z3_sort> {
        let group = self.group(first);
        let given = group.given.iter().map(|&sort| Some((group.name(self.pool, sort), self.sort(sort)?)));
        let given: Vec<_> = given.collect::<Option<_>>()?;
        let terms = self.parse(&group.script(self.pool), &given)?;
        for (&datatype, term) in group.members.iter().zip(terms) {
            self.adopt(datatype, z3!(Z3_get_sort(self.c, term))?)?;
        }
        self.known.sorts.get(&Sort::Declared(first)).copied()
    }

    /// Only a cycle may be declared at once: Z3 lets no member of a group be an array's index.
    fn group(&mut self, first: SortId) -> Group {
        let pool = self.pool;
        let reached = closure(first, |id| {
            let is_new = |sort: &Sort| !self.known.sorts.contains_key(sort);
            let declared = |sort| if let Sort::Declared(id) = sort { Some(id) } else { None };
            field_sorts(pool, id).into_iter().filter(is_new).filter_map(declared).collect()
        });
        let users =
            reached.iter().flat_map(|&id| field_sorts(pool, id).into_iter().map(move |sort| (sort, id)));
        let users = users.into_group_map();
        let members = closure(first, |id| users.get(&Sort::Declared(id)).cloned().unwrap_or_default());
        let is_given = |sort: &Sort| !matches!(sort, Sort::Declared(id) if members.contains(id));
        let given = members.iter().flat_map(|&id| field_sorts(pool, id)).filter(is_given).collect();
        Group { members, given, number: self.number() }
    }

    /// Notes that Z3 has `datatype` as `sort`, with its constructors, testers and selectors.
    fn adopt(&mut self, datatype: SortId, sort: Z3_sort) -> Option<()> {
        let c = self.c;
        self.known.sorts.insert(Sort::Declared(datatype), sort);
        for (&id, position) in self.pool.constructors(datatype).iter().zip(0..) {
            let arity = self.pool.constructor(id).fields.len();
            self.remember(
                (Op::Construct(id), arity),
                z3!(Z3_get_datatype_sort_constructor(c, sort, position))?,
            );
            self.remember((Op::Is(id), 1), z3!(Z3_get_datatype_sort_recognizer(c, sort, position))?);
            for field in 0..arity as u32 {
                let selector = z3!(Z3_get_datatype_sort_constructor_accessor(c, sort, position, field))?;
                self.remember((Op::Field(id, field), 1), selector);
            }
        }
        Some(())
    }
}

/// `first`, and all that `next` leads to from there.
fn closure(first: SortId, next: impl Fn(SortId) -> Vec<SortId>) -> IndexSet<SortId> {
    let mut found = IndexSet::from([first]);
    let mut done = 0;
    while let Some(&id) = found.get_index(done) {
        found.extend(next(id));
        done += 1;
    }
    found
}

/// The sorts of the fields of `datatype`, with the parts of each array in its place.
fn field_sorts(pool: &Pool, datatype: SortId) -> Vec<Sort> {
    let fields = pool.constructors(datatype).iter().flat_map(|&id| &pool.constructor(id).fields);
    let mut waiting = fields.map(|field| field.1).collect_vec();
    let mut sorts = Vec::new();
    while let Some(sort) = waiting.pop() {
        match sort {
            Sort::Array(_) | Sort::Function(_) | Sort::Seq(_) | Sort::Set(_) => {
                waiting.extend(pool.sort_parts(sort))
            }
            _ => sorts.push(sort),
        }
    }
    sorts
}

impl Group {
    /// The declaration, and then an equation over each member, by which to find its sort.
    fn script(&self, pool: &Pool) -> String {
        let names = self.members.iter().map(|&id| self.name(pool, Sort::Declared(id))).collect_vec();
        let heads = names.iter().map(|name| format!("({name} 0)")).join("");
        let bodies = self.members.iter().map(|&id| self.constructors(pool, id)).join("");
        let probe = |name| format!("(declare-const {name}v {name})(assert (= {name}v {name}v))");
        format!("(declare-datatypes ({heads}) ({bodies})){}", names.iter().map(probe).join(""))
    }

    fn constructors(&self, pool: &Pool, datatype: SortId) -> String {
        let mut text = String::new();
        for (position, &id) in pool.constructors(datatype).iter().enumerate() {
            let name = format!("{}c{position}", self.name(pool, Sort::Declared(datatype)));
            let fields = pool.constructor(id).fields.iter().enumerate();
            let mut fields = fields.map(|(at, field)| format!(" ({name}f{at} {})", self.name(pool, field.1)));
            text += &format!("({name}{})", fields.join(""));
        }
        format!("({text})")
    }

    /// How the script writes `sort`.
    fn name(&self, pool: &Pool, sort: Sort) -> String {
        match (self.given.get_index_of(&sort), sort) {
            (Some(position), _) => format!("g{position}"),
            (None, Sort::Array(array) | Sort::Function(array)) => {
                let (index, element) = pool.array_parts(array);
                format!("(Array {} {})", self.name(pool, index), self.name(pool, element))
            }
            (None, Sort::Seq(id)) => format!("(Seq {})", self.name(pool, pool.element(id))),
            (None, Sort::Set(id)) => format!("(Array {} Bool)", self.name(pool, pool.element(id))),
            (None, Sort::Declared(id)) => {
                let position = self.members.get_index_of(&id).expect("a sort that is not given is a member");
                format!("d{}m{position}", self.number)
            }
            (None, _) => unreachable!("a theory's sort is given"),
        }
    }
}
