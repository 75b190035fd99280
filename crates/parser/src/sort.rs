//! Sorts as they are written, and the commands that name them.

use alchemist_term::{Pool, Sort, SortId};

use crate::builtin;
use crate::elaborate::Elaborator;
use crate::error::{Error, Result, quote};
use crate::limits::MAX_SORT_SIZE;
use crate::scope::Alias;
use crate::sexp::Node;
use crate::version::Version;

const BASIC: [(&str, Sort); 5] = [
    ("Int", Sort::Int),
    ("Bool", Sort::Bool),
    ("Real", Sort::Real),
    ("String", Sort::String),
    ("RegLan", Sort::RegLan),
];

fn size(pool: &Pool, sort: Sort) -> usize {
    let Sort::Array(array) = sort else { return 1 };
    let (index, element) = pool.array_parts(array);
    1 + size(pool, index) + size(pool, element)
}

fn substitute(pool: &mut Pool, sort: Sort, params: &[Sort], args: &[Sort]) -> Sort {
    let Sort::Array(array) = sort else {
        return params.iter().position(|&param| param == sort).map_or(sort, |position| args[position]);
    };
    let (index, element) = pool.array_parts(array);
    let [index, element] = [index, element].map(|part| substitute(pool, part, params, args));
    Sort::Array(pool.array(index, element))
}

impl Elaborator<'_> {
    /// The sort at `node`.
    #[inline(never)]
    pub fn sort(&mut self, node: Node) -> Result<Sort> {
        self.sort_under(node, &[], 0)
    }

    /// The sort at `node`, which lies `depth` deep in the body of an alias with `params`.
    fn sort_under(&mut self, node: Node, params: &[(&str, Sort)], depth: usize) -> Result<Sort> {
        let tree = self.tree;
        tree.spend(node, 1)?;
        let too_large = || Error::limit(node, "this sort", MAX_SORT_SIZE, "symbols");
        let (head, operands) = match *tree.items(node) {
            _ if depth > MAX_SORT_SIZE => return Err(too_large()),
            [mark, head, ref indices @ ..] if tree.text(mark) == "_" => (head, indices),
            [head, ref operands @ ..] if !operands.is_empty() => (head, operands),
            _ => (node, &[][..]),
        };
        let name = tree.symbol(head).ok_or_else(|| tree.expected(node, "a sort"))?;
        let among = |sorts: &[(&str, Sort)]| {
            sorts.iter().find(|sort| sort.0 == name).map(|&(_, body)| Alias { params: Vec::new(), body })
        };
        let alias =
            among(params).or_else(|| self.problem.scope.sorts.get(name).cloned()).or_else(|| among(&BASIC));
        let sort = match (alias, name, operands) {
            (Some(alias), ..) if alias.params.len() == operands.len() => {
                let args = operands.iter().map(|&operand| self.sort_under(operand, params, depth + 1));
                let args = args.collect::<Result<Vec<_>>>()?;
                substitute(&mut self.problem.pool, alias.body, &alias.params, &args)
            }
            (Some(alias), ..) => {
                let form = format!("{name}{}", " SORT".repeat(alias.params.len()));
                let form = if alias.params.is_empty() { form } else { format!("({form})") };
                return Err(tree.expected(node, &quote(&form)));
            }
            (None, "BitVec", &[width]) => {
                let is_indexed = tree.text(tree.items(node)[0]) == "_";
                self.note_version(if is_indexed { Version::Later } else { Version::One });
                Sort::BitVec(self.width(width)?)
            }
            (None, "BitVec", _) => return Err(tree.expected(node, "`(_ BitVec WIDTH)`")),
            (None, "Array", &[index, element]) => {
                let index = self.sort_under(index, params, depth + 1)?;
                let element = self.sort_under(element, params, depth + 1)?;
                Sort::Array(self.problem.pool.array(index, element))
            }
            (None, "Array", _) => return Err(tree.expected(node, "`(Array SORT SORT)`")),
            (None, ..) => return Err(self.unknown_sort(head, name)),
        };
        if size(&self.problem.pool, sort) > MAX_SORT_SIZE { Err(too_large()) } else { Ok(sort) }
    }

    fn unknown_sort(&self, node: Node, name: &str) -> Error {
        if let Some(theory) = builtin::unsupported(name) {
            return Error::unsupported(node, &format!("the sort {} ({theory})", quote(name)));
        }
        let declared = self.problem.scope.sorts.keys().map(|name| &**name);
        Error::unknown(
            node,
            "sort",
            name,
            declared.chain(BASIC.map(|sort| sort.0)).chain(["BitVec", "Array"]),
        )
    }

    fn name_sort(&mut self, node: Node, alias: Alias) -> Result<()> {
        let name = self.tree.name(node)?;
        let is_basic = BASIC.iter().any(|sort| sort.0 == name);
        if is_basic || self.problem.scope.sorts.insert(name.into(), alias).is_some() {
            return Err(Error::mistake(node, format!("the sort {} is already declared", quote(name))));
        }
        Ok(())
    }

    /// Adds a sort that is distinct from every other.
    pub fn declare_sort(&mut self, name: Node, arity: Option<Node>) -> Result<SortId> {
        if let Some(arity) = arity
            && !self.natural(arity)?.is_zero()
        {
            return Err(Error::unsupported(arity, "a declared sort with parameters"));
        }
        let id = self.problem.pool.declare_sort(self.tree.name(name)?);
        self.name_sort(name, Alias { params: Vec::new(), body: Sort::Declared(id) }).and(Ok(id))
    }

    /// Adds an alias.
    pub fn define_sort(&mut self, name: Node, params: &[Node], body: Node) -> Result<()> {
        let tree = self.tree;
        if let (Some(("Enum", &[values])), []) = (tree.form(body), params) {
            self.note_version(Version::One);
            return self.declare_enumeration(name, values);
        }
        let placeholder = |&param| {
            tree.name(param).map(|name| (name, Sort::Declared(self.problem.pool.declare_sort(name))))
        };
        let params = params.iter().map(placeholder).collect::<Result<Vec<_>>>()?;
        let body = self.sort_under(body, &params, 0)?;
        self.name_sort(name, Alias { params: params.iter().map(|param| param.1).collect(), body })
    }
}
