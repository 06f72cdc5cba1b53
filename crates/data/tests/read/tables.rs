use undertone_data::{Format, Options};

use crate::{check, first_error, labelled, read, show};

#[test]
fn the_way_a_table_is_saved_makes_no_difference() {
    let rows: &[&str] = &["Good, very=pos", "Bad=neg"];
    let files = [
        ("a.csv", "text,label\n\"Good, very\",pos\nBad,neg"),
        ("a.CSV", "\u{feff} Text ;LABEL\r\nGood, very; pos \r\n\r\n;\r\nBad;neg\r\n"),
        ("a.csv", "text|label\rGood, very|pos\rBad|neg\r"),
        ("a.csv", "sep=;\ntext;label\nGood, very;pos\nBad;neg\n"),
        ("a.csv", "Reviews\nExported,today\n\ntext,label\n\"Good, very\",pos\nBad,neg\n"),
        ("a.csv", "Reviews,,\nid,text,label\n1,\"Good, very\",pos\nid,text,label\n2,Bad,neg\n"),
        ("a.csv", "label, text\npos, \"Good, very\" \nneg,Bad\n"),
        ("a.csv", "text,label,\n\"Good, very\",pos,\nBad,neg\n"),
        ("a.csv", "text,label,note\n\"Good, very\",pos\nBad,neg,x\n"),
        ("a.tsv", "评论内容\t情感\nGood, very\tpos\nBad\tneg\n"),
        ("a.txt", "Bình luận;Nha\u{303}n\nGood, very;pos\nBad;neg\n"),
    ];
    check(&labelled(), &files.map(|(name, content)| (name, content, rows)));
}

#[test]
fn columns_are_found_by_name_or_by_content() {
    check(
        &labelled(),
        &[
            ("a.csv", "review,body\n4,Nice\n5,Fine\n", &["fatal 0"]),
            ("a.csv", "no,said,kind\n1,I paid it twice,A\n2,It will not start,B\n3,Hm,A\n4,Eh,B", {
                &["I paid it twice=A", "It will not start=B", "Hm=A", "Eh=B"]
            }),
            ("a.csv", "1,I like it\n0,I hate it\n1,It is fine\n", &["I like it=1", "I hate it=0", "It is fine=1"]),
            ("a.csv", "text,category,rating\na,books,4\nb,toys,\"4,0\"\nc,toys,1 star\n", &["a*4", "b*4", "c*1"]),
            ("a.csv", "text,rating\na,4.0\nb,4.5\nc,10\nd,\n", &["a*4", "bad 3", "bad 4"]),
            ("a.csv", "text,rating\na,Good\nb,Bad\n", &["a=Good", "b=Bad"]),
            ("a.csv", "text,label,score\na,4,0.9\n", &["a=4"]),
            ("a.csv", "text,stars\na,５\nb,2E+00\nc,★★★☆☆\nd,NaN\n", &["a*5", "b*2", "c*3", "bad 5"]),
            ("a.csv", "label, text\nto\u{302}\u{301}t, a\n", &["a=tốt"]),
            ("a.csv", "text,label,rating\na,pos,9\nb,neg,2\n", &["a=pos", "b=neg"]),
            ("a.csv", "text,label,stars\na,pos,5\n", &["a=pos*5"]),
            ("a.csv", "text,label\n,pos\na,\n", &["=pos"]),
        ],
    );
}

#[test]
fn no_text_is_lost_in_silence() {
    check(
        &Options::default(),
        &[
            ("a.csv", "id,text\n1,Good, very\n2,Bad\n", &["bad 2", "Bad"]),
            ("a.csv", "text,n\nBad,1\nGood, very,\n", &["Bad", "bad 3"]),
            ("a.csv", "id,text,n\n1,Good\nvery,7\n2,Bad,8\n", &["bad 2", "bad 3", "Bad"]),
            ("a.csv", "id,text\n1,ok\n2,\"Good\n3,Bad\n", &["ok", "fatal 3"]),
            ("a.csv", "id,text\n1,\"Good\n2,ok\n3,\"Bad\"\n", &["bad 2", "ok", "Bad"]),
            ("a.csv", "id,text\r\n1,\"a\r\n\r\n\"\"b\"\"\"\r\n2,x,y\r\n", &["a\n\n\"b\"", "bad 5"]),
            ("a.csv", "id,text\n1,\"Best\" is a stretch\n2,5\" screen\n", &["\"Best\" is a stretch", "5\" screen"]),
            ("a.tsv", "id\ttext\n1\t\"Good\n2\tBad\n", &["\"Good", "Bad"]),
            ("a.csv", "text\nGood, very\n\"Bad, so\"\n", &["Good, very", "Bad, so"]),
            ("a.csv", "Good, I like it\nBad, I hate it\n", &["Good, I like it", "Bad, I hate it"]),
            ("a.csv", "text,label\n", &[]),
            ("a.csv", "", &[]),
        ],
    );
    assert_eq!(first_error("a.csv", "id,text\n1,a,b\n", &Options::default()).cells(), ["1", "a", "b"]);
}

