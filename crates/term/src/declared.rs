//! Declared sorts: datatypes, uninterpreted sorts, families of either, and tuples.
//!
//! A sort with parameters is a *family*. Each list of arguments makes an *instance* of it, which is a
//! declared sort like any other, so nothing that works on meanings need know of parameters.

use rustc_hash::FxHashMap;

use crate::{Constructor, ConstructorId, Pool, Sort, SortId};

/// A datatype that recurs at ever larger arguments has instances without end. No other needs so many at once.
const MOST_INSTANCES: usize = 256;

#[derive(Debug, Clone, Default)]
pub(crate) struct Declarations {
    sorts: Vec<Declared>,
    constructors: Vec<Constructor>,
    instances: FxHashMap<(SortId, Vec<Sort>), SortId>,
    /// The instances that have not been given their constructors.
    pending: Vec<SortId>,
    /// The family of tuples of each length.
    tuples: FxHashMap<usize, SortId>,
}

#[derive(Debug, Clone)]
struct Declared {
    name: String,
    constructors: Vec<ConstructorId>,
    /// A sort that is no instance of another is its own family.
    family: SortId,
    /// Those of a family are placeholders.
    args: Vec<Sort>,
}

impl Pool {
    fn declared(&self, sort: SortId) -> &Declared {
        &self.declarations.sorts[sort.0 as usize]
    }

    fn add_sort(&mut self, name: String, family: Option<SortId>, args: Vec<Sort>) -> SortId {
        let id = SortId(self.declarations.sorts.len() as u32);
        let family = family.unwrap_or(id);
        self.declarations.instances.insert((family, args.clone()), id);
        self.declarations.sorts.push(Declared { name, constructors: Vec::new(), family, args });
        id
    }

    /// Adds a sort. Giving it constructors makes it a datatype.
    pub fn declare_sort(&mut self, name: &str) -> SortId {
        self.declare_family(name, 0)
    }

    /// Adds a sort with so many parameters. Its [arguments](Pool::sort_args) are placeholders for them.
    pub fn declare_family(&mut self, name: &str, arity: usize) -> SortId {
        let params = (1..=arity).map(|at| Sort::Declared(self.declare_sort(&format!("T{at}")))).collect();
        self.add_sort(name.to_owned(), None, params)
    }

    /// Adds a constructor to its datatype.
    pub fn declare_constructor(&mut self, constructor: Constructor) -> ConstructorId {
        let Declarations { sorts, constructors, .. } = &mut self.declarations;
        let id = ConstructorId(constructors.len() as u32);
        sorts[constructor.datatype.0 as usize].constructors.push(id);
        constructors.push(constructor);
        id
    }

    /// The instance of `family` at `args`. If it is new, it has no constructors until
    /// [`complete_instances`](Pool::complete_instances), as its family may not have all of its own yet.
    pub fn instance(&mut self, family: SortId, args: &[Sort]) -> SortId {
        if let Some(&known) = self.declarations.instances.get(&(family, args.to_vec())) {
            return known;
        }
        let id = self.add_sort(self.sort_name(family).to_owned(), Some(family), args.to_vec());
        if self.is_tuple(id) {
            self.copy_constructors(id);
        } else {
            self.declarations.pending.push(id);
        }
        id
    }

    /// Gives each new instance its constructors, and says whether that came to an end.
    #[must_use]
    pub fn complete_instances(&mut self) -> bool {
        for _ in 0..MOST_INSTANCES + self.declarations.pending.len() {
            let Some(id) = self.declarations.pending.pop() else { return true };
            self.copy_constructors(id);
            if self.sort_size(Sort::Declared(id), MOST_INSTANCES).is_none() {
                break;
            }
        }
        std::mem::take(&mut self.declarations.pending).is_empty()
    }

    fn copy_constructors(&mut self, instance: SortId) {
        let family = self.declared(self.family(instance)).clone();
        let args = self.sort_args(instance).to_vec();
        for id in family.constructors {
            let mut constructor = Constructor { datatype: instance, ..self.constructor(id).clone() };
            for field in &mut constructor.fields {
                field.1 = self.substitute_sort(field.1, &family.args, &args);
            }
            self.declare_constructor(constructor);
        }
    }

    /// The constructor of tuples of these sorts.
    pub fn tuple(&mut self, sorts: &[Sort]) -> ConstructorId {
        if !self.declarations.tuples.contains_key(&sorts.len()) {
            let datatype = self.declare_family("Tuple", sorts.len());
            let fields = self.sort_args(datatype).iter().map(|&sort| (String::new(), sort)).collect();
            self.declare_constructor(Constructor { name: "tuple".to_owned(), datatype, fields });
            self.declarations.tuples.insert(sorts.len(), datatype);
        }
        let instance = self.instance(self.declarations.tuples[&sorts.len()], sorts);
        self.constructors(instance)[0]
    }

    /// Whether `sort` is one of tuples.
    pub fn is_tuple(&self, sort: SortId) -> bool {
        self.declarations.tuples.get(&self.sort_args(sort).len()) == Some(&self.family(sort))
    }

    /// The name of a declared sort, without its arguments.
    pub fn sort_name(&self, sort: SortId) -> &str {
        &self.declared(sort).name
    }

    /// The family that `sort` is an instance of, or else itself.
    pub fn family(&self, sort: SortId) -> SortId {
        self.declared(sort).family
    }

    /// The arguments of an instance, or the placeholders of a family.
    pub fn sort_args(&self, sort: SortId) -> &[Sort] {
        &self.declared(sort).args
    }

    /// The constructors of a declared sort.
    pub fn constructors(&self, sort: SortId) -> &[ConstructorId] {
        &self.declared(sort).constructors
    }

    /// What is known of `constructor`.
    pub fn constructor(&self, constructor: ConstructorId) -> &Constructor {
        &self.declarations.constructors[constructor.0 as usize]
    }

    /// The constructor of `sort` that is written as `constructor` is, if both are of one family.
    pub fn counterpart(&self, constructor: ConstructorId, sort: Sort) -> Option<ConstructorId> {
        let Sort::Declared(instance) = sort else { return None };
        let own = self.constructor(constructor).datatype;
        if own == instance {
            return Some(constructor);
        }
        let position = self.constructors(own).binary_search(&constructor).ok()?;
        let counterpart = self.constructors(instance).get(position).copied();
        counterpart.filter(|_| self.family(own) == self.family(instance))
    }

    /// Whether the sorts of its arguments leave that of `constructor` open, as for the `nil` of any list.
    pub fn is_ambiguous(&self, constructor: ConstructorId) -> bool {
        let family = self.family(self.constructor(constructor).datatype);
        let Some(general) = self.counterpart(constructor, Sort::Declared(family)) else { return false };
        let fields = &self.constructor(general).fields;
        let is_settled = |&param: &Sort| fields.iter().any(|field| self.sort_mentions(field.1, param));
        !self.sort_args(family).iter().all(is_settled)
    }
}
