//! Tables that other tools and people loaded.

use itertools::Itertools;
use scdtui::model::{End, EndGap, Grain, HousekeepingColumn, LoaderName, Missing};

use super::{SOURCE, adopt, columns, files, fills, housekeeping, init, keys};

#[test]
fn a_dbt_snapshot_is_adopted() {
    let model = adopt(
        "id,name,city,updated_at\n1,Ada,Oslo,2025-03-01 08:00:00.25\n2,Bo,,2025-01-05 09:00:00\n",
        "ID,NAME,CITY,UPDATED_AT,DBT_SCD_ID,DBT_UPDATED_AT,DBT_VALID_FROM,DBT_VALID_TO,DBT_IS_DELETED
1,Ada,Riga,2025-01-01 08:00:00,a1f,2025-01-01 08:00:00,2025-01-01 08:00:00,2025-03-01 08:00:00.250,False
1,Ada,Oslo,2025-03-01 08:00:00.250,b2e,2025-03-01 08:00:00.250,2025-03-01 08:00:00.250,,False
2,Bo,,2025-01-05 09:00:00,c3d,2025-01-05 09:00:00,2025-01-05 09:00:00,,False
3,Cy,Bern,2025-01-06 09:00:00,d4c,2025-01-06 09:00:00,2025-01-06 09:00:00,2025-04-01 00:00:01.123456,False
3,Cy,Bern,2025-01-06 09:00:00,e5b,2025-04-01 00:00:01.123456,2025-04-01 00:00:01.123456,,True
",
    );
    assert_eq!(
        columns(&model),
        "ID integer key, NAME text type2, CITY text type2, UPDATED_AT timestamp audit"
    );
    assert_eq!(
        housekeeping(&model),
        "surrogate_key=DBT_SCD_ID valid_from=DBT_VALID_FROM valid_to=DBT_VALID_TO deleted=DBT_IS_DELETED inserted_at=DBT_UPDATED_AT"
    );
    assert_eq!(model.timeline.change_time.as_deref(), Some("UPDATED_AT"));
    let deleted = &model.housekeeping.deleted_values;
    assert_eq!((deleted.value_type.is_text(), deleted.yes.as_str()), (true, "True"));
    assert_eq!((model.timeline.grain, model.rules.missing), (Grain::Microsecond, Some(Missing::Tombstone)));
}

#[test]
fn a_sqlmesh_table_is_adopted() {
    let model = adopt(
        SOURCE,
        "id,name,city,valid_from,valid_to
1,Ada,Riga,1970-01-01 00:00:00,2025-03-01 00:00:00
1,Ada,Oslo,2025-03-01 00:00:00,
2,Bo,,1970-01-01 00:00:00,
3,Cy,Bern,1970-01-01 00:00:00,2025-03-01 00:00:00
",
    );
    assert_eq!(model.timeline.first_start, "1970-01-01".parse().ok());
    assert_eq!((model.timeline.grain, model.timeline.end), (Grain::Second, End::Exclusive));
    assert_eq!(model.rules.missing, Some(Missing::Close));
}

#[test]
fn a_dlt_table_is_adopted() {
    let model = adopt(
        SOURCE,
        "_dlt_valid_from,_dlt_valid_to,id,name,city,_dlt_load_id,_dlt_id
2025-01-01 06:00:00.734235+00:00,2025-03-01 06:00:02.118001+00:00,1,Ada,Riga,1735711200.734235,Qx1
2025-03-01 06:00:02.118001+00:00,9999-12-31 00:00:00+00:00,1,Ada,Oslo,1740808802.118001,Zr7
2025-01-01 06:00:00.734235+00:00,9999-12-31 00:00:00+00:00,2,Bo,,1735711200.734235,Lm3
",
    );
    assert_eq!(
        housekeeping(&model),
        "surrogate_key=_dlt_id valid_from=_dlt_valid_from valid_to=_dlt_valid_to"
    );
    assert_eq!(model.loader.map(|loader| loader.name), Some(LoaderName::Dlt));
    assert_eq!(fills(&model), "_dlt_load_id constant 0");
    assert_eq!(
        (model.timeline.open_end, model.rules.missing),
        ("9999-12-31".parse().ok(), Some(Missing::Close))
    );
}

#[test]
fn a_databricks_table_is_adopted_unless_it_is_sequenced_by_numbers() {
    let model = adopt(
        SOURCE,
        "id,name,city,__START_AT,__END_AT
1,Ada,Riga,2025-01-01T06:00:00.120Z,2025-03-01T06:00:00.450Z
1,Ada,Oslo,2025-03-01T06:00:00.450Z,null
2,Bo,null,2025-01-01T06:00:00.120Z,null
",
    );
    assert_eq!(housekeeping(&model), "valid_from=__START_AT valid_to=__END_AT");
    assert_eq!(model.timeline.grain, Grain::Millisecond);
    files(SOURCE, "id,name,city,__START_AT,__END_AT\n1,Ada,Oslo,5,\n")
        .run("init customers.csv --target dim.csv")
        .expect(2, &["dim.csv:2: `__START_AT` seems to date the versions"]);
}

