//! Tells a paste from typing, where the terminal delivers both as keys. Otherwise a pasted query would flip and save.

use std::io;
use std::time::Duration;

use crossterm::event::{Event, KeyCode, KeyModifiers};

/// No hand presses a second key so soon.
const BETWEEN_KEYS: Duration = Duration::from_millis(3);
/// A long paste comes in pieces.
const BETWEEN_PIECES: Duration = Duration::from_millis(50);

/// `first` and the events that follow it at once, with pasted keys made into one `Event::Paste`.
pub fn gathered(
    first: Event,
    mut next_within: impl FnMut(Duration) -> io::Result<Option<Event>>,
) -> io::Result<Vec<Event>> {
    let Some(start) = character(&first) else { return Ok(vec![first]) };
    // A key that is held down repeats itself, and its repeats can queue up behind a frame.
    let (mut events, mut is_paste) = (vec![first], false);
    while let Some(event) = next_within(if is_paste { BETWEEN_PIECES } else { BETWEEN_KEYS })? {
        is_paste |= character(&event).is_some_and(|typed| typed != start);
        events.push(event);
    }
    if !is_paste {
        return Ok(events);
    }
    let text = events.iter().filter_map(character).collect();
    let others = events.into_iter().filter(|event| !event.is_key() || is_interrupt(event));
    Ok([Event::Paste(text)].into_iter().chain(others).collect())
}

fn is_interrupt(event: &Event) -> bool {
    event
        .as_key_press_event()
        .is_some_and(|key| (key.code, key.modifiers) == (KeyCode::Char('c'), KeyModifiers::CONTROL))
}

/// Windows reports AltGr as Ctrl and Alt together, and a pasted line feed as Ctrl-Enter.
fn character(event: &Event) -> Option<char> {
    let key = event.as_key_press_event()?;
    let is_text = key.modifiers.contains(KeyModifiers::CONTROL) == key.modifiers.contains(KeyModifiers::ALT);
    match key.code {
        KeyCode::Char(typed) => is_text.then_some(typed),
        KeyCode::Enter => Some('\n'),
        KeyCode::Tab => Some('\t'),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use crossterm::event::{KeyEvent, KeyEventKind};

    use itertools::Itertools;

    use super::*;

    /// Each key comes so many milliseconds after the one before, pressed and released as on Windows.
    fn read(keys: &[(u64, char)]) -> Vec<Event> {
        let events = keys.iter().flat_map(|&(delay, typed)| {
            let (code, modifiers) = match typed {
                '\n' => (KeyCode::Enter, KeyModifiers::CONTROL),
                '\x03' => (KeyCode::Char('c'), KeyModifiers::CONTROL),
                _ => (KeyCode::Char(typed), KeyModifiers::NONE),
            };
            [(delay, KeyEventKind::Press), (0, KeyEventKind::Release)]
                .map(|(delay, kind)| (delay, Event::Key(KeyEvent::new_with_kind(code, modifiers, kind))))
        });
        let (mut events, mut read) = (events.peekable(), Vec::new());
        while let Some((_, first)) = events.next() {
            let next = |wait| Ok(events.next_if(|it| Duration::from_millis(it.0) <= wait).map(|it| it.1));
            read.extend(gathered(first, next).unwrap_or_default());
        }
        read.into_iter().filter(|event| !event.is_key_release()).collect()
    }

    fn pressed(keys: &str) -> Vec<Event> {
        keys.chars().map(|typed| Event::Key(KeyCode::Char(typed).into())).collect()
    }

    #[test]
    fn a_query_that_comes_as_keys_is_one_paste_even_in_pieces() {
        let query = "select 1\nfrom s";
        let keys = query.chars().map(|typed| (if typed == 's' { 30 } else { 0 }, typed)).collect_vec();
        assert_eq!(read(&keys), [Event::Paste(query.to_owned())]);
        assert_eq!(read(&[(0, ' '), (0, 's')]), [Event::Paste(" s".to_owned())]);
    }

    #[test]
    fn quick_typing_and_a_held_key_stay_keys() {
        assert_eq!(read(&[(0, 'j'), (20, ' '), (20, 's')]), pressed("j s"));
        assert_eq!(read(&[(0, 'j'), (0, 'j'), (0, 'j')]), pressed("jjj"));
    }

    #[test]
    fn ctrl_c_gets_through_a_paste() {
        assert!(is_interrupt(&read(&[(0, 'a'), (0, 'b'), (9, '\x03')])[1]));
    }
}
