//! The flags that verifiers pass to cvc5.

use std::ffi::OsString;

use clap::Args;

/// The flags that ask for what we always do, or for replies to commands that we do not have. Each list has names,
/// with or without `no-` before them, and a `*` stands for any ending.
const NEEDLESS: &str = "sygus incremental strings-exp fp-exp arrays-exp sets-exp datatypes-exp arith-exp uf-ho-exp \
    fp sets-ext force-logic produce-* check-synth-sol check-abducts check-interpolants check-models \
    check-unsat-cores dag-thresh interactive strict-parsing parsing-mode type-checking verbosity \
    bv-print-consts-as-indexed-symbols early-exit output-lang output-language regular-output-channel proof-format-mode \
    term-sort-overload safe-mode expr-depth";
/// The flags that tune cvc5's own search.
const TUNING: &str = "sygus-* rlimit rlimit-per reproducible-resource-limit ackermann arith-* arrays-* bitblast \
    bitwise-eq bool-to-bv bv-* cbqi* cegis-sample cegqi* cond-var-split-quant conjecture-gen* decision \
    decision-mode dio-* dt-* e-matching ee-mode enum-inst* ext-rew* finite-model-find fmf-* fp-lazy-wb \
    full-saturate-quant full-sygus-verify ho-* iand-mode ieval inst-* int-wf-ind ite-* jh-* learned-rewrite \
    macros-quant* mbqi* miniscope-quant* multi-trigger-* new-prop nl-* pre-skolem-quant* prenex-quant* quant-* \
    random-freq re-elim re-inter-mode relational-triggers relevant-triggers repeat-simp sat-random-seed \
    sat-solver seq-array sets-proxy-lemmas simplification* solve-bv-as-int sort-inference static-learning \
    strings-* symmetry-breaker tc-mode term-db-mode theoryof-mode trigger-* uf-* unconstrained-simp use-approx \
    use-soi user-pat var-elim-quant var-ineq-elim-quant";
/// Those of them that take a value, which may be the next argument.
const VALUED: &str = "safe-mode expr-depth output-lang output-language regular-output-channel proof-format-mode \
    force-logic dag-thresh parsing-mode verbosity rlimit rlimit-per reproducible-resource-limit \
    arith-prop arith-prop-clauses arrays-prop bitblast bool-to-bv bv-sat-solver bv-solver cbqi-mode cegis-sample \
    cegqi-bv-ineq cond-var-split-quant conjecture-gen-gt-enum conjecture-gen-max-depth conjecture-gen-per-round \
    decision decision-mode dio-turns ee-mode enum-inst-limit ext-rew-prep fmf-mbqi fmf-type-completion-thresh \
    iand-mode ieval inst-max-level inst-max-rounds inst-when inst-when-phase ite-lift-quant jh-skolem \
    jh-skolem-rlv macros-quant-mode mbqi-check-timeout miniscope-quant nl-cov-lift nl-cov-linear-model \
    nl-cov-proj nl-ext nl-ext-tf-taylor-deg nl-rlv pre-skolem-quant prenex-quant quant-dsplit quant-rep-mode \
    random-freq re-elim re-inter-mode sat-random-seed sat-solver seq-array simplification simplification-mode \
    solve-bv-as-int strings-model-max-len strings-process-loop-mode tc-mode term-db-mode theoryof-mode \
    trigger-active-sel trigger-sel uf-ss uf-ss-abort-card user-pat sygus-enum sygus-enum-fast-num-consts \
    sygus-enum-random-p sygus-eval-unfold sygus-expr-miner-check-timeout sygus-fair sygus-filter-sol \
    sygus-grammar-cons sygus-inference sygus-inst-mode sygus-inst-scope sygus-inst-term-sel sygus-inv-templ \
    sygus-out sygus-pbe-multi-fair-diff sygus-query-gen sygus-query-gen-dump-files sygus-query-gen-thresh \
    sygus-rec-fun-eval-limit sygus-repair-const-timeout sygus-rewriter sygus-rr-synth-input-nvars sygus-samples \
    sygus-si sygus-si-rcons sygus-si-rcons-limit sygus-si-rcons-p sygus-simple-sym-break sygus-unif-pi \
    sygus-verify-inst-max-rounds sygus-verify-timeout";
