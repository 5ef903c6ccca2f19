//! PostgreSQL's password file, whose lines are `host:port:database:user:password`.

use std::path::Path;

/// The password of the first line that fits the host, the port, the database and the user.
pub fn look_up(file: &Path, login: &[String; 4]) -> Option<String> {
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&file.metadata().ok()?) & 0o077 != 0 {
        // As psql does, leave a file alone that others can read.
        return None;
    }
    find(&std::fs::read_to_string(file).ok()?, login)
}

fn find(text: &str, login: &[String; 4]) -> Option<String> {
    let fits = |(at, (field, wanted)): (usize, (&String, &String))| {
        field == "*" || field == wanted || (at == 0 && field == "localhost" && wanted.starts_with('/'))
    };
    let lines = text.lines().filter(|line| !line.starts_with('#')).map(fields);
    lines.filter(|fields| fields.iter().zip(login).enumerate().all(fits)).find_map(|it| it.into_iter().nth(4))
}

fn fields(line: &str) -> Vec<String> {
    let (mut fields, mut field, mut letters) = (Vec::new(), String::new(), line.chars());
    while let Some(letter) = letters.next() {
        match letter {
            ':' => fields.push(std::mem::take(&mut field)),
            '\\' => field.extend(letters.next()),
            _ => field.push(letter),
        }
    }
    fields.push(field);
    fields
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_line_that_fits_gives_the_password() {
        let text = "#*:*:*:*:no\n\nh:1:*:other:no\nlocalhost:*:dw:me:a\\:b\\\\\n*:*:*:me:any";
        let password = |host: &str| find(text, &[host, "1", "dw", "me"].map(String::from));
        assert_eq!(password("/run/pg").as_deref(), Some("a:b\\"));
        assert_eq!(password("h").as_deref(), Some("any"));
    }
}
