//! Naming a text's language, reading it with its pack, and its words and sentences.

#[path = "../../../tests/support/shipped.rs"]
mod shipped;

use std::sync::LazyLock;

use pollster::block_on;
use undertone::text::{LANGUAGES, Tokenizer};
use undertone::{AspectQuery, Code, Model, Options, Post, Reason, Sentiment};
use undertone_cpu::Cpu;

static MODEL: LazyLock<Model<Cpu>> = LazyLock::new(|| shipped::model(Cpu::default()));

/// A complaint in each language.
const COMPLAINTS: [(&str, &str); 16] = [
    ("ar", "الخدمة سيئة جدا والطلب وصل متأخرا"),
    ("de", "Das Essen war leider sehr schlecht"),
    ("en", "The parcel arrived broken"),
    ("es", "La comida llegó fría"),
    ("fr", "Service déplorable, je n'y retournerai jamais"),
    ("id", "Barangnya rusak dan pengiriman lama sekali"),
    ("it", "La camera era sporca e rumorosa"),
    ("ja", "全然美味しくない"),
    ("ko", "배송이 너무 늦고 포장도 엉망이에요"),
    ("nl", "De bezorging was veel te laat en de doos was kapot"),
    ("pt", "O produto chegou quebrado, não recomendo"),
    ("ru", "Ужасное обслуживание, больше не приду"),
    ("th", "บริการแย่มาก รอนานเกินไป"),
    ("tr", "İade etmek zorunda kaldım, ürün çok kötü"),
    ("vi", "Giao hàng quá chậm, hộp bị móp"),
    ("zh", "物流太慢了，包装也破了"),
];

fn post(text: &str) -> Post {
    Post { text: text.into(), ..Post::default() }
}

fn judge(model: &Model<Cpu>, text: &str) -> undertone::Result<Sentiment> {
    block_on(model.sentiment(&[post(text)], Options { sentences: true, ..Options::default() })).unwrap().remove(0)
}

fn bare() -> Model<Cpu> {
    Model::open(&shipped::read("models/core.safetensors"), Cpu::default()).unwrap()
}

fn tokenizer_for(text: &str) -> &'static Tokenizer {
    judge(&MODEL, text).unwrap();
    MODEL.prompter().tokenizer()
}

#[test]
fn each_language_is_named_and_judged() {
    assert_eq!(MODEL.info().languages, LANGUAGES);
    let found =
        COMPLAINTS.map(|(_, text)| judge(&MODEL, text).unwrap()).map(|it| (it.legibility.language, it.verdict.label));
    assert_eq!(found, COMPLAINTS.map(|(language, _)| (Some(language.into()), "negative".into())));
}

#[test]
fn short_texts_are_judged_and_other_languages_are_not() {
    let readable =
        ["ok", "10/10", "🤬", ":(", "meh", "差", "tệ", "dep lam", "k ok", "Flawless", "好吃 (´▽｀)", "ಠ_ಠ awful"];
    let foreign = [
        "Jedzenie było okropne",
        "Додаток постійно вилітає після оновлення",
        "بسته خیلی دیر به دستم رسید",
        "खाना बहुत खराब था",
    ];
    let cases =
        [(&readable[..], None), (&["", " \n", "\u{200b}"], Some(Reason::Empty)), (&foreign, Some(Reason::Language))];
    for (text, reason) in cases.into_iter().flat_map(|(texts, reason)| texts.iter().map(move |text| (text, reason))) {
        let Sentiment { legibility, verdict, .. } = judge(&MODEL, text).unwrap();
        assert_eq!((legibility.reason, verdict.label == "unknown"), (reason, reason.is_some()), "{text:?}");
    }
}

#[test]
fn the_written_test_sentences_get_their_language_or_none() {
    let lines = String::from_utf8(shipped::read("bench/languages/written-test.jsonl")).unwrap();
    let rows: Vec<serde_json::Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let (ours, others): (Vec<_>, Vec<_>) =
        rows.iter().partition(|row| LANGUAGES.contains(&row["lang"].as_str().unwrap()));
    let found = |row: &serde_json::Value| MODEL.prompter().tokenizer().reading(row["text"].as_str().unwrap()).language;
    assert!(100 * ours.iter().filter(|row| found(row) == row["lang"].as_str()).count() >= 95 * ours.len());
    assert!(100 * others.iter().filter(|row| found(row).is_none()).count() >= 97 * others.len());
}

