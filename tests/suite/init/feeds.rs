//! The feeds of the usual tools. In each, member 1 moves from Lund to Oslo and member 2 is deleted.

use super::{files, init};

const FEEDS: [&str; 8] = [
    "__$start_lsn,__$seqval,__$operation,__$update_mask,id,city,tran_end_time\n\
     0x0A,0x01,2,0x03,1,Lund,@1\n0x0A,0x02,2,0x03,2,Bern,@1\n0x0B,0x03,3,0x02,1,Lund,@2\n0x0B,0x03,4,0x02,1,Oslo,@2\n\
     0x0C,0x04,1,0x03,2,Bern,@3\n",
    "id,city,_change_type,_commit_version,_commit_timestamp\n1,Lund,insert,9,@1\n2,Bern,insert,9,@1\n\
     1,Lund,update_preimage,10,@2\n1,Oslo,update_postimage,10,@2\n2,Bern,delete,11,@3\n",
    "id,city,__op,__lsn,__source_ts_ms\n1,Lund,r,8,@1\n2,Bern,c,9,@1\n1,Oslo,u,10,@2\n2,,d,11,@3\n",
    "id,city,__op,__source_ts_ms\n1,Lund,r,1767261600000\n2,Bern,c,1767261600000\n1,Oslo,u,1767348000001\n\
     2,,d,1767434400000\n",
    "id,city,updated_at,__deleted\n1,Lund,@1,false\n2,Bern,@1,false\n1,Oslo,@2,false\n2,,@3,true\n",
    "id,city,_ab_cdc_lsn,_ab_cdc_updated_at,_ab_cdc_deleted_at\n1,Lund,8,@1,\n2,Bern,9,@1,\n1,Oslo,10,@2,\n2,,11,@3,@3\n",
    "id,city,_fivetran_deleted,_fivetran_synced\n1,Lund,false,@1\n2,Bern,false,@1\n1,Oslo,false,@2\n2,Bern,true,@3\n",
    "Op,dms_timestamp,id,city\nI,@1,1,Lund\nI,@1,2,Bern\nU,@2,1,Oslo\nD,@3,2,\n",
];

fn dated(feed: &str) -> String {
    (1..4).fold(feed.to_owned(), |feed, day| {
        feed.replace(&format!("@{day}"), &format!("2026-01-0{day} 10:00:00"))
    })
}

#[test]
fn each_tool_s_feed_loads_its_versions_and_its_delete() {
    for feed in FEEDS {
        let project = files(&dated(feed), "");
        let model = init(&project, "customers.csv");
        assert_eq!(model.keys().map(|key| &key.name).collect::<Vec<_>>(), ["id"], "{feed}");
        let summary = &project.run("plan m.yaml --format json").expect(0, &[]).json()["summary"];
        assert_eq!([&summary["rows_inserted"], &summary["events"], &summary["deletes"]], [3, 4, 1], "{feed}");
    }
}

#[test]
fn a_delete_from_airbyte_closes_the_member_in_the_table_that_it_kept() {
    let source = "id,city,_ab_cdc_lsn,_ab_cdc_updated_at,_ab_cdc_deleted_at\n1,Oslo,100,@2,\n2,,105,@3,@3\n";
    let target = "id,city,_ab_cdc_lsn,_ab_cdc_deleted_at,_airbyte_start_at,_airbyte_end_at,_airbyte_active_row\n\
                  1,Lund,10,,@1,@2,0\n1,Oslo,20,,@2,,1\n2,Bern,11,,@1,,1\n";
    let project = files(&dated(source), &dated(target));
    let model = init(&project, "customers.csv --target dim.csv");
    assert!(model.position("_ab_cdc_lsn").is_some(), "the position in the log comes from the source");
    project.run("plan m.yaml --out after.csv").expect(0, &[]);
    assert!(project.read("after.csv").contains("2,Bern,11,,2026-01-01 10:00:00,2026-01-03 10:00:00,"));
}

#[test]
fn a_feed_with_no_time_is_drafted_with_a_question() {
    let project = files("__$start_lsn,__$operation,id,city\n0x0A,2,1,Lund\n", "");
    assert!(init(&project, "customers.csv").feed.is_none());
    assert!(project.read("m.yaml").contains("fn_cdc_map_lsn_to_time"));
}
