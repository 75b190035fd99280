//! Sorts as they are written, and the commands that name them.

use alchemist_term::{Sort, SortId};

use crate::elaborate::Elaborator;
use crate::error::{Error, Result, quote};
use crate::limits::MAX_SORT_SIZE;
use crate::scope::Alias;
use crate::sexp::Node;
use crate::version::Version;
use crate::{builtin, float};

const BASIC: [(&str, Sort); 5] = [
    ("Int", Sort::Int),
    ("Bool", Sort::Bool),
    ("Real", Sort::Real),
    ("String", Sort::String),
    ("RegLan", Sort::RegLan),
];

fn too_large(node: Node) -> Error {
    Error::limit(node, "this sort", MAX_SORT_SIZE, "symbols")
}

impl Elaborator<'_> {
    /// The sort at `node`.
    #[inline(never)]
    pub fn sort(&mut self, node: Node) -> Result<Sort> {
        let sort = self.sort_under(node, &[], 0)?;
        self.complete_instances(node).and(Ok(sort))
    }

    /// Gives their constructors to the instances of datatypes that `node` has brought in.
    pub fn complete_instances(&mut self, node: Node) -> Result<()> {
        let what = "a datatype that recurs at ever larger arguments";
        if self.problem.pool.complete_instances() { Ok(()) } else { Err(Error::unsupported(node, what)) }
    }

    /// Checks that `sort`, which is written or implied at `node`, is within the limit.
    pub fn check_size(&self, node: Node, sort: Sort) -> Result<()> {
        self.problem.pool.sort_size(sort, MAX_SORT_SIZE).map(drop).ok_or_else(|| too_large(node))
    }

    /// The sort at `node`, which lies `depth` deep in an alias or a datatype with `params`.
    pub fn sort_under(&mut self, node: Node, params: &[(&str, Sort)], depth: usize) -> Result<Sort> {
        let tree = self.tree;
        tree.spend(node, 1)?;
        let (head, operands) = match *tree.items(node) {
            _ if depth > MAX_SORT_SIZE => return Err(too_large(node)),
            [mark, head, ref indices @ ..] if tree.text(mark) == "_" => (head, indices),
            [head, ref operands @ ..] if !operands.is_empty() => (head, operands),
            _ => (node, &[][..]),
        };
        let name = tree.symbol(head).ok_or_else(|| tree.expected(node, "a sort"))?;
        let among = |sorts: &[(&str, Sort)]| {
            sorts.iter().find(|sort| sort.0 == name).map(|&(_, body)| Alias { params: Vec::new(), body })
        };
        let alias = among(params)
            .filter(|_| operands.is_empty())
            .or_else(|| self.problem.scope.sorts.get(name).cloned())
            .or_else(|| among(&BASIC))
            .or_else(|| self.named_float_sort(name).map(|body| Alias { params: Vec::new(), body }));
        let sort = match (alias, name, operands) {
            (Some(alias), ..) if alias.params.len() == operands.len() => {
                let args = self.sorts_under(operands, params, depth)?;
                self.problem.pool.substitute_sort(alias.body, &alias.params, &args)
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
            (None, "FloatingPoint", _) => self.float_sort(node, operands)?,
            (None, "Array", &[index, element]) => {
                let index = self.sort_under(index, params, depth + 1)?;
                let element = self.sort_under(element, params, depth + 1)?;
                Sort::Array(self.problem.pool.array(index, element))
            }
            (None, "Array", _) => return Err(tree.expected(node, "`(Array SORT SORT)`")),
            (None, "Seq" | "Set", &[element]) => {
                let element = self.sort_under(element, params, depth + 1)?;
                let id = self.problem.pool.elements(element);
                if name == "Seq" { Sort::Seq(id) } else { Sort::Set(id) }
            }
            (None, "Seq" | "Set", _) => return Err(tree.expected(node, &quote(&format!("({name} SORT)")))),
            (None, "->", [.., _, _]) => {
                let sorts = self.sorts_under(operands, params, depth)?;
                self.problem.scope.is_higher_order = true;
                self.problem.pool.function_sort(&sorts[..sorts.len() - 1], sorts[sorts.len() - 1])
            }
            (None, "->", _) => return Err(tree.expected(node, "`(-> SORT... SORT)`")),
            (None, "Tuple", _) | (None, "UnitTuple", []) => {
                let sorts = self.sorts_under(operands, params, depth)?;
                let constructor = self.problem.pool.tuple(&sorts);
                Sort::Declared(self.problem.pool.constructor(constructor).datatype)
            }
            (None, ..) => return Err(self.unknown_sort(head, name)),
        };
        self.check_size(node, sort).and(Ok(sort))
    }

    /// The same for the operands of a sort that lies `depth` deep.
    fn sorts_under(&mut self, nodes: &[Node], params: &[(&str, Sort)], depth: usize) -> Result<Vec<Sort>> {
        if let Some(&extra) = nodes.get(MAX_SORT_SIZE) {
            return Err(too_large(extra));
        }
        nodes.iter().map(|&node| self.sort_under(node, params, depth + 1)).collect()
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
            declared.chain(BASIC.iter().chain(&float::SORTS).map(|sort| sort.0)).chain([
                "BitVec",
                "FloatingPoint",
                "Array",
                "Seq",
                "Set",
                "Tuple",
            ]),
        )
    }

    fn name_sort(&mut self, node: Node, alias: Alias) -> Result<()> {
        let name = self.tree.name(node)?;
        self.hide_float_sort(name);
        let is_basic = BASIC.iter().any(|sort| sort.0 == name);
        if is_basic || self.problem.scope.sorts.insert(name.into(), alias).is_some() {
            return Err(Error::mistake(node, format!("the sort {} is already declared", quote(name))));
        }
        Ok(())
    }

    /// Adds a sort with so many parameters, which is distinct from every other.
    pub fn declare_sort(&mut self, name: Node, arity: usize) -> Result<SortId> {
        if arity >= MAX_SORT_SIZE {
            return Err(too_large(name));
        }
        let id = self.problem.pool.declare_family(self.tree.name(name)?, arity);
        let params = self.problem.pool.sort_args(id).to_vec();
        self.name_sort(name, Alias { params, body: Sort::Declared(id) }).and(Ok(id))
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