#[test]
fn careless_quotes_neither_merge_nor_cut_rows() {
    check(
        &Options::default(),
        &[
            ("a.csv", "id,text\n1,\"Good\n2,Bad, so bad\n3,Only 12\"\n", &["bad 2", "bad 3", "Only 12\""]),
            ("a.csv", "text,kind\nok,a\n\"Good,a\nBad,b\nOnly 12\",a\n", &["ok", "bad 3", "Bad", "Only 12\""]),
            ("a.tsv", "text\tkind\n\"Good\ta\nOnly 12\"\tb\n", &["\"Good", "Only 12\""]),
            ("a.csv", "id,text\n1,\"He said \"no\", and left\"\n2,ok\n", &["He said \"no\", and left", "ok"]),
            ("a.csv", "text,id\n\"A \\\"no\\\", then \\\"yes\\\"\",1\n", &["A \"no\", then \"yes\""]),
            ("a.csv", "id,text\n1,\"Just 15\\\", sadly\"\n2,ok\n", &["Just 15\", sadly", "ok"]),
            ("a.csv", "id,text\n1,\"Best\" is \"a stretch\"\n", &["\"Best\" is \"a stretch\""]),
            // Valid CSV stays as it is.
            ("a.csv", "id,text\n1,\"C:\\\"\n2,\"Good\nvery, very\"\n", &["C:\\", "Good\nvery, very"]),
            ("a.csv", "text,kind\n\"đẹp,nhanh\nok\",a\n", &["đẹp,nhanh\nok"]),
        ],
    );
}

#[test]
fn a_file_that_is_no_text_gets_one_refusal() {
    let parquet = [b"PAR1\x15\x04\x15\n".as_slice(), &b"a review\n\x08\0\0\0".repeat(50)].concat();
    let files: [(&[u8], &str); 5] = [
        (&parquet, "Parquet"),
        (&parquet[4..], "not text"),
        (b"\x1f\x8b\x08\0\0\0\0\0", "not text"),
        (b"%PDF-1.7\n%\xe2\xe3\n", "not text"),
        (b"<!DOCTYPE html>\n<p>Sign in</p>", "web page"),
    ];
    for (content, cause) in files {
        let rows = read("reviews", content, &Options::default());
        assert!(matches!(&rows[..], [Err(error)] if error.to_string().contains(cause)), "{rows:?}");
    }
}

#[test]
fn a_table_wider_than_excel_is_refused() {
    let error = first_error("a.csv", "text,".to_owned() + &"x,".repeat(20_000), &Options::default());
    assert!(error.to_string().contains("more than 16384 columns"), "{error}");
}

#[test]
fn flags_settle_what_is_ambiguous() {
    let content = "pros,cons,team,mood\nit is fast,it is loud,a,x\nit is small,it is hot,b,y\n";
    let message = first_error("a.csv", content, &labelled()).to_string();
    assert!(message.ends_with("a.csv: the text column could be any of \"pros\", \"cons\"; name one with --column"));
    let options = Options { text_column: Some("CONS".into()), ..labelled() };
    assert!(first_error("a.csv", content, &options).to_string().ends_with("\"mood\"; name one with --label-column"));
    let options = Options { label_column: Some("mood".into()), ..options };
    check(&options, &[("a.csv", content, &["it is loud=x", "it is hot=y"])]);
    let options = Options { input_format: Some(Format::Lines), ..Options::default() };
    check(&options, &[("a.csv", "id,text\n", &["id,text"])]);
}

#[test]
fn an_encoding_is_named_and_never_guessed() {
    let gbk = b"id,text\n1,ok\n2,\xBA\xC3\n";
    let message = first_error("a.csv", gbk, &Options::default()).to_string();
    assert!(message.contains("line 3") && message.contains("--encoding"), "{message}");
    let options = Options { encoding: Some("gbk".into()), ..Options::default() };
    assert_eq!(show(&read("a.csv", gbk, &options)[1]), "好");
    assert_eq!(show(&read("a.txt", b"ok\n\xBA", &options)[1]), "bad 2");
    assert_eq!(show(&read("a.txt", b"\xFF\xFEo\0k\0", &Options::default())[0]), "ok");
    assert!(first_error("a.txt", b"o\0k\0", &Options::default()).to_string().contains("--encoding utf-16le"));
}
