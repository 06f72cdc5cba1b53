//! The findings of the shipped model, and reports on them.

use std::sync::LazyLock;

use fastrand::Rng;
use pollster::block_on;
use undertone::{AspectQuery, Code, Finding, Model, Options, Post, Tone, Units};
use undertone_cpu::Cpu;
use undertone_report::Review;

use crate::files;
use crate::made_up::report_with;

const TOPICS: [&str; 2] = ["delivery", "price"];

static MODEL: LazyLock<Model<Cpu>> = LazyLock::new(|| files::model(Cpu::default()));

fn post(text: &str) -> Post {
    let aspects = TOPICS.map(|topic| AspectQuery::Name(topic.into()));
    Post { text: text.into(), aspects: Some(aspects.into()), ..Post::default() }
}

fn findings(posts: &[Post], units: Units) -> Vec<Finding> {
    let found = block_on(MODEL.findings(posts, Options { units, ..Options::default() })).unwrap();
    found.into_iter().map(Result::unwrap).collect()
}

fn reviews(findings: Vec<Finding>) -> Vec<Review> {
    findings.into_iter().map(|finding| Review { finding, date: None, group: None }).collect()
}

#[test]
fn a_finding_agrees_with_sentiment_and_aspects_and_with_itself_alone() {
    let long = "We opened the box on Monday. ".repeat(60) + "Sadly it costs far too much.";
    let texts = ["Lovely kettle, but the parcel came a week late.", "物流很快，就是太贵了。", "Giá rẻ", "", &long];
    let mut posts = texts.map(post).to_vec();
    posts.push(Post { title: Some("Overpriced".into()), ..post("It arrived on time.") });
    let found = findings(&posts, Units::CodePoints);
    let wholes = block_on(MODEL.sentiment(&posts, Options::default())).unwrap();
    let topics = block_on(MODEL.aspects(&posts, Options::default())).unwrap();
    for (((post, finding), whole), topics) in posts.iter().zip(&found).zip(wholes).zip(topics) {
        let whole = whole.unwrap().verdict;
        assert_eq!((&finding.label, finding.score), (&whole.label, whole.score));
        let aspects = topics.unwrap().aspects;
        let present = aspects.iter().enumerate().filter(|(_, aspect)| aspect.verdict.score.is_some());
        let expected = present.map(|(topic, aspect)| {
            let clause = aspect.clause.as_ref().filter(|_| aspect.verdict.label == "negative");
            (topic, aspect.verdict.label.clone(), clause.map(|span| &span.text))
        });
        let mentions = finding.mentions.iter().map(|it| {
            (it.topic, format!("{:?}", it.tone).to_lowercase(), it.clause.as_ref().map(|clause| &clause.text))
        });
        assert_eq!(mentions.collect::<Vec<_>>(), expected.collect::<Vec<_>>(), "{}", post.text);
        assert_eq!(&findings(std::slice::from_ref(post), Units::CodePoints)[0], finding);
    }
    assert!(found[0].mentions.iter().any(|it| it.topic == 0 && it.tone == Tone::Negative));
}

#[test]
fn each_clause_has_its_own_tone_also_without_topics() {
    let post = Post { text: "The screen is gorgeous, but the battery is terrible.".into(), ..Post::default() };
    let finding = &findings(&[post], Units::CodePoints)[0];
    assert_eq!(
        finding.clauses.iter().map(|it| (it.excerpt.text.as_str(), it.tone)).collect::<Vec<_>>(),
        [("The screen is gorgeous,", Tone::Positive), ("but the battery is terrible.", Tone::Negative)]
    );
    assert!(finding.complains());
}

#[test]
fn offsets_select_the_clauses_and_the_quotes() {
    let parts = [
        "The parcel came very late",
        "far too expensive",
        "lovely design",
        "物流太慢了",
        "giao hàng ra\u{302}\u{301}t te\u{323}\u{302}",
        "ＡＷＦＵＬ",
        ". ",
        ", ",
        " but ",
        "，",
        "\r\n",
        "  ***",
        "😡👨‍👩‍👧",
        "&amp;<br>",
        "\u{200b}\0",
        "<mask>",
    ];
    let rng = &mut Rng::with_seed(1);
    let mut text = |most| (0..rng.usize(..most)).map(|_| parts[rng.usize(..parts.len())]).collect::<String>();
    let posts: Vec<_> = (0..80).map(|_| Post { title: Some(text(3)), ..post(&text(12)) }).collect();
    let select = |row: usize, start, end| {
        String::from_utf16(&posts[row].text.encode_utf16().collect::<Vec<_>>()[start..end]).unwrap()
    };
    let found = findings(&posts, Units::Utf16);
    for (row, finding) in found.iter().enumerate() {
        for excerpt in finding.clauses.iter().map(|clause| &clause.excerpt) {
            if let Some(offsets) = &excerpt.offsets {
                assert_eq!(select(row, offsets.start, offsets.end), excerpt.text);
            }
        }
    }
    let report = report_with(reviews(found), &TOPICS);
    let themes = report.themes.iter().chain(&report.praise).map(|it| (&it.rows, &it.quotes));
    let mut count = 0;
    for (rows, quotes) in themes.chain(report.topics.iter().map(|it| (&it.complaints.rows, &it.complaints.quotes))) {
        for quote in quotes {
            assert!(rows.contains(&quote.row));
            assert_eq!(select(quote.row, quote.start, quote.end), quote.text);
            count += 1;
        }
    }
    assert!(count >= 10, "{count}");
}

#[test]
fn one_complaint_is_one_theme_in_any_wording_and_language() {
    let matters = [
        "It keeps signing me out|Can't log in|My password is always rejected|Login fails every time|一直登录不上|\
         Không đăng nhập được",
        "Too many ads|I am sick of the endless adverts|An annoying commercial after every song|Full of ads|广告太多了|\
         Quảng cáo quá nhiều",
        "Far too expensive|The subscription costs too much|Not worth the price|They raised the price again, a rip-off|\
         价格太贵了|Giá quá đắt",
        "Terrible.|Worst app ever|I hate it|Total rubbish|太垃圾了|Quá tệ",
    ];
    let posts: Vec<_> = matters.iter().flat_map(|matter| matter.split('|')).map(post).collect();
    let report = report_with(reviews(findings(&posts, Units::CodePoints)), &TOPICS);
    let mut themes: Vec<_> = report.themes.iter().map(|theme| theme.rows.clone()).collect();
    themes.sort();
    assert_eq!(themes, [0..6, 6..12, 12..18].map(Vec::from_iter), "{:#?}", report.themes);
    assert_eq!(report.other, Vec::from_iter(18..24));
    for theme in &report.themes {
        assert!(theme.name.is_ascii() && theme.quotes[0].text.is_ascii(), "most of the file is English: {theme:?}");
    }
}

#[test]
fn a_model_without_an_embedding_finds_no_clauses_and_makes_no_report() {
    let model = Model::open(&files::read("tests/fixtures/format-1.safetensors"), Cpu::default()).unwrap();
    let posts = [Post { text: "the tea was bad".into(), ..Post::default() }];
    let finding = block_on(model.findings(&posts, Options::default())).unwrap().remove(0).unwrap();
    let whole = block_on(model.sentiment(&posts, Options::default())).unwrap().remove(0).unwrap();
    assert_eq!((finding.label, finding.clauses), (whole.verdict.label, Vec::new()));
    let error = model.require_report(false).unwrap_err();
    assert_eq!(error.code, Code::UnsupportedTask);
    assert!(error.message.contains("embedding"), "{error}");
}