#[test]
fn a_result_is_the_same_whichever_packs_are_loaded_and_in_any_batch() {
    let texts: Vec<_> =
        COMPLAINTS.iter().map(|it| it.1).chain(["I ordered 麻婆豆腐 and it was really delicious"]).collect();
    let posts: Vec<_> = texts.iter().map(|text| post(text)).collect();
    let together = block_on(MODEL.sentiment(&posts, Options { sentences: true, ..Options::default() })).unwrap();
    let fresh = shipped::model(Cpu::default());
    for (text, together) in texts.iter().zip(together).rev() {
        assert_eq!(judge(&fresh, text), together, "{text}");
    }
    assert_eq!(
        block_on(bare().findings(&posts[2..3], Options::default())),
        block_on(MODEL.findings(&posts[2..3], Options::default()))
    );
}

#[test]
fn a_missing_pack_is_that_posts_error() {
    let model = bare();
    let asked = Post { aspects: Some(vec![AspectQuery::Name("物流".into())]), ..post("It came late") };
    let results =
        block_on(model.aspects(&[post("La comida llegó fría"), post("It came late"), asked], Options::default()))
            .unwrap();
    let missing: Vec<_> =
        results.into_iter().map(|it| it.err().map(|error| (error.code, error.language.unwrap()))).collect();
    assert_eq!(
        missing,
        [Some((Code::LanguageUnavailable, "es".into())), None, Some((Code::LanguageUnavailable, "zh".into()))]
    );
}

#[test]
fn packs_are_small_and_fit_no_other_model() {
    let other = Model::open(&shipped::read("tests/fixtures/format-1.safetensors"), Cpu::default()).unwrap();
    for language in MODEL.info().packs {
        let pack = shipped::read(&format!("models/languages/{language}.safetensors"));
        assert!(pack.len() <= 2_500_000, "{language}");
        assert_eq!(other.attach(&pack).unwrap_err().code, Code::UnsupportedModel);
    }
}

#[test]
fn sentences_and_clauses_are_found_in_every_script() {
    let cases: [(&str, &[&str], usize); 5] = [
        (
            "料理は美味しかったが、店員の態度が悪い。もう行かない！",
            &["料理は美味しかったが、店員の態度が悪い。", "もう行かない！"],
            3,
        ),
        ("อาหารอร่อยมากครับ พนักงานบริการช้า ราคาแพงเกินไป", &["อาหารอร่อยมากครับ", "พนักงานบริการช้า ราคาแพงเกินไป"], 3),
        ("لماذا تأخر الطلب؟ الطعام جيد، والسعر مرتفع جدا", &["لماذا تأخر الطلب؟", "الطعام جيد، والسعر مرتفع جدا"], 3),
        ("La chambre est belle mais le lit est dur.", &["La chambre est belle mais le lit est dur."], 2),
        ("É o quarto mais bonito do hotel inteiro.", &["É o quarto mais bonito do hotel inteiro."], 1),
    ];
    for (source, sentences, clauses) in cases {
        let tokenizer = tokenizer_for(source);
        let text = tokenizer.read(source, tokenizer.reading(source)).unwrap();
        assert_eq!(text.sentences().iter().map(|it| &source[text.bytes_of(it)]).collect::<Vec<_>>(), sentences);
        assert_eq!(text.clauses().len(), clauses, "{source}");
    }
}

#[test]
fn terms_are_found_and_named_without_their_particles() {
    let cases = [
        ("このホテルの部屋がとても汚い", "部屋"),
        ("배송이 너무 느려요", "배송"),
        ("อาหารอร่อยมาก", "อาหาร"),
        ("L'écran est vraiment magnifique", "écran"),
        ("Makanannya enak tapi pelayanannya lambat", "Makanannya"),
    ];
    for (text, term) in cases {
        let named = Post { aspects: Some(vec![AspectQuery::Name(term.into())]), ..post(text) };
        for result in block_on(MODEL.aspects(&[post(text), named], Options::default())).unwrap() {
            let aspects = result.unwrap().aspects;
            assert!(aspects.iter().any(|it| it.term == term && it.start.is_some()), "{aspects:?}");
        }
    }
}

#[test]
fn other_spellings_of_a_letter_are_read_alike() {
    let spelled =
        |source| MODEL.prompter().tokenizer().encode(source).chars.iter().map(|c| c.value).collect::<String>();
    assert_eq!(["İyi", "\u{1112}\u{1161}\u{11ab}", "ｹﾞｰﾑ"].map(spelled), ["iyi", "한", "ゲーム"]);
}

#[test]
fn sarcasm_is_not_guessed_in_a_language_that_it_was_not_trained_on() {
    MODEL.attach(&shipped::read("models/sarcasm.safetensors")).unwrap();
    let results = block_on(MODEL.sarcasm(&[post("La comida llegó fría, qué maravilla"), post("好极了")])).unwrap();
    assert_eq!(
        results.into_iter().map(|it| it.unwrap().legibility.reason).collect::<Vec<_>>(),
        [Some(Reason::Language), None]
    );
}
