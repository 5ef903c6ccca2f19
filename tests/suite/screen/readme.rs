//! The manual's commands that open the screen, in their order, as a new user would type them.

use std::fs;

use super::pty::Terminal;
use crate::project::{Project, repository};

/// Those in its blocks and those in its prose, without `scdtui` and without a comment.
fn commands(page: &str) -> Vec<&str> {
    let lines = page.split('`').skip(1).step_by(2).flat_map(str::lines);
    let commands = lines
        .filter_map(|line| line.strip_prefix("scdtui ").or(line.strip_prefix("cargo run --release -- ")));
    commands.map(|command| command.split(" #").next().unwrap().trim()).collect()
}

#[test]
fn every_command_that_opens_the_screen_shows_its_counts() {
    let mut opened = 0;
    for page in ["README.md", "docs/getting-started.md", "docs/screen.md"] {
        let (text, project) = (fs::read_to_string(repository().join(page)).unwrap(), Project::of_samples());
        ["init -q -b main", "add .", "commit -qm samples"].into_iter().for_each(|step| project.git(step));
        for command in commands(&text) {
            println!("{page}: scdtui {command}");
            let first = command.split(' ').next().unwrap();
            if first == "demo" || first.contains(['.', '/']) {
                let mut terminal = Terminal::start(&project, command, &[]);
                terminal.shows(" new").press("\x03").ends_with(130);
                opened += 1;
            } else if let Some((command, file)) = command.split_once(" > ") {
                project.write(file, &project.run(command).expect(0, &[]).stdout);
            }
        }
    }
    assert!(opened >= 10);
}

#[test]
fn the_readme_s_first_keys_flip_segment() {
    let project = Project::of_samples();
    let mut terminal = Terminal::start(&project, "models/customer.yaml", &[]);
    terminal.shows(" unchanged").press("jj ").shows("Type 2→1").shows("2 past values would be erased");
}
