//! A user's folder of files, and the real binary run in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub struct Project(TempDir);

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

pub const COLUMNS: &str = "
columns:
  - {name: code, change: key}
  - {name: name, change: type1}
  - {name: city, change: type2}
";
pub const TARGET_HEADER: &str = "customer_sk,code,name,city,valid_from,valid_to,is_current\n";

impl Project {
    pub fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// `model.yaml` with these settings, loading `source.csv` into `target.csv` on 2026-03-01.
    pub fn new(settings: &str, source: &str, target: &str) -> Self {
        let project = Self::empty();
        project.write("model.yaml", &Self::model(settings));
        project.write("source.csv", source);
        project.write("target.csv", target);
        project
    }

    /// With the columns `code`, `name` and `city`, and rows that need no header.
    pub fn of_customers(settings: &str, source: &str, target: &str) -> Self {
        Self::new(
            &format!("{COLUMNS}{settings}"),
            &format!("code,name,city\n{source}"),
            &format!("{TARGET_HEADER}{target}"),
        )
    }

    pub fn model(settings: &str) -> String {
        format!(
            "name: customer\nsnapshots: {{source: source.csv, target: target.csv, load_time: 2026-03-01}}\n{settings}\n"
        )
    }

    /// The repository's models and their data.
    pub fn of_samples() -> Self {
        let project = Self::empty();
        let entries =
            ["models", "sample-data"].map(|folder| walkdir::WalkDir::new(repository().join(folder)));
        for entry in entries.into_iter().flatten().map(Result::unwrap).filter(|it| it.file_type().is_file()) {
            let name = entry.path().strip_prefix(repository()).unwrap();
            project.write(name.to_str().unwrap(), &std::fs::read_to_string(entry.path()).unwrap());
        }
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The arguments are split at spaces.
    pub fn run(&self, arguments: &str) -> Run {
        run_in(self.0.path(), arguments.split(' '))
    }

    pub fn plan(&self) -> Value {
        self.run("plan model.yaml --format json").json()
    }

    pub fn git(&self, arguments: &str) {
        let identity =
            ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
        let output = Command::new("git")
            .current_dir(self.0.path())
            .args(identity)
            .args(arguments.split(' '))
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn run_in<'a>(folder: &Path, arguments: impl IntoIterator<Item = &'a str>) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_scdtui"));
    // A temporary folder may lie inside some repository, which git must not find.
    command.current_dir(folder).args(arguments).env("GIT_CEILING_DIRECTORIES", folder.parent().unwrap());
    command.env("XDG_CONFIG_HOME", folder.join("config")).env("APPDATA", folder.join("config"));
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

impl Run {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("no JSON: {}{}", self.stdout, self.stderr))
    }

    /// Checks the exit status, and that the output has each of `words`.
    #[track_caller]
    pub fn expect(self, status: i32, words: &[&str]) -> Self {
        let said = format!("{}{}", self.stdout, self.stderr);
        assert_eq!(self.status, status, "{said}");
        for word in words {
            assert!(said.contains(word), "`{word}` is not in:\n{said}");
        }
        self
    }
}

/// The first finding with this code in a JSON report.
#[track_caller]
pub fn finding<'a>(report: &'a Value, code: &str) -> &'a Value {
    let findings = report["findings"].as_array().unwrap();
    findings
        .iter()
        .find(|finding| finding["code"] == code)
        .unwrap_or_else(|| panic!("no {code} in {findings:#?}"))
}

pub fn codes(report: &Value) -> Vec<&str> {
    report["findings"].as_array().unwrap().iter().map(|finding| finding["code"].as_str().unwrap()).collect()
}
