//! Text preparation: offsets, spellings, sentences and windows.

mod common;

use std::ops::Range;

use fastrand::Rng;
use undertone::file::ModelFile;
use undertone::text::{Markers, PACK_SPEC, PackSpec, Scheme, Tokenizer, Vocabulary};

use common::awkward;

/// The shipped pieces for English, Chinese and Vietnamese.
fn vocabulary() -> Vocabulary {
    let mut vocabulary =
        ModelFile::open(include_bytes!("../../../models/core.safetensors")).unwrap().spec().unwrap().vocabulary;
    let Scheme::Unigram { scores } = &mut vocabulary.scheme else { unreachable!() };
    for pack in [
        &include_bytes!("../../../models/languages/zh.safetensors")[..],
        include_bytes!("../../../models/languages/vi.safetensors"),
    ] {
        let pack: PackSpec = ModelFile::open(pack).unwrap().description(PACK_SPEC).unwrap().unwrap();
        vocabulary.pieces.extend(pack.pieces);
        scores.extend(pack.scores);
    }
    vocabulary
}

fn tokenizer() -> Tokenizer {
    Tokenizer::new(vocabulary()).unwrap()
}

fn assert_covers(parts: &[Range<usize>], count: usize, source: &str) {
    let end = parts.iter().fold(0, |end, part| {
        assert!(part.start == end && !part.is_empty(), "{parts:?} in {source:?}");
        part.end
    });
    assert_eq!(end, count, "{source:?}");
}

#[test]
fn words_sentences_and_windows_cover_any_text_in_order() {
    let word_piece = Vocabulary { scheme: Scheme::WordPiece { strip_accents: true }, ..vocabulary() };
    let mut rng = Rng::with_seed(1);
    for tokenizer in [tokenizer(), Tokenizer::new(word_piece).unwrap()] {
        for _ in 0..3000 {
            let source = awkward(&mut rng, 30);
            let text = tokenizer.encode(&source);
            let (count, sentences, size) = (text.tokens.len(), text.sentences(), rng.usize(2..20));
            assert_covers(&text.words, count, &source);
            assert_covers(&sentences, count, &source);
            assert_covers(&text.clauses(), count, &source);
            assert_covers(&tokenizer.whole_words(&text), count, &source);
            if count > 0 {
                let windows = text.windows(0..count, size, &sentences);
                assert_covers(&windows, count, &source);
                assert!(windows.iter().all(|window| window.len() <= size), "{windows:?} in {source:?}");
            }
            let mut end = 0;
            for word in &text.words {
                let bytes = text.bytes_of(word);
                assert!(
                    end <= bytes.start && source.get(bytes.clone()).is_some_and(|word| !word.is_empty()),
                    "{source:?}"
                );
                assert_eq!(text.tokens_in(&bytes), *word, "{source:?}");
                end = bytes.end;
            }
        }
    }
}

#[test]
fn spellings_of_one_text_give_the_same_pieces() {
    let tokenizer = tokenizer();
    let ids = |source| tokenizer.encode(source).tokens.iter().map(|token| token.id).collect::<Vec<_>>();
    for (clean, other) in [
        ("rất tệ", "ra\u{302}\u{301}t te\u{323}\u{302}"),
        ("đẹp quá, great", "ĐẸP QUÁ, GREAT"),
        ("nice room!", "ｎｉｃｅ　ｒｏｏｍ！"),
        ("这间餐厅的环境", "這間餐廳的環境"),
        ("it's fine", "\u{feff}\u{1} it’s \t\r\n fi\u{200b}ne https://example.com/x "),
        ("sooo 👍", "sooooooo 👍🏽"),
        ("face vomiting", "🤮🤮"),
        ("fish & chips <3 it's é", "<p class=\"a\">fish &amp; chips</p><BR/>&lt;3 it&#39;s&nbsp;&eacute;"),
        ("see here now", "see <a href='https://example.com/x'>here</a> https://example.com<br>now"),
        ("5 stars 1 star 4 stars", "★★★★★ ★☆☆☆☆ ⭐️⭐️⭐️⭐️"),
    ] {
        assert_eq!(ids(clean), ids(other), "{other:?}");
    }
}

