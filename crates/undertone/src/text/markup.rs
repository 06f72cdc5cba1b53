//! What stands in a text for something other than its letters: web addresses, HTML, and ratings in stars.

use std::borrow::Cow;

/// A tag is looked for within this many bytes, which keeps the time linear in a text full of `<`.
const LONGEST_TAG: usize = 600;
const LONGEST_ENTITY: usize = 34;

/// Tags that end a line, and the others that reviews carry. Any other `<word>` is the writer's own text.
const BLOCK_TAGS: &str = "blockquote body br div h1 h2 h3 h4 h5 h6 hr html li ol p pre table tbody td th tr ul";
const INLINE_TAGS: &str = "a b code del em font i img ins mark small span strike strong sub sup u";

/// Markup at the start of a text.
pub(super) struct Markup<'a> {
    /// Its bytes.
    pub length: usize,
    /// The text that is read in its place.
    pub meaning: Cow<'a, str>,
}

/// The markup that `text` starts with, if any. `previous` is the character before it.
pub(super) fn read(text: &str, previous: char) -> Option<Markup<'_>> {
    let blank = |length| Markup { length, meaning: " ".into() };
    match text.chars().next()? {
        'h' | 'H' => address(text).map(blank),
        '<' => tag(text).map(|tag| blank(tag.length)),
        '&' => entity(text),
        first if is_star(first) && !is_star(previous) => rating(text),
        _ => None,
    }
}

/// Whether the text between two words holds a line break, typed or as a tag.
pub(super) fn breaks_line(gap: &str) -> bool {
    gap.contains(['\n', '\r']) || gap.match_indices('<').any(|(at, _)| tag(&gap[at..]).is_some_and(|tag| tag.ends_line))
}

fn address(text: &str) -> Option<usize> {
    let starts = |scheme: &str| text.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme));
    let ends = |c: char| !c.is_ascii_graphic() || c == '<';
    (starts("http://") || starts("https://")).then(|| text.find(ends).unwrap_or(text.len()))
}

struct Tag {
    length: usize,
    ends_line: bool,
}

fn tag(text: &str) -> Option<Tag> {
    let end = 1 + text.bytes().skip(1).take(LONGEST_TAG).position(|byte| matches!(byte, b'<' | b'>'))?;
    let inside = text[1..end].trim_matches('/');
    let (name, attributes) = inside.split_once(char::is_whitespace).unwrap_or((inside, ""));
    let among = |names: &str| names.split(' ').any(|known| known.eq_ignore_ascii_case(name));
    // In "<i hate this>", the words after the name are no attributes.
    let closed = text[end..].starts_with('>') && (attributes.trim().is_empty() || attributes.contains('='));
    (closed && (among(BLOCK_TAGS) || among(INLINE_TAGS))).then(|| Tag { length: end + 1, ends_line: among(BLOCK_TAGS) })
}

fn entity(text: &str) -> Option<Markup<'_>> {
    let name =
        text.bytes().skip(1).take(LONGEST_ENTITY).position(|byte| !byte.is_ascii_alphanumeric() && byte != b'#')?;
    let source = text.get(..name + 2).filter(|source| source.ends_with(';'))?;
    let meaning = html_escape::decode_html_entities(source);
    (meaning != source).then_some(Markup { length: source.len(), meaning })
}

fn is_star(c: char) -> bool {
    matches!(c, '★' | '☆' | '⭐' | '🌟')
}

/// A row of stars as words, since a network counts badly. One or two with no empty ones may be mere decoration.
fn rating(text: &str) -> Option<Markup<'_>> {
    let row = &text[..text.find(|c| !is_star(c) && c != '\u{fe0f}').unwrap_or(text.len())];
    let (all, empty) = (row.matches(is_star).count(), row.matches('☆').count());
    let stars = match all - empty {
        0 => return None,
        full if empty == 0 && full >= 3 => full.min(5),
        full if empty > 0 && all == 5 => full,
        full if empty > 0 && all == 10 => full.div_ceil(2),
        _ => return None,
    };
    let meaning = [" 1 star ", " 2 stars ", " 3 stars ", " 4 stars ", " 5 stars "][stars - 1];
    Some(Markup { length: row.len(), meaning: meaning.into() })
}
