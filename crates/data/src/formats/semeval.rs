//! Reads the XML of SemEval-2014 Task 4 (Pontiki et al.), which MAMS also uses.

use roxmltree::{Document, Node};

use super::Opened;
use crate::columns::fields;
use crate::error::{Error, Result};
use crate::input::lines::Lines;
use crate::{Aspect, Options, Row};

const EXPECTED: &str = "SemEval-2014 XML has <sentence> elements with <text> and <aspectTerms>";

pub(crate) fn open(mut lines: Lines, options: &Options) -> Result<Opened> {
    let (mut xml, mut line_starts) = (String::new(), Vec::new());
    while let Some(line) = lines.next()? {
        line.check()?;
        line_starts.push(xml.len());
        // XML allows nothing before its declaration, not even a blank line.
        xml.push_str(if xml.is_empty() { line.text.trim_start() } else { &line.text });
        if !xml.is_empty() {
            xml.push('\n');
        }
    }
    let skipped = line_starts.partition_point(|&start| start == 0).saturating_sub(1);
    let document = Document::parse(&xml).map_err(|error| {
        Error::fatal(error.pos().row as usize + skipped, format!("the XML is not well formed: {error}; {EXPECTED}"))
    })?;
    let has = |tag| elements(document.root(), tag).next().is_some();
    if !has("sentence") || has("Opinion") {
        return Err(Error::file(format!("this XML has another layout; {EXPECTED}")));
    }
    // Terms and categories are two tasks. Categories are read only from a file that has no terms.
    let tag = if has("aspectTerm") || !has("aspectCategory") { "aspectTerm" } else { "aspectCategory" };
    let annotated = has(tag);

    let row = |sentence: Node| {
        let line = line_starts.partition_point(|&start| start <= sentence.range().start);
        let text = elements(sentence, "text").next().map(content);
        let cells = vec![sentence.attribute("id").unwrap_or_default().to_owned(), text.clone().unwrap_or_default()];
        let bad = |message: String| Error::row(line, message, cells.clone());
        let text = text.ok_or_else(|| bad(format!("the sentence has no <text>; {EXPECTED}")))?;
        let aspects: Result<Vec<_>, _> = elements(sentence, tag).map(|node| aspect(node, options.labelled)).collect();
        let aspects = Some(aspects.map_err(bad)?).filter(|_| annotated);
        Ok(Row { line, text, aspects, cells, ..Row::default() })
    };
    let mut rows = elements(document.root(), "sentence").map(row).collect::<Vec<_>>().into_iter();
    Ok(Opened::rows(vec!["id".into(), "text".into()], move || rows.next().transpose()))
}

fn elements<'a, 'input>(parent: Node<'a, 'input>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'input>> {
    parent.descendants().filter(move |node| node.tag_name().name() == tag)
}

/// All of an element's text, which a comment may split.
fn content(node: Node) -> String {
    node.descendants().filter(Node::is_text).filter_map(|node| node.text()).collect()
}

fn aspect(node: Node, labelled: bool) -> Result<Aspect, String> {
    let term = node.attribute("term").or(node.attribute("category")).ok_or("an aspect needs a term or a category")?;
    let offset = |name| node.attribute(name).map(|value| value.trim().parse::<usize>());
    let span = match (offset("from"), offset("to")) {
        (None, None) => None,
        (Some(Ok(from)), Some(Ok(to))) if from <= to => Some(from..to),
        _ => return Err(format!("\"from\" and \"to\" of {term:?} are not a span; give two whole numbers in order")),
    };
    let label = node.attribute("polarity").filter(|_| labelled).and_then(fields::filled);
    Ok(Aspect { term: term.to_owned(), span, label, opinions: None })
}
