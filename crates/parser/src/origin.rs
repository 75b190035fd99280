//! How messages speak of a constraint: by its line, its name and the user's own text.

use crate::Origin;
use crate::command::Command;
use crate::error::quote;
use crate::sexp::{Node, Tree, tokens};

/// The most characters of a command that are kept: enough to know it by, and two lines of a terminal.
const LONGEST_TEXT: usize = 200;

/// The origin of all that `command` asks for. It starts on `line`.
pub(crate) fn origin(tree: &Tree, command: &Command, line: usize) -> Origin {
    Origin { line, name: None, text: excerpt(tree.text(command.node)) }
}

/// One origin for each constraint that `command` has added. It starts on `line`.
pub(crate) fn origins(tree: &Tree, command: &Command, line: usize) -> Vec<Origin> {
    let origin = |name| Origin { name, ..origin(tree, command, line) };
    let part = |role: &str, node| origin(Some(format!("the {role} {}", quote(tree.text(node)))));
    match (command.name, command.args) {
        ("constraint" | "assert", &[formula]) => vec![origin(label(tree, formula))],
        ("rule", &[_, ref rest @ ..]) => {
            vec![origin(rest.first().and_then(|&name| tree.symbol(name)).map(visibly))]
        }
        ("chc-constraint" | "declare-correctness-oracle", _) => vec![origin(None)],
        ("inv-constraint", &[_, pre, trans, post]) => {
            vec![part("precondition", pre), part("step", trans), part("postcondition", post)]
        }
        _ => Vec::new(),
    }
}

/// What `:named` calls the whole of `formula`.
fn label(tree: &Tree, formula: Node) -> Option<String> {
    let (_, operands) = tree.form(formula).filter(|(head, _)| *head == "!")?;
    let pair = operands.windows(2).find(|pair| tree.text(pair[0]) == ":named")?;
    tree.symbol(pair[1]).map(visibly)
}

fn visibly(name: &str) -> String {
    name.chars().filter_map(visible).collect()
}

/// The start of `text` on one line, with a space for each run of white space and comments.
fn excerpt(text: &str) -> String {
    let mut kept = String::with_capacity(text.len().min(LONGEST_TEXT));
    let mut length = 0;
    let mut end = 0;
    for token in tokens(text) {
        let gap = if token.start > end { " " } else { "" };
        end = token.end;
        for next in gap.chars().chain(text[token].chars().filter_map(visible)) {
            if length == LONGEST_TEXT {
                return kept + "...";
            }
            kept.push(next);
            length += 1;
        }
    }
    kept
}

/// What to show for a character of a string or a name, which must not break the line or steer a terminal.
fn visible(character: char) -> Option<char> {
    match character {
        _ if character.is_whitespace() => Some(' '),
        _ if character.is_control() => None,
        _ => Some(character),
    }
}