/// The flags that [`Flags`] has, though the lists above would match them.
const HONOURED: &str = "sygus-abort-size sygus-stream";
/// The flags that are refused, each list with the reason.
const REFUSED: [(&str, &str); 3] = [
    ("dump-* output print-* preprocess-only", "would change what is printed"),
    (
        "strings-alpha-card solve-int-as-bv solve-real-as-int global-negate",
        "would change what the problem means",
    ),
    ("interpolants-mode", "would change which symbols an interpolant may read"),
];

#[derive(Args)]
#[command(next_help_heading = "In the place of cvc5")]
pub struct Flags {
    /// Answer `fail` once the whole run has taken this long; 0 is no limit
    #[arg(long, value_name = "MS")]
    pub tlimit: Option<u64>,

    /// The same for each check-synth
    #[arg(long, value_name = "MS")]
    pub tlimit_per: Option<u64>,

    /// Print further solutions of each check-synth until none is found
    #[arg(long, num_args = 0..=1, require_equals = true, value_name = "BOOL", hide_possible_values = true)]
    #[arg(default_value_t = false, default_missing_value = "true", hide_default_value = true)]
    pub sygus_stream: bool,

    /// Answer `fail` rather than with a body that applies more rules than these; -1 is no limit
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = -1..=i64::from(u32::MAX))]
    pub sygus_abort_size: Option<i64>,

    /// Print nothing on standard error but mistakes
    #[arg(long, short)]
    pub quiet: bool,

    /// Has no effect, and nor have cvc5's other flags that cannot change an answer
    #[arg(long, short = 'L', alias = "input-language")]
    #[arg(value_parser = ["auto", "sygus", "sygus1", "sygus2", "smt", "smt2", "smt2.6", "smtlib", "smtlib2", "smtlib2.6"])]
    lang: Option<String>,

    #[arg(short = 'i', short_alias = 'm', hide = true)]
    needless: bool,
}

impl Flags {
    /// Whether the client takes us for an SMT solver.
    pub fn is_smt(&self) -> bool {
        self.lang.as_ref().is_some_and(|lang| lang.starts_with("smt"))
    }
}

fn is_among(name: &str, list: &str) -> bool {
    list.split(' ').any(|entry| entry.strip_suffix('*').map_or(entry == name, |stem| name.starts_with(stem)))
}

/// The command line without the flags of cvc5 that have no effect, and those of them that tune its search.
pub fn split(mut rest: impl Iterator<Item = OsString>) -> Result<(Vec<OsString>, Vec<String>), String> {
    let mut kept = Vec::from_iter(rest.next());
    let mut tuning = Vec::new();
    while let Some(argument) = rest.next() {
        let text = argument.to_str().unwrap_or_default();
        // What follows is a file's name, or belongs to a command with flags of its own.
        if text == "--" || kept.len() == 1 && <crate::Command as clap::Subcommand>::has_subcommand(text) {
            kept.push(argument);
            kept.extend(rest);
            break;
        }
        let (flag, value) = text.split_once('=').map_or((text, None), |(flag, value)| (flag, Some(value)));
        let name = flag.strip_prefix("--").unwrap_or_default();
        let (name, value) = name.strip_prefix("no-").map_or((name, value), |name| (name, Some("false")));
        let refuse = |reason: &str| Err(format!("cvc5's `{flag}` {reason}, and is not supported"));
        if let Some((_, reason)) = REFUSED.iter().find(|(list, _)| is_among(name, list)) {
            if !matches!(value, Some("false" | "default")) {
                return refuse(reason);
            }
        } else if is_among(name, HONOURED) {
            kept.push(value.map_or_else(|| argument.clone(), |value| format!("--{name}={value}").into()));
        } else if is_among(name, NEEDLESS) || is_among(name, TUNING) {
            let value = match value {
                None if is_among(name, VALUED) => {
                    rest.next().ok_or_else(|| format!("`{flag}` needs a value"))?
                }
                _ => value.unwrap_or("true").into(),
            };
            if alchemist_parser::changes_output(name, &value.to_string_lossy()) {
                return refuse("would change what is printed");
            } else if !is_among(name, NEEDLESS) {
                tuning.push(flag.to_owned());
            }
        } else {
            kept.push(argument);
        }
    }
    Ok((kept, tuning))
}
