//! The usual names of columns in English, Chinese and Vietnamese.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Names in folded form, in groups of falling certainty.
pub(crate) type Tiers = &'static [&'static str];

pub(crate) const TEXT: Tiers = &[
    "text 文本 vanban",
    "review reviews reviewtext reviewstext reviewbody reviewcontent comment comments commenttext sentence tweet \
     tweettext fulltext content body message feedback 评论 評論 评论内容 評論內容 评价内容 評價內容 内容 內容 正文 句子 留言 \
     反馈 反饋 binhluan noidung nhanxet noidungbinhluan noidungdanhgia",
    "textoriginal post utterance phrase 评价 評價 danhgia cau",
    UNSURE_TEXT[0],
];
/// Names for the text that may also mean its title, or the shop's answer to it.
pub(crate) const UNSURE_TEXT: Tiers = &["response headline phanhoi"];
pub(crate) const TITLE: Tiers = &[
    "title reviewtitle reviewstitle reviewheadline commenttitle 标题 標題 评论标题 評論標題 评价标题 tieude tieudedanhgia",
    "summary reviewsummary headline subject",
];
pub(crate) const LABEL: Tiers = &[
    "label labels annotations0result0valuechoices0 标签 標籤 nhan",
    "sentiment polarity sentimentlabel sarcasm sarcastic issarcastic 情感 情感倾向 情感傾向 情感标签 极性 極性 camxuc sacthai",
];
pub(crate) const STARS: Tiers =
    &["stars star rating ratings starrating reviewrating reviewsrating 评分 評分 星级 星級 打分 sao sosao"];
/// Names that mean stars only if the values agree.
pub(crate) const MAYBE_STARS: Tiers = &["score overall rate 分数 分數 评价 評價 diem danhgia"];
/// Names that mean the answer only if nothing else does: beside a rating, `category` is the kind of product.
pub(crate) const MAYBE_LABEL: Tiers =
    &["class category target emotion intent 类别 類別 分类 分類 情绪 情緒 loai phanloai"];
pub(crate) const LANG: Tiers = &["lang language 语言 語言 ngonngu"];
pub(crate) const CONTEXT: Tiers = &["context 上下文 ngucanh"];
pub(crate) const IMAGE: Tiers = &["image"];
/// The name and the history of an author, then of a forum.
pub(crate) const SOURCES: [[Tiers; 2]; 2] = [[&["author"], &["authorhistory"]], [&["forum"], &["forumhistory"]]];
pub(crate) const ASPECTS: Tiers = &["aspects"];
/// Columns that are neither the text nor the answer.
pub(crate) const OTHER: Tiers = &[
    "id index date time timestamp author authorhistory forumhistory user username name email url image 编号 編號 序号 序號 日期 时间 時間 用户 stt ngay",
    "product title prompt question 商品 sanpham",
];

/// Words that a longer name may hold, with `_` between the syllables of one.
pub(crate) type Words = &'static str;

const TEXT_WORDS: Words = "text review reviews comment comments feedback content body message opinion verbatim 评论 評論 评价 評價 \
     内容 內容 反馈 反饋 意见 意見 noi_dung binh_luan danh_gia nhan_xet y_kien gop_y";
/// What a name with one of [`TEXT_WORDS`] is about instead, as in `review_date`.
const NOT_TEXT_WORDS: Words = "title headline summary name author user type source status url link id date time 标题 標題 \
     时间 時間 日期 人 者 tieu_de ten nguoi ngay";
const REPLY_WORDS: Words = "reply replies replied owner seller merchant developer 回复 回覆 商家 卖家 賣家 店家 \
     nguoi_ban cua_shop shop_tra_loi shop_phan_hoi shop_response store_response management_response company_response \
     business_response hotel_response admin_response";
/// Words for an answer, which is the shop's if the name also speaks of what is answered.
const ANSWER_WORDS: Words = "response phan_hoi tra_loi";
pub(crate) const LABEL_WORDS: Words = "label sentiment polarity 标签 標籤 情感 nhan cam_xuc";
/// Columns about a label that are not the label.
pub(crate) const NOT_LABEL_WORDS: Words =
    "confidence score probability pred predicted prediction annotator rater undertone";

