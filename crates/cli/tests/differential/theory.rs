//! The sorts and operators from which random terms are made.

use fastrand::Rng;

/// Terms, each with the letter of its sort.
pub type Leaves = Vec<(char, String)>;

/// Each operator is written as a term whose holes, such as `<I>`, name the sorts of its arguments.
pub struct Theory {
    pub logic: &'static str,
    pub declarations: &'static str,
    /// One letter each.
    pub sorts: &'static str,
    pub operators: &'static [&'static str],
}

const CORE: &str = "B (and <B> <B>); B (or <B> <B>); B (not <B>); B (xor <B> <B>); B (=> <B> <B>)";
const INTEGERS: &str = "I (+ <I> <I>); I (- <I> <I>); I (- <I>); I (* 3 <I>); I (div <I> 2); I (mod <I> 3);
    I (abs <I>); B (<= <I> <I>); B (< <I> <I>); B (distinct <I> <I>)";
const PRODUCTS: &str = "I (* <I> <I>); I (div <I> <I>); I (mod <I> <I>)";
const REALS: &str =
    "R (+ <R> <R>); R (- <R> <R>); R (* 0.5 <R>); R (/ <R> 3.0); B (< <R> <R>); B (>= <R> <R>)";
const MIXED: &str = "R (to_real <I>); I (to_int <R>); B (is_int <R>); R (* <R> <R>); R (/ <R> <R>)";
const BITS: &str = "V (bvnot <V>); V (bvneg <V>); V (bvand <V> <V>); V (bvor <V> <V>); V (bvxor <V> <V>);
    V (bvadd <V> <V>); V (bvsub <V> <V>); V (bvmul <V> <V>); V (bvudiv <V> <V>); V (bvurem <V> <V>);
    V (bvsdiv <V> <V>); V (bvsrem <V> <V>); V (bvsmod <V> <V>); V (bvshl <V> <V>); V (bvlshr <V> <V>);
    V (bvashr <V> <V>); V ((_ rotate_left 1) <V>); B (bvult <V> <V>); B (bvsle <V> <V>)";
