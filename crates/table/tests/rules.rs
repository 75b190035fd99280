//! Tables in, rules out.

use alchemist_table::{Columns, Number, PlotError, Table, fit};
use fastrand::Rng;
use insta::assert_snapshot;

const TAX: &str = include_str!("../../../benchmarks/tables/tax.csv");
const SHIPPING: &str = include_str!("../../../benchmarks/tables/shipping.csv");

fn read(text: &str) -> Table {
    Table::read(text.as_bytes(), &Columns::default()).unwrap()
}

fn table(header: &str, rows: impl IntoIterator<Item = String>) -> Table {
    read(&rows.into_iter().fold(header.to_owned(), |text, row| text + "\n" + &row))
}

fn text(table: &Table) -> String {
    fit(table, None).map_or_else(|error| error.to_string(), |rule| rule.to_text())
}

#[test]
fn a_tax_table_in_cents_with_a_slip() {
    assert_snapshot!(text(&read(TAX)), @r"
    tax = 0                     if income <= 12000           (7 rows)
        = 0.195*income - 2340   if 12000 < income <= 45000   (14 rows)
        = 0.31*income - 7515    if 45000 < income <= 90000   (16 rows)
        = 0.42*income - 17415   if income > 90000            (22 rows)

    The rule fits 59 of 60 rows to the digits shown: tax is rounded, by at most 0.005.
    1 exception:
      line 39: tax is 1969.53, but the rule gives 19695.3244
    ");
}

#[test]
fn a_tariff_over_two_inputs() {
    assert_snapshot!(text(&read(SHIPPING)), @r"
    price = 0.5*weight + 5               if distance <= 100 and weight <= 20                 (21 rows)
          = 1.25*weight - 10             if distance <= 100 and weight > 20                  (39 rows)
          = weight + 0.02*distance + 6   if distance > 100 and 10*weight + distance <= 500   (80 rows)
          = 60                           if distance > 100 and 10*weight + distance > 500    (59 rows)

    The rule fits all 199 rows exactly.
    ");
}

#[test]
fn rounding_is_not_mistaken_for_steps_nor_steps_for_rounding() {
    let celsius = (-40..212).step_by(7).map(|f| format!("{f},{:.1}", f64::from(f - 32) * 5.0 / 9.0));
    assert!(text(&table("f,c", celsius)).starts_with("c = 5/9*f - 160/9 "));
    let tenths = (0..200).map(|x| format!("{x},{}", (x + 5) / 10));
    assert!(text(&table("x,y", tenths)).starts_with("y = 0.1*x "));
    let spoilt = (0..400).map(|x| format!("{x},{}", if x % 9 == 4 { 5000 + x * x } else { (x + 20) / 40 }));
    assert!(text(&table("x,y", spoilt)).starts_with("y = 0.025*x "));
    let small = (0..50).map(|kg| format!("{kg},{}", 1 + kg / 10));
    assert!(text(&table("kg,price", small)).ends_with("exactly.\n"));
    let steps = (0..50).map(|kg| format!("{kg},{}", [3, 5, 12, 13, 20][kg / 10]));
    assert_snapshot!(text(&table("kg,price", steps)), @r"
    price = 3    if kg < 10         (10 rows)
          = 5    if 10 <= kg < 20   (10 rows)
          = 12   if 20 <= kg < 30   (10 rows)
          = 13   if 30 <= kg < 40   (10 rows)
          = 20   if kg >= 40        (10 rows)

    The rule fits all 50 rows exactly.
    ");
}

#[test]
fn logged_doubles_and_significant_digits() {
    let mut rng = Rng::with_seed(1);
    let doubles = (0..60).map(|_| rng.f64() * 9.0).map(|x| format!("{x},{}", (x / 3.0).max(2.5 - 0.7 * x)));
    assert!(text(&table("x,y", doubles)).contains("1/3*x"));
    let short = (1..3000).step_by(37).map(|x| format!("{x},{:.3e}", f64::from(x) / 7.0));
    assert!(text(&table("x,y", short)).starts_with("y = 1/7*x "));
}

#[test]
fn flags_equations_and_conjunctions_read_naturally() {
    let pay =
        |hours: i32, weekend| if weekend == 1 { 35 * hours + 10 } else { (20 * hours).max(30 * hours - 80) };
    let rows =
        (1..15).flat_map(|hours| [0, 1].map(|weekend| format!("{hours},{weekend},{}", pay(hours, weekend))));
    assert_snapshot!(text(&table("hours,weekend,pay", rows)), @r"
    pay = 20*hours        if weekend = 0 and hours <= 8   (8 rows)
        = 30*hours - 80   if weekend = 0 and hours > 8    (6 rows)
        = 35*hours + 10   if weekend != 0                 (14 rows)

    The rule fits all 28 rows exactly.
    ");
    let bonus = |a, b| if a == b { 100 } else { a + 2 * b };
    let rows = (0..144).map(|n| format!("{},{},{}", n / 12, n % 12, bonus(n / 12, n % 12)));
    assert_snapshot!(text(&table("a,b,c", rows)), @r"
    c = 100       if a = b    (12 rows)
      = a + 2*b   if a != b   (132 rows)

    The rule fits all 144 rows exactly.
    ");
}

#[test]
fn a_tolerance_allows_for_noise() {
    let mut rng = Rng::with_seed(2);
    let noisy =
        (0..400).map(|x| format!("{x},{:.3}", f64::from((2 * x + 1).min(601 - x)) + 0.4 * rng.f64() - 0.2));
    let table = table("x,y", noisy);
    assert!(text(&table).starts_with("no rule was found"));
    assert_snapshot!(fit(&table, Some(&Number::ratio(1, 5))).unwrap().to_text(), @r"
    y = 2*x + 1   if x <= 200   (201 rows)
      = 601 - x   if x > 200    (199 rows)

    The rule fits all 400 rows to within 0.2.
    ");
}

#[test]
fn strays_become_exceptions_and_a_rare_piece_does_not() {
    let mut rng = Rng::with_seed(3);
    let is_stray = |row: usize| row % 40 == 7;
    let rows = (0..20_000).map(|row| {
        let (x, y) = (row as i64, rng.i64(0..500));
        let output = if x >= 19_985 { 7 * y } else { (x + y).max(3 * y + 50) };
        format!("{x},{y},{}", if is_stray(row) { [-999, 123_456 + x * x][row / 40 % 2] } else { output })
    });
    let table = table("x,y,z", rows);
    let lines: Vec<usize> = fit(&table, None).unwrap().exception_lines().collect();
    assert_eq!(lines, (0..20_000).filter(|&row| is_stray(row)).map(|row| row + 2).collect::<Vec<_>>());
}

#[test]
fn contradictions_name_both_rows() {
    let rows = (0..12).map(|x| format!("{x},{}", 3 * x + 1)).chain(["4,99".to_owned(), "5,16".to_owned()]);
    assert_snapshot!(text(&table("x,y", rows)), @r"
    y = 3*x + 1   (13 rows)

    The rule fits 13 of 14 rows exactly.
    1 exception:
      line 14: y is 99, but the rule gives 13
    Lines 6 and 14 contradict each other: the inputs are the same, but y is 13 and 99.
    ");
    assert!(text(&read("x,y\n1,2\n1,3\n")).contains("Lines 2 and 3 contradict each other"));
}

#[test]
fn some_tables_have_no_rule() {
    let mut rng = Rng::with_seed(4);
    let tables = [
        table("x,y", (0..100).map(|x| format!("{x},{}", x * x * x))),
        table("x,y", (0..100).map(|x| format!("{x},{}", rng.u32(..1000)))),
        table("x,y", (0..100).map(|x| format!("{x},{}", rng.u32(..2)))),
        table("x,y", (0..100).map(|x| format!("{x},{}", if x % 4 == 0 { rng.u32(1000..9000) } else { x }))),
        read("x,y\n1,3\n2,5\n"),
        read("x,y\n1,3\n1,3\n1,3\n2,5\n2,5\n2,5\n"),
    ];
    for table in tables {
        assert!(text(&table).starts_with("no rule was found: "), "{}", text(&table));
    }
}

#[test]
fn code_is_exact() {
    let table = read(TAX);
    let rule = fit(&table, None).unwrap();
    assert_snapshot!(rule.to_python(), @r#"
    from fractions import Fraction


    # f gives the column `tax`.
    # The rule fits 59 of 60 rows to the digits shown: tax is rounded, by at most 0.005.
    # 1 exception:
    #   line 39: tax is 1969.53, but the rule gives 19695.3244
    def f(income: Fraction) -> Fraction:
        income = Fraction(str(income))
        if income <= 12000:
            return Fraction(0)
        if 12000 < income <= 45000:
            return Fraction("0.195")*income - 2340
        if 45000 < income <= 90000:
            return Fraction("0.31")*income - 7515
        return Fraction("0.42")*income - 17415
    "#);
    assert_snapshot!(rule.to_smt(), @r"
    ; f gives the column `tax`.
    ; The rule fits 59 of 60 rows to the digits shown: tax is rounded, by at most 0.005.
    ; 1 exception:
    ;   line 39: tax is 1969.53, but the rule gives 19695.3244
    (define-fun f ((income Real)) Real (ite (<= income 90000.0) (ite (<= income 45000.0) (ite (<= income 12000.0) 0.0 (- (* 0.195 income) 2340.0)) (- (* 0.31 income) 7515.0)) (- (* 0.42 income) 17415.0)))
    ");
}

#[test]
fn column_names_stay_text() {
    let header = "lambda,\"a) (b\n|c\",ite,2 größe,größe!,größe?,\"</text><b>&\n'''\"";
    let rows = (0..30).map(|x| format!("1,{x},2,3,4,5,{}", 2 * x));
    let table = table(header, rows);
    let rule = fit(&table, None).unwrap();
    assert_snapshot!(rule.to_python().lines().find(|line| line.starts_with("def")).unwrap(), @"def f(lambda_: Fraction, a_b_c: Fraction, ite: Fraction, _2_größe: Fraction, größe: Fraction, größe_: Fraction) -> Fraction:");
    assert_snapshot!(rule.to_smt(), @r"
    ; f gives the column `</text><b>& '''`.
    ; lambda_ is the column `lambda`.
    ; a_b_c is the column `a) (b |c`.
    ; ite_ is the column `ite`.
    ; _2_gr_e is the column `2 größe`.
    ; gr_e is the column `größe!`.
    ; gr_e_ is the column `größe?`.
    ; The rule fits all 30 rows exactly.
    (define-fun f ((lambda_ Int) (a_b_c Int) (ite_ Int) (_2_gr_e Int) (gr_e Int) (gr_e_ Int)) Int (* 2 a_b_c))
    ");
    let svg = rule.to_svg().unwrap();
    assert!(svg.contains("&lt;/text&gt;&lt;b&gt;&amp;") && !svg.contains("<b>"));
}

#[test]
fn plots_show_every_piece() {
    let svg = |table: &Table| fit(table, None).unwrap().to_svg();
    let (graph, regions) = (svg(&read(TAX)).unwrap(), svg(&read(SHIPPING)).unwrap());
    assert_eq!(graph.matches("<circle").count(), 59);
    assert!(graph.contains("1 exception") && !graph.contains("<polygon"));
    assert_eq!(regions.matches("<polygon").count(), 4);
    let rows = (0..27).map(|n| format!("{},{},{},{n}", n / 9, n / 3 % 3, n % 3));
    assert_eq!(svg(&table("a,b,c,d", rows)), Err(PlotError::TooManyInputs(3)));
    assert_eq!(svg(&table("x,y", (1..9).map(|x| format!("{x}e399,{x}e399")))), Err(PlotError::OutOfRange));
}
