//! Keeps the place of a post that could not be read, so that its error stands among the answers to the others.

use crate::{Error, Post, Result};

/// What a caller made of its input, in order. Collect it from a `Result<Post>` for each item.
#[derive(Debug, Default)]
pub struct PostsAndErrors {
    posts: Vec<Post>,
    /// For each item, its error if it is no post.
    errors: Vec<Option<Error>>,
}

impl FromIterator<Result<Post>> for PostsAndErrors {
    fn from_iter<I: IntoIterator<Item = Result<Post>>>(items: I) -> Self {
        let mut posts = Vec::new();
        let errors = items.into_iter().map(|item| item.map(|post| posts.push(post)).err()).collect();
        Self { posts, errors }
    }
}

impl PostsAndErrors {
    /// The posts, to be given to a verb.
    pub fn posts(&self) -> &[Post] {
        &self.posts
    }

    /// One result for each item: its error, or the next of a verb's answers to [`Self::posts`].
    pub fn merge<T>(&self, answers: Vec<Result<T>>) -> impl Iterator<Item = Result<T>> {
        assert_eq!(answers.len(), self.posts.len(), "merge: each post needs one answer");
        let mut answers = answers.into_iter();
        self.errors.iter().filter_map(move |error| error.clone().map(Err).or_else(|| answers.next()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Code;

    #[test]
    fn errors_keep_their_places_among_the_answers() {
        let post = |text: &str| Ok(Post { text: text.into(), ..Post::default() });
        let error = |message| Error::new(Code::InvalidInput, message);
        let items = [Err(error("first")), post("a"), Err(error("third")), post("b"), post("c"), Err(error("last"))];
        let read: PostsAndErrors = items.into_iter().collect();
        let answer = |post: &Post| if post.text == "b" { Err(error("refused")) } else { Ok(post.text.clone()) };
        let merged = read.merge(read.posts().iter().map(answer).collect());
        let shown: Vec<_> = merged.map(|result| result.unwrap_or_else(|error| error.message)).collect();
        assert_eq!(shown, ["first", "a", "third", "refused", "c", "last"]);
    }
}