/// Drops case, accents, padding and punctuation, so that `Review Text` is `reviewtext` and `Nhãn` is `nhan`.
pub(crate) fn fold(name: &str) -> String {
    let letters = name.nfkd().flat_map(char::to_lowercase).filter(|c| c.is_alphanumeric());
    letters.map(|c| if c == 'đ' { 'd' } else { c }).collect()
}

/// Whether a name holds one of some words, like `reviewDate` or `评价时间` for a date.
pub(crate) fn mentions(name: &str, words: Words) -> bool {
    if name.len() > 300 {
        return false;
    }
    let (mut spaced, mut after_lower) = (String::from("_"), false);
    for c in name.nfkd().filter(|&c| !is_combining_mark(c)) {
        if !c.is_alphabetic() || (after_lower && c.is_uppercase()) {
            spaced.push('_');
        }
        spaced.extend(c.to_lowercase().filter(|c| c.is_alphabetic()).map(|c| if c == 'đ' { 'd' } else { c }));
        after_lower = c.is_lowercase();
    }
    spaced.push('_');
    // Chinese has no spaces.
    words.split(' ').any(|word| spaced.contains(&if word.is_ascii() { format!("_{word}_") } else { word.into() }))
}

/// The last key of a path into JSON.
pub(crate) fn leaf(name: &str) -> &str {
    name.rsplit_once('.').filter(|(_, last)| !last.is_empty() && !last.contains(' ')).map_or(name, |(_, last)| last)
}

/// Whether a name speaks of the shop's answer to a review.
pub(crate) fn is_reply(name: &str) -> bool {
    let is_short = name.split_whitespace().count() <= 5 && !name.ends_with(['?', '？']);
    is_short && !mentions(name, "for about") && mentions(name, REPLY_WORDS)
}

/// Whether a name is more than a usual name for text, like `Customer review`.
pub(crate) fn hints_at_text(name: &str) -> bool {
    let leaf = leaf(name);
    leaf.split_whitespace().count() <= 5
        && mentions(leaf, TEXT_WORDS)
        && ![NOT_TEXT_WORDS, ANSWER_WORDS].iter().any(|words| mentions(leaf, words))
        && !is_reply(name)
}

/// Whether a JSON field is one of our own format.
pub(crate) fn is_own_field(name: &str) -> bool {
    ["text", "label", "stars", "aspects", "context", "authorHistory", "forumHistory"].contains(&name)
}

fn tier(name: &str, tiers: Tiers) -> Option<usize> {
    // A cell this long is a post, and may be megabytes.
    let folded = (name.trim().len() <= 64).then(|| fold(name))?;
    tiers.iter().position(|tier| tier.split(' ').any(|known| known == folded))
}

pub(crate) fn is(name: &str, tiers: Tiers) -> bool {
    tier(name, tiers).is_some()
}

pub(crate) fn is_known(name: &str) -> bool {
    [TEXT, LABEL, STARS, MAYBE_STARS, MAYBE_LABEL, LANG, CONTEXT, ASPECTS, OTHER].iter().any(|tiers| is(name, tiers))
}

/// The columns whose names are in the most certain tier that has any.
pub(crate) fn find(columns: &[String], tiers: Tiers) -> Vec<usize> {
    let ranks: Vec<_> = columns.iter().map(|name| tier(name, tiers)).collect();
    let best = ranks.iter().flatten().min().copied();
    (0..columns.len()).filter(|&i| best.is_some() && ranks[i] == best).collect()
}

/// The columns that a flag names, or else the one at its position from 1.
pub(crate) fn find_given(columns: &[String], given: &str) -> Vec<usize> {
    let spelled = find_spelled(columns, given);
    let position = given.parse::<usize>().ok().filter(|n| spelled.is_empty() && (1..=columns.len()).contains(n));
    position.map_or(spelled, |n| vec![n - 1])
}

/// The columns with this name: exactly, or else but for case, padding and Unicode form.
pub(crate) fn find_spelled(columns: &[String], given: &str) -> Vec<usize> {
    let loose = |name: &str| name.trim().nfkc().flat_map(char::to_lowercase).collect::<String>();
    let exact: Vec<_> = (0..columns.len()).filter(|&i| columns[i] == given).collect();
    if exact.is_empty() {
        let given = loose(given);
        (0..columns.len()).filter(|&i| loose(&columns[i]) == given).collect()
    } else {
        exact
    }
}
