//! Files as people save them give the rule of a clean one, or a message that names the cause.

use alchemist_table::{Columns, DecimalMark, Table, fit};

const CLEAN: &str = "kg,price\n0.5,1003.25\n1,1004.5\n2,1007\n3.25,1010.125\n-4,992\n";
const RULE: &str = "price = 2.5*kg + 1002   (5 rows)\n\nThe rule fits all 5 rows exactly.\n";

fn outcome_with(bytes: &[u8], columns: &Columns) -> String {
    match Table::read(bytes, columns) {
        Ok(table) => fit(&table, None).map_or_else(|error| error.to_string(), |rule| rule.to_text()),
        Err(error) => error.to_string(),
    }
}

fn outcome(text: &str) -> String {
    outcome_with(text.as_bytes(), &Columns::default())
}

#[test]
fn habits_of_saving_change_nothing() {
    let german = CLEAN.replace(',', ";").replace('.', ",");
    let variants = [
        CLEAN.to_owned(),
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', ", "),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",\n,,\n \n"),
        CLEAN.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\""))).collect(),
        CLEAN.replace("0.5,", "1/2,").replace("1007", "1.007E+03").replace("-4", "−4"),
        CLEAN.replace("1003.25", "\"1,003.25\"").replace("1007", "\"1,007\""),
        format!("\u{feff}{CLEAN}"),
        format!("Parcel tariff\n\n{CLEAN}"),
        format!("Parcel tariff, 2024 edition\n{CLEAN}"),
        format!("Source,Post office\nRows,5\n\n{CLEAN}"),
        format!("sep=;\n{german}"),
        german.replace(';', "\t"),
        german.replace("1003", "1.003").replace("1007", "1 007"),
        german,
    ];
    for variant in variants {
        assert_eq!(outcome(&variant), RULE, "{variant:?}");
    }
    let utf16: Vec<u8> =
        "\u{feff}".encode_utf16().chain(CLEAN.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    assert_eq!(outcome_with(&utf16, &Columns::default()), RULE);
}

#[test]
fn a_table_may_have_no_header() {
    assert_eq!(
        outcome(CLEAN.trim_start_matches("kg,price\n")),
        RULE.replace("price", "x2").replace("kg", "x1")
    );
}

#[test]
fn columns_are_chosen_by_name() {
    let text = b"Price,note,kg\n12,light,4\n17,,6\n22,\"heavy, 7\",8\n27,x,10\n";
    let choose = |target: &str, inputs: &[&str]| {
        let inputs = inputs.iter().map(|&name| name.to_owned()).collect();
        outcome_with(text, &Columns { target: Some(target.to_owned()), inputs, decimal_mark: None })
    };
    assert!(choose("price", &["kg"]).starts_with("Price = 2.5*kg + 2 "));
    assert_eq!(choose("cost", &[]), "no column is named `cost`; the columns are `Price`, `note`, `kg`");
    assert_eq!(choose("kg", &["kg"]), "the column `kg` is chosen twice");
}

#[test]
fn mistakes_are_located() {
    let cases = [
        ("", "found no rows with two or more numbers"),
        ("a,b\n", "found no rows with two or more numbers"),
        ("a,b\r\n\r\n1,2\r\n\r\n3,n/a\r\n4,5\r\n", "line 5, column `b`: `n/a` is not a number"),
        ("a,b\nNaN,2\n3,4\n5,6\n", "line 2, column `a`: `NaN` is not a number"),
        ("x,2\n3,4\n5,6\n", "line 1, column `x1`: `x` is not a number"),
        ("a,b,c\nkg,m,s\n1,2,3\n", "line 2, column `a`: `kg` is not a number"),
        ("a,b\n1,2\n3,\n4,5\n", "line 3, column `b`: the cell is empty"),
        ("a,b\n1,2\n3,1/0\n4,5\n", "line 3, column `b`: `1/0` is not a number"),
        ("a,b\n1,2\n3,1e999999\n4,5\n", "line 3, column `b`: `1e999999` has more than 400 digits"),
        ("a,b\n1,2,5\n3,4,5\n", "line 2 has 3 cells, but the table has 2 columns"),
        ("a,a,b\n1,2,3\n", "two columns are named `a`"),
        ("a;b\n1;2,5\n3;4.5\n", "line 3, column `b`: `4.5` is not a number in a table with a decimal comma"),
        ("a;b\n1;2\n3;1.234\n", "line 3, column `b`: `1.234` may be 1.234 or 1234; say which"),
        ("a,b\n1,2\n3,\"1,234\"\n", "line 3, column `b`: `1,234` may be 1234 or 1.234; say which"),
    ];
    for (text, message) in cases {
        assert!(outcome(text).starts_with(message), "{text:?} gives {}", outcome(text));
    }
    assert!(outcome_with(b"a,b\n1,2\n\xe9,3\n", &Columns::default()).starts_with("line 3 is not UTF-8"));
}

#[test]
fn a_doubtful_mark_can_be_named() {
    let with = |mark| {
        outcome_with(
            b"a;b\n1;1.001\n2;2.002\n3;3.003\n4;4.004\n",
            &Columns { decimal_mark: Some(mark), ..Columns::default() },
        )
    };
    assert!(with(DecimalMark::Point).starts_with("b = 1.001*a "));
    assert!(with(DecimalMark::Comma).starts_with("b = 1001*a "));
}