const STRINGS: &str = "S (str.++ <S> <S>); S (str.at <S> <I>); S (str.substr <S> <I> <I>);
    S (str.replace <S> <S> <S>); S (str.from_int <I>); I (str.len <S>); I (str.to_int <S>);
    I (str.indexof <S> <S> <I>); I (+ <I> <I>); B (str.prefixof <S> <S>); B (str.contains <S> <S>);
    B (str.<= <S> <S>); B (str.in_re <S> (re.* (re.range \"a\" \"c\")))";
const ARRAYS: &str = "A (store <A> <I> <I>); I (select <A> <I>)";
const MATRICES: &str = "N (store <N> <I> <A>); A (select <N> <I>)";
const MEMORIES: &str = "M (store <M> <V> <V>); V (select <M> <V>)";
/// Two stores can cover such an array, so that its default no longer shows.
const SWITCHES: &str = "T (store <T> <B> <B>); B (select <T> <B>)";
const LISTS: &str = "L (cons <I> <L>); L (tail <L>); I (head <L>); B ((_ is nil) <L>)";
const LIST: &str = "(declare-datatype List ((nil) (cons (head Int) (tail List))))";
const OVERFLOWS: &str = "B (bvuaddo <V> <V>); B (bvsaddo <V> <V>); B (bvusubo <V> <V>); B (bvssubo <V> <V>);
    B (bvnego <V>); B (bvsdivo <V> <V>); V (bvadd <V> <V>); V (bvnot <V>)";
const EDITS: &str = "S (str.to_upper <S>); S (str.to_lower <S>); S (str.rev <S>); S (str.update <S> <I> <S>);
    S (str.replace_re_all <S> (re.range \"a\" \"b\") <S>); S (str.++ <S> <S>); I (str.len <S>)";
const FLOATS: &str = "F (fp.neg <F>); F (fp.abs <F>); F (fp.add RNE <F> <F>); F (fp.sub RTZ <F> <F>);
    F (fp.mul RTP <F> <F>); F (fp.min <F> <F>); F (fp.roundToIntegral RNA <F>); B (fp.lt <F> <F>);
    B (fp.eq <F> <F>); B (fp.isNaN <F>); B (fp.isNegative <F>)";
const SEQUENCES: &str = "Q (seq.unit <I>); Q (seq.++ <Q> <Q>); Q (seq.extract <Q> <I> <I>); Q (seq.rev <Q>);
    Q (seq.update <Q> <I> <Q>); I (seq.len <Q>); I (seq.nth <Q> <I>); I (+ <I> <I>); B (seq.prefixof <Q> <Q>)";
const SETS: &str =
    "Z (set.singleton <I>); Z (set.insert <I> <Z>); Z (set.union <Z> <Z>); Z (set.inter <Z> <Z>);
    Z (set.minus <Z> <Z>); I (set.card <Z>); I (+ <I> <I>); B (set.member <I> <Z>); B (set.subset <Z> <Z>)";

pub const THEORIES: &[Theory] = &[
    Theory { logic: "ALL", declarations: "", sorts: "B", operators: &[CORE] },
    Theory { logic: "LIA", declarations: "", sorts: "IIB", operators: &[CORE, INTEGERS] },
    Theory { logic: "LIA", declarations: "", sorts: "IIIB", operators: &[INTEGERS] },
    Theory { logic: "NIA", declarations: "", sorts: "IIB", operators: &[INTEGERS, PRODUCTS] },
    Theory { logic: "LRA", declarations: "", sorts: "RRB", operators: &[CORE, REALS] },
    Theory { logic: "ALL", declarations: "", sorts: "IRB", operators: &[INTEGERS, REALS, MIXED] },
    Theory { logic: "BV", declarations: "", sorts: "VVVB", operators: &[BITS] },
    Theory { logic: "SLIA", declarations: "", sorts: "SSIB", operators: &[STRINGS] },
    Theory { logic: "ALL", declarations: "", sorts: "AIB", operators: &[INTEGERS, ARRAYS] },
    Theory { logic: "ALIA", declarations: "", sorts: "NAIB", operators: &[INTEGERS, ARRAYS, MATRICES] },
    Theory { logic: "ABV", declarations: "", sorts: "MVVB", operators: &[BITS, MEMORIES] },
    Theory { logic: "ALL", declarations: "", sorts: "TAIB", operators: &[CORE, ARRAYS, SWITCHES] },
    Theory { logic: "ALL", declarations: LIST, sorts: "LIB", operators: &[INTEGERS, LISTS] },
    Theory { logic: "BV", declarations: "", sorts: "VVB", operators: &[CORE, OVERFLOWS] },
    Theory { logic: "SLIA", declarations: "", sorts: "SSIB", operators: &[EDITS] },
    Theory { logic: "FP", declarations: "", sorts: "FFB", operators: &[FLOATS] },
    Theory { logic: "ALL", declarations: "", sorts: "QQIB", operators: &[SEQUENCES] },
    Theory { logic: "ALL", declarations: "", sorts: "ZZIB", operators: &[SETS] },
];

/// A theory with a width for its bit-vectors, and some of its operators.
pub struct Language {
    width: usize,
    pub sorts: Vec<char>,
    pub rules: Vec<(char, String)>,
}

impl Language {
    pub fn new(rng: &mut Rng, theory: &Theory) -> Language {
        let all = theory.operators.iter().flat_map(|group| group.split(';')).map(str::trim);
        let mut rules: Vec<_> =
            all.map(|rule| (char::from(rule.as_bytes()[0]), rule[2..].to_owned())).collect();
        let sorts: Vec<char> = theory.sorts.chars().collect();
        for sort in "BIRVSANMTLFQZ".chars().filter(|sort| sorts.contains(sort)) {
            rules.extend([
                (sort, format!("(ite <B> <{sort}> <{sort}>)")),
                ('B', format!("(= <{sort}> <{sort}>)")),
            ]);
        }
        rules.retain(|_| rng.u8(..3) > 0);
        Language { width: [1, 4, 8, 32, 64, 65][rng.usize(..6)], sorts, rules }
    }

    pub fn any_sort(&self, rng: &mut Rng) -> char {
        self.sorts[rng.usize(..self.sorts.len())]
    }

    pub fn sort(&self, sort: char) -> String {
        match sort {
            'B' => "Bool".to_owned(),
            'I' => "Int".to_owned(),
            'R' => "Real".to_owned(),
            'S' => "String".to_owned(),
            'L' => "List".to_owned(),
            'F' => "(_ FloatingPoint 4 5)".to_owned(),
            'Q' => "(Seq Int)".to_owned(),
            'Z' => "(Set Int)".to_owned(),
            'V' => format!("(_ BitVec {})", self.width),
            _ => {
                let [index, element] = array_parts(sort);
                format!("(Array {} {})", self.sort(index), self.sort(element))
            }
        }
    }

    pub fn constant(&self, rng: &mut Rng, sort: char) -> String {
        let mut pick = |choices: &[&str]| choices[rng.usize(..choices.len())].to_owned();
        match sort {
            'B' => pick(&["true", "false"]),
            'I' => pick(&["0", "1", "2", "3", "7", "(- 1)", "(- 4)", "100", "18446744073709551616"]),
            'R' => pick(&["0.0", "1.0", "2.5", "0.1", "(- 1.0)", "(- 0.75)", "40.0"]),
            'S' => pick(&["\"\"", "\"a\"", "\"abc\"", "\"12\"", "\"b a\"", "\"\"\"\"", "\"\\u{e9}a\""]),
            'L' => pick(&["nil", "(cons 0 nil)", "(cons 7 (cons 1 nil))"]),
            'F' => pick(&[
                "(_ +zero 4 5)",
                "(_ -zero 4 5)",
                "(_ +oo 4 5)",
                "(_ NaN 4 5)",
                "(fp #b0 #b0111 #b0000)",
                "(fp #b1 #b1000 #b0101)",
                "(fp #b0 #b0000 #b0011)",
            ]),
            'Q' => pick(&["(as seq.empty (Seq Int))", "(seq.unit 1)", "(seq.++ (seq.unit 2) (seq.unit 0))"]),
            'Z' => pick(&[
                "(as set.empty (Set Int))",
                "(set.singleton 1)",
                "(set.union (set.singleton 0) (set.singleton 2))",
            ]),
            'V' => {
                let ones = [0, 1, 4, 8][rng.usize(..4)];
                let bits = (0..self.width).map(|_| if rng.u8(..8) < ones { '1' } else { '0' });
                format!("#b{}", bits.collect::<String>())
            }
            _ => {
                let [index, element] = array_parts(sort);
                let mut array = format!("((as const {}) {})", self.sort(sort), self.constant(rng, element));
                for _ in 0..rng.usize(..3) {
                    array = format!(
                        "(store {array} {} {})",
                        self.constant(rng, index),
                        self.constant(rng, element)
                    );
                }
                array
            }
        }
    }

    /// A term of `sort` over `leaves`, with a constant where none suits.
    pub fn term(&self, rng: &mut Rng, sort: char, depth: usize, leaves: &[(char, String)]) -> String {
        let mut pick = |from: &[(char, String)]| {
            let own: Vec<&String> = from.iter().filter(|item| item.0 == sort).map(|item| &item.1).collect();
            rng.choice(own).cloned()
        };
        let Some(mut term) = pick(&self.rules).filter(|_| depth > 0) else {
            return pick(leaves).unwrap_or_else(|| self.constant(rng, sort));
        };
        for sort in holes(&term.clone()) {
            let depth = rng.usize(..depth);
            term = term.replacen(&format!("<{sort}>"), &self.term(rng, sort, depth, leaves), 1);
        }
        term
    }
}

/// The sorts of an array's indices and elements.
fn array_parts(sort: char) -> [char; 2] {
    match sort {
        'A' => ['I', 'I'],
        'N' => ['I', 'A'],
        'M' => ['V', 'V'],
        'T' => ['B', 'B'],
        _ => panic!("{sort} is no sort of arrays"),
    }
}

/// The sorts of the holes of `rule`, from left to right.
pub fn holes(rule: &str) -> impl Iterator<Item = char> {
    rule.as_bytes()
        .windows(3)
        .filter(|text| text[0] == b'<' && text[2] == b'>')
        .map(|text| char::from(text[1]))
}