#[test]
fn a_hand_built_sql_server_dimension_is_adopted() {
    let model = adopt(
        "Code,Region,Limit,Vip,Owner\nK1,N,7.5,true,Ann\nK2,SW,10,false,Ben\n",
        "CustomerKey,Code,Region,Limit,Vip,Owner,PreviousOwner,RowStartDate,RowEndDate,RowIsCurrent,VersionNo
0,n/a,?? ,0.0000,0,Unknown,NULL,1900-01-01 00:00:00.000,9999-12-31 23:59:59.997,1,1
1,K1,S  ,7.5000,1,Ann,NULL,2025-01-01 00:00:00.000,2025-02-28 23:59:59.997,0,1
2,K2,SW ,10.0000,0,Ben,Al,2025-01-01 00:00:00.000,9999-12-31 23:59:59.997,1,1
3,K1,N  ,7.5000,1,Ann,NULL,2025-03-01 00:00:00.000,9999-12-31 23:59:59.997,1,2
",
    );
    assert_eq!(
        columns(&model),
        "Code text key, Region text type2, Limit decimal(18,4) type2, Vip boolean type2, Owner text type3"
    );
    assert!(model.columns[1].trim && model.housekeeping.has(HousekeepingColumn::Version));
    assert_eq!(model.housekeeping.current_values.yes, "1");
    assert_eq!(
        (model.timeline.grain, model.timeline.end_gap),
        (Grain::Second, Some(EndGap::ThreeMilliseconds))
    );
    let unknown = model.rules.unknown_member.unwrap();
    assert_eq!((unknown.key, unknown.values["Code"].as_deref()), (0, Some("n/a")));
}

#[test]
fn a_day_grain_table_with_a_flag_is_adopted() {
    let target = |no: &str| {
        format!(
            "sk,id,name,city,eff_dt,exp_dt,curr_ind\n-1,,Unknown,Unknown,1900-01-01,2199-12-31,Y
1,1,Ada,Riga,2025-01-01,2025-02-28,{no}\n2,1,Ada,Oslo,2025-03-01,2199-12-31,Y\n3,2,Bo,,2025-01-01,2199-12-31,Y\n"
        )
    };
    let model = adopt(SOURCE, &target("N"));
    assert_eq!(housekeeping(&model), "surrogate_key=sk valid_from=eff_dt valid_to=exp_dt current=curr_ind");
    assert_eq!((model.timeline.grain, model.timeline.end), (Grain::Day, End::Inclusive));
    assert_eq!(model.housekeeping.current_values.no.as_deref(), Some("N"));
    assert!(model.rules.unknown_member.unwrap().values.is_empty());
    assert_eq!(adopt(SOURCE, &target("")).housekeeping.current_values.no, None);
}

#[test]
fn a_table_without_history_stays_without() {
    let model = adopt(SOURCE, SOURCE);
    assert_eq!(columns(&model), "id integer key, name text type1, city text type1");
    assert_eq!(housekeeping(&model), "");
}

#[test]
fn a_list_stays_text_unless_the_other_file_has_fractions() {
    let drafted = |source, target| columns(&init(&files(source, target), "customers.csv --target dim.csv"));
    let source = "code,units\nA,2\nB,0\nC,\"2,2\"\n";
    assert_eq!(drafted(source, "code,units\nA,2\n"), "code text key, units text type1");
    assert_eq!(drafted(source, "code,units\nC,2.2\n"), "code text key, units decimal(18,1) type1");
}

#[test]
fn an_open_end_may_be_infinity_or_have_an_offset() {
    for end in ["infinity", "9999-12-31 23:59:59.000 -0800", "10000-01-01 00:59:59+01"] {
        let target = format!(
            "id,name,city,valid_from,valid_to\n1,Ada,Riga,2025-01-01 06:00:00,2025-03-01 06:00:00
1,Ada,Oslo,2025-03-01 06:00:00,{end}\n2,Bo,,2025-01-01 06:00:00,{end}\n"
        );
        assert_eq!(adopt(SOURCE, &target).timeline.open_end.map(|end| end.year()), Some(9999), "{end}");
    }
}

/// Matching each column against every pair of others takes a minute at this width.
#[test]
fn a_wide_dimension_is_adopted_quickly() {
    let row = |cell: fn(usize) -> String| (0..1000).map(cell).join(",");
    let table = format!("{}\n{}\n", row(|at| format!("c{at}")), row(|at| at.to_string()));
    let start = std::time::Instant::now();
    files(&table, &table).run("init customers.csv --target dim.csv").expect(0, &["c999"]);
    assert!(start.elapsed().as_secs() < 15);
}

