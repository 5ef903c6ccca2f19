//! Delimited text as people export it.

use super::*;

fn case(name: &str, wanted: &[Field], options: FileOptions) -> Result<Table> {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    read(&cases.join(format!("file-{name}/source.csv")), wanted, options)
}

#[test]
fn every_export_of_the_cases_gives_the_same_rows() {
    for name in [
        "european-spreadsheet",
        "everything-quoted",
        "sql-server-export",
        "title-and-blank-rows",
        "utf16-tabs",
    ] {
        let table = case(name, &customer(), FileOptions::default()).unwrap();
        assert_eq!(rows(&table), CUSTOMERS, "{name}");
        assert!(table.flaws.iter().all(|flaws| flaws.bad.is_empty() && flaws.rounded.is_empty()), "{name}");
        let untyped = case(name, &[], FileOptions::default()).unwrap();
        assert_eq!((untyped.len(), untyped.fields.len()), (3, 4), "{name}");
        assert!(untyped.position("code").is_some(), "{name}");
    }
    let options =
        FileOptions { encoding: Some(encoding_rs::WINDOWS_1252), skip_footer: 1, ..FileOptions::default() };
    assert_eq!(rows(&case("named-encoding-and-footer", &customer(), options).unwrap()), CUSTOMERS);
}

#[test]
fn the_unreadable_cases_name_the_place_and_the_way_out() {
    let refusal = |name| case(name, &customer(), FileOptions::default());
    assert_refused(
        refusal("ambiguous-dates"),
        &["source.csv", "line 2", "since", "03/04/2020", "date_format"],
    );
    assert_refused(refusal("unclosed-quote"), &["quote", "line 2"]);
    assert_refused(refusal("unnamed-encoding"), &["encoding", "line 2"]);
}

#[test]
fn wanted_fields_come_first_and_a_missing_one_is_left_out() {
    let table = read_csv("extra, SINCE ,Code\nx,2020-01-31,K1\n", &customer()).unwrap();
    assert_eq!(names(&table), ["Code", "SINCE", "extra"]);
    assert_eq!(rows(&table), ["K1|2020-01-31|x"]);
    assert_eq!(table.origin.file_order, [2, 1, 0]);
}

fn pairs(text: &str) -> Vec<String> {
    let typed = rows(&read_csv(text, &fields(&[("a", ValueType::TEXT), ("b", ValueType::TEXT)])).unwrap());
    assert_eq!(rows(&read_csv(text, &[]).unwrap()), typed, "with no names wanted");
    typed
}

#[test]
fn layouts_give_one_result() {
    for text in [
        "a,b\n1,x\n2,y",
        "a|b\r1|x\r2|y\r",
        "sep=;\r\na;b\r\n1;x\r\n\r\n2;y\r\n\x1a",
        "Customers, as of March\n\nA\tB\n1\tx\n2\ty\n",
        "a, b\n1, x\n2, y\n",
        "a,b\n1,x\na,b\n2,y\n",
        "a, b\n1, x\n2, y\n",
        "a,b\n-,-\n1,x\n2,y\n\n(2 rows affected)\n\nCompletion time: 2026-03-01T02:00:00\n",
        "a    ,b    \n-----,-----\n    1,x    \n    2,y    \n",
        " a | b \n---+---\n 1 | x\n 2 | y\n(2 rows)\n\n",
        "\"a\",\"b\"\n\"1\",\"x\"\n\"\",\"\"\n\"2\",\"y\"\n",
    ] {
        assert_eq!(pairs(text), ["1|x", "2|y"], "{text:?}");
    }
}

#[test]
fn null_is_told_from_text() {
    assert_eq!(
        pairs("a,b\nNULL,\\N\n\"NULL\",\"\"\nNA,None\nnull,\n"),
        ["∅|∅", "NULL|", "NA|None", "null|∅"]
    );
    let options = FileOptions { null_text: Some(vec!["NA".to_owned()]), ..FileOptions::default() };
    assert_eq!(
        rows(&read_bytes("r.csv", "a,b\nNA,NULL\n\"NA\",\n", &[], options).unwrap()),
        ["∅|NULL", "NA|∅"]
    );
}

#[test]
fn quotes_open_a_cell_only_at_its_start() {
    let text = "a,b\n5\" disk,3\"\n\"Best\" Bakery,\"x,\r\n\"\"y\"\"\"\n";
    assert_eq!(pairs(text), ["5\" disk|3\"", "\"Best\" Bakery|x,\r\n\"y\""]);
}

#[test]
fn broken_files_are_refused_with_their_line() {
    assert_refused(read_csv("a,b\n\"1\n\",2\n3,4,5\n", &[]), &["line 4", "3 cells", "2 columns"]);
    assert_refused(read_csv("a,b\n1,2\n3,4\nTotal\n", &[]), &["line 4", "skip_footer"]);
    assert_refused(read_csv("a,b\n1,\"x\n2,\"y\"\n", &[]), &["line 2", "quote"]);
    assert_refused(read_csv("a,b, A\n1,2,3\n", &[]), &["1 and 3", "`A`"]);
    assert_refused(read_csv("a\0,\0b\0\n\0", &[]), &["encoding"]);
    assert_refused(read_csv("\n\n", &[]), &["empty"]);
    assert_refused(read_csv(b"\x1f\x8b\x08\0\0\0\0\0\0\x03abc", &[]), &["source.csv"]);
}

