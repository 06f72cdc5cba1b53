//! What the verbs promise of any weights: offsets, independence and limits.

mod common;
#[path = "../../../tests/support/shipped.rs"]
mod shipped;

use std::sync::LazyLock;

use fastrand::Rng;
use pollster::block_on;
use undertone::{
    AspectQuery, Aspects, Code, MAX_ASPECTS, MAX_TEXT_CHARS, Model, Options, Post, Result, Sentiment, Span, Units,
};
use undertone_cpu::Cpu;

use common::awkward;

static MODEL: LazyLock<Model<Cpu>> = LazyLock::new(|| shipped::model(Cpu::default()));

fn post(text: &str, names: Option<&[&str]>) -> Post {
    Post {
        text: text.into(),
        aspects: names.map(|names| names.iter().map(|&name| AspectQuery::Name(name.into())).collect()),
        ..Post::default()
    }
}

fn sentiment(posts: &[Post], options: Options) -> Vec<Result<Sentiment>> {
    block_on(MODEL.sentiment(posts, options)).unwrap()
}

fn aspects(post: Post, units: Units) -> Result<Aspects> {
    block_on(MODEL.aspects(&[post], Options { units, ..Options::default() })).unwrap().remove(0)
}

#[test]
fn every_offset_selects_its_text() {
    let mut rng = Rng::with_seed(1);
    for case in 0..60 {
        let (text, units) = (awkward(&mut rng, 9), [Units::Utf16, Units::CodePoints][case % 2]);
        let select = |start: usize, end: usize| match units {
            Units::Utf16 => String::from_utf16(&text.encode_utf16().collect::<Vec<_>>()[start..end]).unwrap(),
            Units::CodePoints => text.chars().take(end).skip(start).collect(),
        };
        let result =
            sentiment(&[post(&text, None)], Options { sentences: true, explain: true, units }).remove(0).unwrap();
        let mut spans: Vec<Span> = result.words.unwrap().into_iter().map(|word| word.span).collect();
        spans.extend(result.sentences.unwrap().into_iter().map(|sentence| sentence.span));
        for names in [None, Some(&["pasta", "服务", "🤮", "\u{200b}"][..])] {
            for aspect in aspects(post(&text, names), units).unwrap().aspects {
                spans.extend(aspect.start.zip(aspect.end).map(|(start, end)| Span { text: aspect.term, start, end }));
                spans.extend(aspect.opinions);
            }
        }
        spans.iter().for_each(|span| assert_eq!(select(span.start, span.end), span.text, "{text:?}"));
    }
}

#[test]
fn found_terms_are_judged_as_they_are_when_named_by_their_spans() {
    let long = "The soup was cold, but the staff were kind. Nothing more to say. ".repeat(20);
    let posts = ["屏幕很好，电池不行", "Hello.", &long, "Giao hàng nhanh, hộp bị móp"].map(|text| post(text, None));
    let found = block_on(MODEL.aspects(&posts, Options::default())).unwrap();
    assert!(found.iter().flatten().map(|result| result.aspects.len()).sum::<usize>() > 40);
    for (post, found) in posts.into_iter().zip(found.into_iter().map(Result::unwrap)) {
        let span =
            |it: &undertone::Aspect| AspectQuery::Span { term: None, start: it.start.unwrap(), end: it.end.unwrap() };
        let named = Post { aspects: Some(found.aspects.iter().map(span).collect()), ..post };
        assert_eq!(aspects(named, Options::default().units).unwrap(), found);
    }
}

#[test]
fn a_result_is_the_same_alone_and_in_a_batch() {
    let mut rng = Rng::with_seed(2);
    let posts: Vec<_> = (0..30).map(|_| post(&awkward(&mut rng, 20), None)).collect();
    let alone: Vec<_> = posts.chunks(1).flat_map(|post| sentiment(post, Options::default())).collect();
    assert_eq!(sentiment(&posts, Options::default()), alone);
}

#[test]
fn a_topic_does_not_depend_on_the_others_asked() {
    let (text, names) = ("The room was tiny and it cost a fortune.", ["price", "room", "电池", "giao hàng"]);
    let alone: Vec<_> =
        names.iter().flat_map(|name| aspects(post(text, Some(&[name])), Units::default()).unwrap().aspects).collect();
    // So many that they no longer fit one pass.
    let together = aspects(post(text, Some(&names.repeat(MAX_ASPECTS / 4))), Units::default()).unwrap().aspects;
    together.chunks(4).for_each(|together| assert_eq!(together, alone));
}

#[test]
fn the_end_of_a_long_text_is_read() {
    let filler = "The shop is on the second floor and opens at nine. ".repeat(40);
    let score = |end: &str| {
        sentiment(&[post(&format!("{filler}{end}"), None)], Options::default())
            .remove(0)
            .unwrap()
            .verdict
            .score
            .unwrap()
    };
    assert!(
        score("The staff were wonderful and I love this place!")
            > score("The staff were horrible and I hate this place!") + 0.3
    );
    let found = aspects(post(&format!("{filler}The pizza was delicious."), None), Units::default()).unwrap().aspects;
    assert_eq!(
        found.last().map(|aspect| (aspect.term.as_str(), aspect.start)),
        Some(("pizza", Some(filler.len() + 4)))
    );
}

#[test]
fn a_found_term_leaves_out_the_possessive_particle() {
    let found = aspects(post("这家店的服务很好", None), Units::default()).unwrap().aspects;
    assert_eq!(found.last().map(|aspect| aspect.term.as_str()), Some("服务"));
}

#[test]
fn a_bad_post_fails_alone_with_its_code() {
    let results = sentiment(&[post(&"a".repeat(MAX_TEXT_CHARS + 1), None), post("fine", None)], Options::default());
    assert_eq!(
        results.iter().map(|result| result.as_ref().err().map(|error| error.code)).collect::<Vec<_>>(),
        [Some(Code::TextTooLong), None]
    );

    let span = |term: &str, start, end| Post {
        text: "😍 tea".into(),
        aspects: Some(vec![AspectQuery::Span { term: Some(term.into()), start, end }]),
        ..Post::default()
    };
    assert!(aspects(span("tea", 3, 6), Units::Utf16).is_ok());
    for (bad, code) in [
        (span("tea", 2, 5), Code::InvalidInput),
        (span("tea", 1, 6), Code::InvalidInput),
        (span("tea", 3, 7), Code::InvalidInput),
        (span("", 3, 3), Code::InvalidInput),
        (post("tea", Some(&[" "])), Code::InvalidInput),
        (post("tea", Some(&["tea"; MAX_ASPECTS + 1])), Code::TooManyAspects),
    ] {
        assert_eq!(aspects(bad.clone(), Units::Utf16).unwrap_err().code, code, "{bad:?}");
    }
}
