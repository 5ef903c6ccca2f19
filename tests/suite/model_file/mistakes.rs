use super::{COLUMNS, refusal};

#[test]
fn all_mistakes_show_at_once() {
    let message = refusal(
        "name: café
dialect: postgresql
columns:
  - name: code
    chnage: key
  - name: city
    type: varchr(20)
    change: typ2
  - {name: price, type: decimal(10,2), change: type2}
  - name: City
  - name: units
    type: integer
    trim: true
    change: type1
    change: type2
housekeeping:
  valid_form: starts
timeline:
  open_end: never
rules:
  max_missing: 0.5
  unknown_member: {key: 7, values: {unist: 0}}
",
    );
    insta::assert_snapshot!(message);
}

#[test]
fn each_mistake_names_its_line_and_cause() {
    let cases = [
        ("  - {name: valid_to, change: type1}", 7, "the load writes `housekeeping.valid_to` itself"),
        ("  - {name: a, change: type3, previous_column: CITY}", 7, "give `a` another `previous_column`"),
        ("  - {name: a, change: type1, source_column: city, type: date}", 7, "read `city` in two ways"),
        ("  - {name: '', change: type1}", 7, "cannot be empty"),
        ("  - {name: \"a\\nb\", change: type1}", 7, "control character"),
        ("  - {name: [Order Date], change: type1}", 7, "single quotes"),
        ("  - country", 7, "keys such as `name:`"),
        ("  - {name:a, change: type1}", 7, "space after the colon"),
        ("timeline: {change_time: city}", 7, "cannot date a change"),
        ("timeline:\n  first_start: 2000-01-01\n  open_end: 1999-01-01", 9, "not after the first start"),
        ("rules:\n  missing: tombstone", 8, "`deleted: is_deleted`"),
        (
            "housekeeping: {}\nrules:\n  missing: close",
            9,
            "`valid_from: valid_from` and `valid_to: valid_to`",
        ),
        ("housekeeping:\n  current_values: [Y, N]", 8, "`current: is_current`"),
        ("housekeeping:\n  current: c\n  current_values: [Y, Y]", 9, "are the same"),
        ("housekeeping:\n  current: c\n  current_values: [Y]", 9, "write [Y, N]"),
        ("dialect:\u{a0}duckdb\ntable: t", 8, "line 7 has a no-break space"),
        ("```", 7, "Markdown fence"),
        ("stage: DIM_customer", 7, "the dimension itself"),
        ("table: dim..Customer", 7, "not a table's name"),
        ("table: [dim].[Customer]", 7, "single quotes"),
        ("override:\n  postgress: load.sql", 8, "did you mean `postgres`?"),
        ("snapshots:\n  source:\n    path: a\n    date_format: %d/%m/%Y", 10, "single quotes"),
        ("snapshots:\n  source:\n    path: a\n    delimiter: |", 10, "write it as '|'"),
        ("snapshots:\n  source: {path: a, encoding: ebcdic}", 8, "unknown encoding"),
        ("snapshots:\n  source: {path: a, skip_footer: -1}", 8, "0 or more"),
        ("    renamed_from: ' '", 7, "cannot be empty"),
        ("    renamed_from: \"a\\eb\"", 7, "control character"),
        ("    renamed_from: CODE", 7, "still a column of the table"),
        ("    renamed_from: valid_to", 7, "still a column of the table"),
        ("    renamed_from: town\n  - {name: a, change: type2, renamed_from: Town}", 8, "both renamed from"),
        ("  - {name: a, change: key, type: integer, compare: exact}", 7, "only for text"),
        ("accept_loss:\n  city:", 8, "has no reason"),
        ("accept_loss:\n  city: null", 8, "has no reason"),
        ("accept_loss:\n  city: ' '", 8, "has no reason"),
        ("housekeeping: {}\nfacts: [{name: sales}]", 8, "`surrogate_key: customer_sk`"),
        ("facts:\n  - name: sales\n  - name: Sales", 9, "two fact tables are named"),
        ("facts:\n  - name: sales\n    table: dim_customer", 9, "is the dimension"),
        ("facts:\n  - name: sales\n    measures: [a, A]", 9, "is named twice"),
        ("facts:\n  - name: sales\n    time: {name: t, type: text}", 9, "cannot date a fact"),
        ("facts:\n  - name: sales\n    path: {path: a, delimiter: ab}", 9, "one ASCII character"),
        ("accept_loss: [city]", 7, "`name: value` pairs"),
        ("rules: {unknown_member: maybe}", 7, "`true` or `false`, or"),
        ("snapshots:\n  source: {sheet: a}", 8, "`path` is missing"),
        ("rules:\n\tmissing: close", 8, "indent with spaces"),
    ];
    for (more, line, cause) in cases {
        let message = refusal(&format!("{COLUMNS}{more}\n"));
        assert!(message.contains(&format!("m.yaml:{line}:")) && message.contains(cause), "{more}\n{message}");
    }
}

#[test]
fn a_value_of_the_wrong_form_is_one_mistake() {
    for more in [
        "    type: [a]",
        "table: {a: b}",
        "  - 5",
        "housekeeping: all\nrules: {missing: close}",
        "  - {change: type3}",
        "snapshots: {source: [a]}",
    ] {
        let message = refusal(&format!("{COLUMNS}{more}\n"));
        assert_eq!(message.matches("m.yaml:").count(), 1, "{message}");
    }
}

#[test]
fn a_file_that_is_no_model_says_so() {
    for (text, cause) in [
        ("", "the file is empty"),
        ("# later\n", "the file is empty"),
        ("code,city\nK1,Riga\n", "not a model file"),
        ("name: a\n", "`columns` is missing"),
        ("name: a\ncolumns: []\n", "no column is the key"),
        ("name: a\ncolumns:\n  name: b\n  change: key\n", "start each item with `- `"),
        ("name: a\n---\nname: b\n", "more than one document"),
    ] {
        let message = refusal(text);
        assert!(message.contains(cause) && !message.contains("mistakes in"), "{text}\n{message}");
    }
}

#[test]
fn control_characters_are_shown_and_not_sent() {
    for more in ["dialect: \"\\e[2J\"", "dialect: \u{1b}[2J\u{9b}"] {
        let message = refusal(&format!("{COLUMNS}{more}"));
        assert!(message.contains("\\u{1b}[2J") && !message.contains(['\u{1b}', '\u{9b}']), "{message}");
    }
}

#[test]
fn size_nesting_and_aliases_are_limited() {
    let doubling = (1..60).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect::<String>();
    let wide = format!("a: &a [{}]\nb: [{}]", "1,".repeat(20_000), "*a,".repeat(20_000));
    for (text, cause) in [
        ("#".repeat(2 << 20), "larger than 1 MB"),
        ("[".repeat(500_000), "nested more than"),
        ("- ".repeat(100), "nested more than"),
        (format!("a0: &a0 x\n{doubling}"), "limit"),
        (wide, "aliases included"),
    ] {
        let message = refusal(&text);
        assert!(message.contains(cause) && message.len() < 1_000, "{}", &message[..message.len().min(999)]);
    }
}
