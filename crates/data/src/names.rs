//! The usual names of columns in English, Chinese and Vietnamese.

use unicode_normalization::UnicodeNormalization;

/// Names in folded form, in groups of falling certainty.
pub(crate) type Tiers = &'static [&'static str];

pub(crate) const TEXT: Tiers = &[
    "text 文本 vanban",
    "review reviews reviewtext reviewstext reviewbody reviewcontent comment comments commenttext sentence tweet \
     tweettext fulltext content body message feedback 评论 評論 评论内容 評論內容 评价内容 評價內容 内容 內容 正文 句子 留言 \
     反馈 反饋 binhluan noidung nhanxet phanhoi noidungbinhluan noidungdanhgia",
    "post response utterance phrase headline 评价 評價 danhgia cau",
];
pub(crate) const LABEL: Tiers = &[
    "label labels 标签 標籤 nhan",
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
];

/// Drops case, accents, padding and punctuation, so that `Review Text` is `reviewtext` and `Nhãn` is `nhan`.
fn fold(name: &str) -> String {
    let letters = name.nfkd().flat_map(char::to_lowercase).filter(|c| c.is_alphanumeric());
    letters.map(|c| if c == 'đ' { 'd' } else { c }).collect()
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

/// The columns that a flag names: exactly, or else but for case, padding and Unicode form.
pub(crate) fn find_given(columns: &[String], given: &str) -> Vec<usize> {
    let loose = |name: &str| name.trim().nfkc().flat_map(char::to_lowercase).collect::<String>();
    let exact: Vec<_> = (0..columns.len()).filter(|&i| columns[i] == given).collect();
    if exact.is_empty() { (0..columns.len()).filter(|&i| loose(&columns[i]) == loose(given)).collect() } else { exact }
}
