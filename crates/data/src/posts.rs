//! Turns a file's rows into the posts that a model takes.

use std::path::Path;

use undertone::{AspectQuery, Code, Error, Picture, Post, Result};

use crate::{Aspect, Histories, Row};

/// How a row's aspect is asked of a model.
pub fn query(aspect: &Aspect) -> AspectQuery {
    match &aspect.span {
        Some(span) => AspectQuery::Span {
            term: Some(aspect.term.clone()).filter(|term| !term.is_empty()),
            start: span.start,
            end: span.end,
        },
        None => AspectQuery::Name(aspect.term.clone()),
    }
}

/// A row's title and text.
pub fn words(row: &Row) -> Post {
    Post { text: row.text.clone(), title: row.title.clone(), ..Post::default() }
}

/// A row's words and picture, for `sentiment` and `aspects`.
pub fn post(row: &Row) -> Result<Post> {
    Ok(Post { image: row.image.as_deref().map(picture).transpose()?, ..words(row) })
}

/// A row's text and all around it, for `sarcasm`.
pub fn comment(row: &Row, histories: &Histories) -> Post {
    let [author_history, forum_history] = histories.of(row);
    Post { context: row.context.clone(), author_history, forum_history, ..words(row) }
}

/// Fails unless the path names a file. A device or a pipe might never end.
pub fn find_picture(path: &Path) -> Result<()> {
    if path.is_file() {
        return Ok(());
    }
    let hint = "name its folder with --pictures, or leave pictures out with --no-pictures";
    Err(Error::new(Code::InvalidImage, format!("there is no picture file {}; {hint}", path.display())))
}

/// Reads and decodes a picture.
pub fn picture(path: &Path) -> Result<Picture> {
    find_picture(path)?;
    let file = std::fs::File::open(path).map_err(|cause| Error::new(Code::InvalidImage, cause.to_string()));
    file.and_then(|file| undertone_decoder::read(std::io::BufReader::new(file)))
        .map_err(|error| Error::new(error.code, format!("{}: {error}", path.display())))
}
