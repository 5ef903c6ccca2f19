//! Random keys, clicks and sizes find no panic.

use crossterm::event::{Event, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Driver, events, launch};
use crate::project::Project;

/// All but `w` and `W`, which would write in the current folder.
const KEYS: &str = "space space 0 1 2 3 6 u U s t r R E enter enter enter enter esc esc tab tab tab tab shift-tab [ ] \
                    j j j k h l l g G J K pagedown z v n N o c S a e x L @ : / d D f p y m M ? q i A ! { } ctrl-u 界 -";

#[derive(Clone, Debug)]
enum Step {
    Key(&'static str),
    Mouse(MouseEventKind, u16, u16),
    Resize(u16, u16),
}

fn step() -> impl Strategy<Value = Step> {
    let kinds =
        [MouseEventKind::Down(MouseButton::Left), MouseEventKind::ScrollDown, MouseEventKind::ScrollRight];
    prop_oneof![
        40 => prop::sample::select(KEYS.split(' ').collect::<Vec<_>>()).prop_map(Step::Key),
        3 => (prop::sample::select(kinds.to_vec()), 0..120u16, 0..40u16).prop_map(|(kind, x, y)| Step::Mouse(kind, x, y)),
        2 => (80..200u16, 24..60u16).prop_map(|(width, height)| Step::Resize(width, height)),
        1 => (0..84u16, 0..26u16).prop_map(|(width, height)| Step::Resize(width, height)),
    ]
}

fn awkward() -> Project {
    let name = "名前".repeat(30);
    let columns = format!(
        "columns: [{{name: a, change: key}}, {{name: b, type: integer, change: key}}, {{name: {name}, change: type2}}]\n\
         override: {{sqlite: load.sql}}\nrules: {{missing: close, max_missing: 100%}}"
    );
    let source = format!("a,b,{name}\n\u{1b}c,1,{}\n,2,null key\nK,x,bad\n👩‍👩‍👧,3,\"\"\n", "長".repeat(500));
    let target = format!(
        "customer_sk,a,b,{name},valid_from,valid_to,is_current\n1,\u{1b}c,1,old,2025-02-01,2025-01-01,false\n\
         2,\u{1b}c,1,older,,9999-12-31 23:59:59.999999,true\n3,gone,4,,never,,true\n"
    );
    let project = Project::new(&columns, &source, &target);
    project.write("load.sql", "DELETE FROM dim_customer;");
    project
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(6), max_shrink_iters: 50, ..Default::default() })]

    #[test]
    fn nothing_panics(is_awkward: bool, steps in prop::collection::vec(step(), 150)) {
        let project = if is_awkward { awkward() } else { Project::empty() };
        let model = if is_awkward { project.path("model.yaml") } else { scdtui::demo::write_to(&project.path("")).unwrap() };
        let mut app = Driver::new(launch(model), 80, 24);
        for step in steps {
            match step {
                Step::Key(key) => app.send(&events(key)[0]),
                Step::Mouse(kind, column, row) => {
                    app.send(&Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE }))
                }
                Step::Resize(width, height) => {
                    app.terminal.backend_mut().resize(width, height);
                    app.draw()
                }
            };
            // A panic in a job ends only its thread.
            prop_assert!(!app.buffer().content.iter().map(|cell| cell.symbol()).collect::<String>().contains("crashed"));
        }
    }
}