#[test]
fn a_file_without_a_header_has_the_wanted_columns() {
    let options = || FileOptions { headerless: true, ..FileOptions::default() };
    let table = read_bytes("s.csv", "K3;Cy;2,25;2020-03-04\n", &customer(), options()).unwrap();
    assert_eq!(rows(&table), [CUSTOMERS[2]]);
    assert_eq!(names(&read_bytes("s.csv", "1,2\n", &[], options()).unwrap()), ["column_1", "column_2"]);
}

#[test]
fn notes_say_how_it_was_read() {
    let notes = |name| case(name, &customer(), FileOptions::default()).unwrap().origin.notes.join(", ");
    assert_eq!(notes("utf16-tabs"), "CSV, UTF-16LE, tabs, dates with the month first");
    assert_eq!(notes("sql-server-export"), "CSV, commas, skipped 1 empty row, skipped the row count");
    assert_eq!(
        notes("title-and-blank-rows"),
        "CSV, commas, skipped 2 rows above the header, skipped 2 empty rows"
    );
}

/// Several blocks of rows that make it hard to see from the middle of a file where a row ends.
#[test]
fn a_large_file_keeps_its_rows_and_lines() {
    let cells = [
        ("\"\n\"", "\n", 1),
        ("5\"", "5\"", 0),
        ("\",\r\n,\"", ",\r\n,", 1),
        ("\"\"\"\n\"\"\"", "\"\n\"", 1),
        ("\"\"", "", 0),
        ("plain", "plain", 0),
        ("\"x\r1,\"\"y\"", "x\r1,\"y", 1),
    ];
    for line_end in ["\n", "\r\n", "\r"] {
        let (mut text, mut expected, mut line) = (format!("a,b{line_end}"), Vec::new(), 2);
        for number in 0..120_000usize {
            let (written, value, breaks) = cells[(number * number / 3) % cells.len()];
            text += &format!("{number},{written}{line_end}");
            expected.push((line, format!("{number}|{value}")));
            line += 1 + breaks;
        }
        let table = read_csv(format!("{text}{line_end}(120000 rows)"), &[]).unwrap();
        assert!((0..table.len()).map(|at| table.line(at)).zip(rows(&table)).eq(expected));
        assert_eq!(table.row(119_999).text(0), Some("119999"));
        assert_refused(read_csv(format!("{text}1,2,3"), &[]), &[&format!("line {line}:")]);
    }
}

#[test]
fn progress_is_reported_and_obeyed() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/core-nulls/source.csv");
    let (file, progress) = (SnapshotFile::new(path, FileOptions::default()), Progress::default());
    snapshot::read(&file, &[], &progress).unwrap();
    assert_eq!(progress.fraction(), 1.0);
    progress.cancel();
    assert!(snapshot::read(&file, &[], &progress).unwrap_err().is::<scdtui::progress::Cancelled>());
}

#[test]
fn a_closing_total_is_not_taken_for_a_member() {
    assert_refused(read_csv("a,b,c\nK1,x,5\nTotal,,5\n\n", &[]), &["line 3", "skip_footer: 1"]);
    assert_refused(read_csv("a,b,c\nK1,x,5000\nTotal,,\"5,000\"\n", &[]), &["line 3", "total"]);
    for last in ["\"Total\",,5", "Total,France,5"] {
        assert_eq!(read_csv(format!("a,b,c\nK1,x,5\n{last}\n"), &[]).unwrap().len(), 2);
    }
}

#[test]
fn a_title_above_a_single_column_is_skipped() {
    assert_eq!(rows(&read_csv("Customers\ncode\nK1\n", &customer()[..1]).unwrap()), ["K1"]);
}

#[test]
fn a_long_tail_of_quoted_empty_rows_is_skipped() {
    let text = format!("\"a\",\"b\"\n\"1\",\"x\"\n{}", "\"\",\"\"\n".repeat(100_000));
    assert_eq!(rows(&read_csv(text, &[]).unwrap()), ["1|x"]);
}

#[test]
fn backslash_escaped_quotes_are_refused_with_their_cause() {
    for cell in [r#""5\" disk""#, r#""say \"hi\"""#, r#""5\"""#, r#""a\", b""#, r#""\"a\", \"b\"""#] {
        let outcome = read_csv(format!("a,b\n1,x\n2,{cell}\n3,\"y\"\n"), &[]);
        assert_refused(outcome, &["line 3", "backslash", "Spark"]);
    }
    assert_eq!(pairs("a,b\n\"C:\\data\\\",\"a\\\"\"b\"\n"), ["C:\\data\\|a\\\"b"]);
}

#[test]
fn a_trailer_is_not_taken_for_a_member() {
    for trailer in ["File made: 2026-03-01 21:31,,\n,,", "2 rows exported,,", "TRAILER,2,", "EOF,,"] {
        let text = format!("a,b,c\nAAA,x,1\nBBB,y,2\n{trailer}\n");
        assert_refused(read_csv(&text, &[]), &["line 4", "skip_footer: 1"]);
        let options = FileOptions { skip_footer: 1, ..FileOptions::default() };
        assert_eq!(read_bytes("a.csv", text, &[], options).unwrap().len(), 2);
    }
}

#[test]
fn a_last_member_with_no_values_is_no_trailer() {
    for members in ["K1,x\nK2,", "Chad,x\nNew Zealand,", "Store 11,x\nStore 12,", "K1,x\n\"Store 12\","] {
        assert_eq!(pairs(&format!("a,b\n{members}\n")).len(), 2, "{members}");
    }
}
