use undertone_data::Options;
use undertone_data::groups::Groups;

use crate::{check, column, document, labelled, notes};

#[test]
fn the_shops_reply_is_never_the_text() {
    let headers = [
        "Review,Response",
        "Opinion,Reply",
        "Customer feedback,Owner response",
        "review_text,response_from_owner_text",
        "Đánh giá,Phản hồi",
        "Ý kiến khách hàng,Shop trả lời",
        "买家评价,商家回复内容",
    ];
    for header in headers {
        let (text, reply) = header.split_once(',').unwrap();
        let thanks = "Thank you so much for writing to us";
        let files = [
            format!("id,{text},{reply}\n1,Bad,{thanks} Ann\n2,Love it,{thanks} Bob\n"),
            format!("id,{reply},{text}\n1,{thanks} Ann,Bad\n2,{thanks} Bob,Love it\n"),
        ];
        check(&Options::default(), &files.each_ref().map(|file| ("a.csv", file.as_str(), &["Bad", "Love it"][..])));
    }
}

#[test]
fn a_reply_beside_short_answers_of_unknown_name_is_a_question() {
    let content = "Reply,Said\nThank you so much Ann,Bad\nThank you so much Bob,Love it\n";
    check(&Options::default(), &[("a.csv", content, &["fatal 0"])]);
    assert_eq!(document("a.csv", content).proposal.text, 1);
}

#[test]
fn a_title_is_read_with_its_text_unless_it_is_the_products() {
    let product =
        "title,text\n".to_owned() + &["a", "b", "c", "d", "e"].map(|text| format!("Blue Mug,{text}\n")).concat();
    check(
        &Options::default(),
        &[
            ("a.csv", "Summary,Text\nAwful,\n,Fine\n", &["Awful|", "Fine"]),
            ("a.csv", "标题,内容\n太差,别买\n", &["太差|别买"]),
            ("a.jsonl", r#"{"title":"Awful","text":"See title"}"#, &["Awful|See title"]),
            ("a.csv", "product_title,review\nMug,Fine\n", &["Fine"]),
            ("a.csv", &product, &["a", "b", "c", "d", "e"]),
        ],
    );
    check(&column("body"), &[("a.csv", "title,body\nAwful,Fine\n", &["Fine"])]);
}

#[test]
fn several_columns_are_read_together_or_in_turn() {
    let content = "id,pros,cons,advice\n1,it is fast,it is loud,do not buy\n2,,it is hot,\n";
    check(&Options::default(), &[("a.csv", content, &["fatal 0"])]);
    let together = Options { title_columns: vec!["2".into(), "cons".into()], ..column("advice") };
    check(&together, &[("a.csv", content, &["it is fast\nit is loud|do not buy", "it is hot|"])]);
    assert_eq!(
        notes("a.csv", content, &column("cons")),
        [r#"text from "cons"; not judged: "pros", "advice" (see --column)"#]
    );
    assert_eq!(document("a.csv", content).proposal.free_texts, [1, 2, 3]);
}

#[test]
fn labels_are_found_under_longer_names_and_rows_without_one_are_counted() {
    let airline = "airline_sentiment,airline_sentiment_confidence,airline,airline_sentiment_gold,text\n\
        negative,1.0,A,,a\npositive,0.6,B,positive,b\n,1.0,A,,c\nnegative,0.6,B,,d\n,,A,,e\n";
    check(&labelled(), &[("a.csv", airline, &["a=negative", "b=positive", "d=negative"])]);
    assert_eq!(notes("a.csv", airline, &labelled())[1], "skipped 2 rows without a label, the first at line 4");
    check(&labelled(), &[("a.csv", "text,label\na,\n", &["fatal 0"])]);
}

#[test]
fn a_wide_table_has_a_column_for_each_topic() {
    let rows: &[&str] = &["a[food positive]", "b[food neutral][service negative]", "c"];
    check(
        &labelled(),
        &[
            ("a.csv", "text,food,service\na,Positive,\nb,neutral,neg\nc,none,\n", rows),
            ("a.csv", "id,text,food_sentiment,service_sentiment\n1,a,1,-2\n2,b,0,-1\n3,c,-2,-2\n", rows),
            (
                "a.csv",
                "text,overall,food,price\na,pos,pos,\nb,neg,,neg\n",
                &["a=pos[food positive]", "b=neg[price negative]"],
            ),
            ("a.csv", "text,label,ann,bob\na,pos,pos,neg\nb,neg,neg,neg\n", &["a=pos", "b=neg"]),
            ("a.csv", "text,label,verified,gift\na,pos,1,\nb,neg,0,1\n", &["a=pos", "b=neg"]),
        ],
    );
}

#[test]
fn prices_and_versions_are_no_dates() {
    let document = document("a.csv", "a,b,text\n45000,1.2.10,Too small\n45600,1.2.11,Fits well\n");
    assert_eq!(document.proposal.date, None);
}

#[test]
fn spellings_of_a_group_are_one() {
    let Groups { sizes, of_row } = Groups::new(&["Lamp", "MUG.", "Mug", "", " Mug ", "Ｍug"]);
    assert_eq!(sizes, [("Mug".into(), 4), ("Lamp".into(), 1), (String::new(), 1)]);
    assert_eq!(of_row, [1, 0, 0, 2, 0, 0]);
}