#[test]
fn a_fivetran_history_table_is_adopted() {
    let model = adopt(
        "id,city\n1,Bern\n3,Graz\n",
        "id,city,_fivetran_synced,_fivetran_start,_fivetran_end,_fivetran_active
1,Oslo,2026-02-01T03:10:00.000Z,2026-01-01T03:00:00.000Z,2026-02-01T02:59:59.999Z,false
1,Bern,2026-02-01T03:10:00.000Z,2026-02-01T03:00:00.000Z,9999-12-31T23:59:59.999Z,true
2,Riga,2026-02-05T03:10:00.000Z,2026-01-01T03:00:00.000Z,2026-02-05T03:00:00.000Z,false
3,Graz,2026-01-01T03:10:00.000Z,2026-01-01T03:00:00.000Z,9999-12-31T23:59:59.999Z,true
",
    );
    assert_eq!(keys(&model), ["id"]);
    assert_eq!(
        housekeeping(&model),
        "valid_from=_fivetran_start valid_to=_fivetran_end current=_fivetran_active updated_at=_fivetran_synced"
    );
    assert_eq!((model.timeline.grain, model.timeline.end), (Grain::Millisecond, End::Inclusive));
    assert!(model.housekeeping.declared(HousekeepingColumn::ValidTo).is_zoned);
}

#[test]
fn an_airbyte_table_is_keyed_by_its_id_and_not_by_its_log_position() {
    let model = adopt(
        "id,city,_ab_cdc_lsn,_ab_cdc_updated_at\n1,Oslo,20,2026-01-05 10:00:00\n2,Bern,11,2026-01-01 10:00:00\n",
        "id,city,_ab_cdc_lsn,_ab_cdc_updated_at,_airbyte_start_at,_airbyte_end_at,_airbyte_active_row
1,Lund,10,2026-01-01 10:00:00,2026-01-01 10:00:00,2026-01-05 10:00:00,0
1,Oslo,20,2026-01-05 10:00:00,2026-01-05 10:00:00,,1
2,Bern,11,2026-01-01 10:00:00,2026-01-01 10:00:00,,1
",
    );
    assert_eq!(
        (keys(&model), model.timeline.change_time.as_deref()),
        (vec!["id"], Some("_ab_cdc_updated_at"))
    );
    assert_eq!(
        housekeeping(&model),
        "valid_from=_airbyte_start_at valid_to=_airbyte_end_at current=_airbyte_active_row"
    );
}

#[test]
fn a_flag_with_no_dates_gets_no_dates() {
    for (yes, no) in [("Current", "Expired"), ("Current", ""), ("1", "0"), ("aktuell", "alt")] {
        let target = format!("SiteKey,Code,City,Status\n1,A,Oslo,{no}\n2,B,Riga,{yes}\n3,A,Bern,{yes}\n");
        let model = adopt("Code,City\nA,Bern\nB,Riga\n", &target);
        assert_eq!(columns(&model), "Code text key, City text type2");
        assert_eq!(housekeeping(&model), "surrogate_key=SiteKey current=Status");
        let values = model.housekeeping.current_values;
        assert_eq!((values.yes.as_str(), values.no.unwrap_or_default().as_str()), (yes, no));
    }
}

#[test]
fn a_start_that_the_source_has_too_is_the_change_time() {
    let model = adopt(
        "pkey,city,effective_time\n1,Oslo,2026-02-20 00:00:00\n3,,2026-02-20 00:00:00\n",
        "pkey,city,is_current,effective_time,end_time\n1,Oslo,true,2026-01-01 00:00:00,\n3,,true,2026-01-01 00:00:00,\n",
    );
    assert_eq!(columns(&model), "pkey integer key, city text type2");
    assert_eq!(housekeeping(&model), "valid_from=effective_time valid_to=end_time current=is_current");
    assert_eq!(model.timeline.change_time.as_deref(), Some("effective_time"));
}

#[test]
fn new_rows_get_the_tables_own_dates_and_open_end() {
    for (start, open_end, next) in [
        ("20260101", "99991231", ",Lund,20260301,99991231"),
        (
            "2013-01-01 00:00:00.0000000",
            "9999-12-31 23:59:59.9999999",
            ",Lund,2026-03-01 00:00:00,9999-12-31 23:59:59.999999",
        ),
    ] {
        let project = files(
            "Code,City\nA,Lund\n",
            &format!("Code,City,Valid From,Valid To\nA,Oslo,{start},{open_end}\n"),
        );
        init(&project, "customers.csv --target dim.csv");
        let plan = project.run("plan m.yaml --load-time 2026-03-01 --format json --out after.csv").json();
        assert_eq!(plan["findings"], serde_json::json!([]));
        assert!(project.read("after.csv").contains(next), "{}", project.read("after.csv"));
    }
}

#[test]
fn dates_with_the_day_first_are_adopted_once_their_format_is_given() {
    let project = files(
        "id,city\n1,Oslo\n",
        "id,city,valid_from,valid_to\n1,Riga,01/02/2025,03/04/2025\n1,Oslo,03/04/2025,\n",
    );
    project.run("init customers.csv --target dim.csv").expect(2, &["dim.csv:2", "date_format"]);
    let model = init(&project, "customers.csv --target dim.csv --target-option date_format=%d/%m/%Y");
    assert_eq!(housekeeping(&model), "valid_from=valid_from valid_to=valid_to");
}
