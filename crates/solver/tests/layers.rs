//! The shape of the crate: no module imports a later one of `lib.rs`, and no family of strategies another.

use std::fs;
use std::iter::Peekable;
use std::path::{Path, PathBuf};

use itertools::Itertools;

/// The segments of a path from the crate's root.
type Item = Vec<String>;

fn sources() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// The top-level modules, from the bottom up.
fn layers() -> Vec<String> {
    let root = fs::read_to_string(sources().join("lib.rs")).unwrap();
    root.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).map(String::from).collect()
}

/// Each module under `folder`, which is that of `parent`, with its text.
fn modules(folder: &Path, parent: &[String]) -> Vec<(Item, String)> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let mut module = parent.to_vec();
        if name != "mod" {
            module.push(name.to_owned());
        }
        if path.is_dir() {
            found.extend(modules(&path, &module));
        } else if module != ["lib"] {
            found.push((module, fs::read_to_string(&path).unwrap()));
        }
    }
    found
}

/// The words and marks of `text`, without its comments. `::` is one mark.
fn tokens(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    for letter in text.lines().flat_map(|line| line.split("//").next().unwrap().chars().chain([' '])) {
        if letter.is_alphanumeric() || letter == '_' || letter == ':' {
            spaced.push(letter);
        } else {
            spaced.extend([' ', letter, ' ']);
        }
    }
    spaced.replace("::", " :: ").split_whitespace().map(String::from).collect()
}

/// What the `text` of `module` names by way of `crate` or `super`.
fn imports(module: &[String], text: &str) -> Vec<Item> {
    let mut found = Vec::new();
    let mut module = module.to_vec();
    let mut tokens = tokens(text).into_iter().peekable();
    while let Some(token) = tokens.peek() {
        if token == "crate" || token == "super" {
            read_tree(&mut tokens, module.clone(), &mut found);
        } else if tokens.next().unwrap() == "mod" {
            // An inline module, which holds tests, lasts to the end of its file.
            let name = tokens.next().unwrap();
            if tokens.peek().unwrap() == "{" {
                module.push(name);
            }
        }
    }
    // `pub(crate)` and `pub(super)` name nothing.
    found.retain(|item| !module.starts_with(item));
    found
}

/// Reads a path such as `super::{a, b::C}` that starts at `item`, and adds what it names to `found`.
fn read_tree(tokens: &mut Peekable<impl Iterator<Item = String>>, mut item: Item, found: &mut Vec<Item>) {
    let token = tokens.next().unwrap();
    match token.as_str() {
        "crate" => item.clear(),
        "super" => item.truncate(item.len() - 1),
        "{" => {
            while tokens.next_if_eq("}").is_none() {
                read_tree(tokens, item.clone(), found);
                while tokens.next_if(|token| token != "," && token != "}").is_some() {}
                tokens.next_if_eq(",");
            }
            return;
        }
        _ => item.push(token),
    }
    if tokens.next_if_eq("::").is_some() { read_tree(tokens, item, found) } else { found.push(item) }
}

/// Whether `module` may name `item`. What the root exports is above every layer.
fn is_allowed(layers: &[String], module: &[String], item: &[String]) -> bool {
    let height = |path: &[String]| layers.iter().position(|layer| *layer == path[0]).unwrap_or(usize::MAX);
    match (module, item) {
        ([layer, family, ..], [other_layer, other_family, ..])
            if layer == "strategies" && other_layer == layer =>
        {
            family == other_family
        }
        _ => height(item) <= height(module),
    }
}

/// The imports in the `text` of `module` that are not allowed.
fn faults(module: &[String], text: &str) -> Vec<String> {
    let layers = layers();
    assert!(layers.contains(&module[0]), "lib.rs does not list {}", module[0]);
    let forbidden = imports(module, text).into_iter().filter(|item| !is_allowed(&layers, module, item));
    forbidden.map(|item| item.join("::")).collect()
}

#[test]
fn no_module_imports_one_above_it_or_another_family() {
    let modules = modules(&sources(), &[]);
    assert!(modules.iter().any(|(module, _)| module[0] == "strategies" && module.len() > 2));
    let mut report = String::new();
    for (module, text) in modules {
        for item in faults(&module, &text) {
            report += &format!("{} imports {item}\n", module.join("::"));
        }
    }
    assert!(report.is_empty(), "{report}");
}

#[test]
fn an_import_is_seen_however_it_is_written() {
    let module = ["strategies", "horn", "spacer"].map(String::from);
    for (text, expected) in [
        ("use crate::context::{Context, Step}; pub(super) fn f() { super::system::g() }", ""),
        ("/// See [`crate::Solver`].", ""),
        ("mod tests { use super::super::system::System; }", ""),
        ("use crate::run::Options;", "run::Options"),
        ("use crate::Options;", "Options"),
        ("use crate::{\n context::Work as Fuel,\n api::{Search, Solver},\n};", "api::Search api::Solver"),
        ("fn f() { crate::strategies::circuit::start(cx) }", "strategies::circuit::start"),
        ("use super::super::{horn, sketch::*};", "strategies::sketch::*"),
    ] {
        assert_eq!(faults(&module, text).iter().join(" "), expected, "{text}");
    }
}