#[test]
fn what_only_looks_like_markup_stays_text() {
    let tokenizer = tokenizer();
    for source in ["<i hate this>", "a <b and c> d", "r&d; &nosuch;", "<refund>", "★ sale"] {
        let text = tokenizer.encode(source);
        assert_eq!(text.text_of(&(0..text.tokens.len())), source);
    }
}

#[test]
fn a_hashtag_is_read_as_its_words() {
    let tokenizer = tokenizer();
    let ids = |source| tokenizer.encode(source).tokens.iter().map(|token| token.id).collect::<Vec<_>>();
    assert_eq!(ids("#NeverFlyingAgain")[1..], ids("never flying again"));
}

#[test]
fn marks_do_not_cut_a_word() {
    let pieces = ["[CLS]", "[SEP]", "[MASK]", "[UNK]", "नमस्ते", "ไม่ดี", "மகிழ்ச்சி"].map(Box::from).into();
    let (scheme, markers) =
        (Scheme::WordPiece { strip_accents: false }, Markers { start: 0, end: 1, mask: 2, unknown: 3 });
    let tokenizer = Tokenizer::new(Vocabulary { scheme, pieces, markers, ..vocabulary() }).unwrap();
    assert_eq!(tokenizer.encode("नमस्ते ไม่ดี மகிழ்ச்சி").tokens.iter().map(|token| token.id).collect::<Vec<_>>(), [4, 5, 6]);
}

#[test]
fn clauses_end_at_commas_and_before_contrasts_but_not_within_a_list_or_a_number() {
    let tokenizer = tokenizer();
    for want in [
        &["The room was lovely, ", "the staff were kind ", "but it cost 1,500 dollars a night."][..],
        &["Tea, milk"],
        &["Good food, ", "rude staff"],
        &["房间很干净也很大，", "但是晚上隔壁太吵了"],
    ] {
        let source = want.concat();
        let text = tokenizer.encode(&source);
        let got: Vec<_> = text.clauses().iter().map(|clause| &source[text.bytes_of(clause)]).collect();
        assert_eq!(got, want.iter().map(|clause| clause.trim()).collect::<Vec<_>>());
    }
}

#[test]
fn marker_names_in_a_text_stay_text() {
    let tokenizer = tokenizer();
    let markers = tokenizer.vocabulary().markers.all();
    assert!(tokenizer.encode("<s> a <mask> </s><unk>").tokens.iter().all(|token| !markers.contains(&token.id)));
}

#[test]
fn sentences_end_where_readers_end_them() {
    let tokenizer = tokenizer();
    for want in [
        &["good. ", "bad! ", "\"Fine.\" ", "Next"][..],
        &["Dr. Who costs 3.5 dollars, e.g. here."],
        &["很好。", "太贵了！", "不买"],
        &["Love it! 😍 ", "Box was wet\n", "sad"],
    ] {
        let source = want.concat();
        let text = tokenizer.encode(&source);
        let got: Vec<_> = text.sentences().iter().map(|sentence| &source[text.bytes_of(sentence)]).collect();
        assert_eq!(got, want.iter().map(|sentence| sentence.trim()).collect::<Vec<_>>());
    }
}

#[test]
fn names_are_found_as_whole_words_in_any_spelling() {
    let tokenizer = tokenizer();
    let source = "**Prices? The PRICE, priceless; 價格 pin spin";
    let find = |name| {
        tokenizer.encode(source).mentions(&tokenizer.encode(name)).map(|bytes| &source[bytes]).collect::<Vec<_>>()
    };
    assert_eq!(
        [find("price"), find("价格"), find("pin"), find("rice")],
        [vec!["PRICE"], vec!["價格"], vec!["pin"], vec![]]
    );
}
