// Generated from Rust's types. Do not edit: see crates/undertone/src/typescript.rs.

/**
 * The kind of an [`Error`]. Its kebab-case name is the `code` that callers see.
 */
export type EngineErrorCode = "not-a-model" | "damaged-model" | "unsupported-model" | "unsupported-task" | "invalid-input" | "text-too-long" | "too-many-aspects" | "history-too-long" | "invalid-image" | "image-too-large" | "language-unavailable" | "invalid-taught" | "backend-unavailable" | "backend-failed";

/**
 * What a model can do.
 */
export type ModelInfo = { 
/**
 * The labels of `sentiment`, or of `aspects` in a model without it.
 */
labels: Array<string>, 
/**
 * −1, 0 or 1 for each of those that is a polarity or a number of stars.
 */
polarities: { [key in string]: number }, 
/**
 * The verbs that it answers.
 */
tasks: Array<string>, 
/**
 * The languages of its training data.
 */
languages: Array<string>, 
/**
 * Whether it reads pictures.
 */
pictures: boolean, 
/**
 * The id of the core whose add-on of each kind it takes: its own, or that of the model it was tuned from.
 */
cores: { picture: string, sarcasm: string }, 
/**
 * The languages that it reads with a pack.
 */
packs: Array<string>, 
/**
 * The id of its word embeddings, by which packs name it.
 */
words: string, };

/**
 * A text, and what to judge in it.
 */
export type EnginePost = { 
/**
 * The text.
 */
text: string, 
/**
 * Its title, which is read before the text. Offsets never point into it.
 */
title?: string, 
/**
 * The aspects to judge. Left out, the model finds them.
 */
aspects?: Array<AspectQuery>, 
/**
 * For sarcasm: the earlier turns or the headline, oldest first.
 */
context?: Array<string>, 
/**
 * For sarcasm: other comments by its author.
 */
authorHistory?: Array<string>, 
/**
 * For sarcasm: other comments from its forum.
 */
forumHistory?: Array<string>, };

/**
 * An aspect to judge.
 * It is a name, which need not stand in the text, or a span of the text.
 */
export type AspectQuery = string | { 
/**
 * If given, what the offsets must select.
 */
term?: string, 
/**
 * First offset, in UTF-16 code units.
 */
start: number, 
/**
 * One past the last.
 */
end: number, };

/**
 * Options of one call.
 */
export type EngineOptions = { 
/**
 * Also judge each sentence.
 */
sentences: boolean, 
/**
 * Also weigh each word.
 */
explain: boolean, };

/**
 * A label with the evidence for it.
 */
export type Verdict = { 
/**
 * The likeliest class, `"unknown"` or `"absent"`.
 */
label: string, 
/**
 * P(positive) − P(negative), where the classes are polarities or stars.
 * null for other classes, and without probabilities.
 */
score: number | null, 
/**
 * Each class's probability, in the model's order.
 * null for `"unknown"` and `"absent"`.
 */
probabilities: Record<string, number> | null, };

/**
 * A part of the caller's string.
 */
export type Span = { 
/**
 * What the offsets select.
 */
text: string, 
/**
 * First offset.
 */
start: number, 
/**
 * One past the last.
 */
end: number, };

/**
 * A sentence judged on its own.
 */
export type Sentence = { 
/**
 * What the offsets select.
 */
text: string, 
/**
 * First offset.
 */
start: number, 
/**
 * One past the last.
 */
end: number, 
/**
 * The likeliest class, `"unknown"` or `"absent"`.
 */
label: string, 
/**
 * P(positive) − P(negative), where the classes are polarities or stars.
 * null for other classes, and without probabilities.
 */
score: number | null, 
/**
 * Each class's probability, in the model's order.
 * null for `"unknown"` and `"absent"`.
 */
probabilities: Record<string, number> | null, };

/**
 * A word and its pull on the result.
 */
export type Word = { 
/**
 * The log-odds that it carries in its context: of positive against negative, or, where the classes are no
 * polarities, of the text's label against the rest.
 */
weight: number, 
/**
 * What the offsets select.
 */
text: string, 
/**
 * First offset.
 */
start: number, 
/**
 * One past the last.
 */
end: number, };

/**
 * A part of a picture, in its own pixels.
 */
export type Region = { 
/**
 * The left edge.
 */
x: number, 
/**
 * The top edge.
 */
y: number, 
/**
 * Its width.
 */
width: number, 
/**
 * Its height.
 */
height: number, 
/**
 * Its share of the attention that the question paid to all regions.
 */
weight: number, };

/**
 * The answer of `sentiment`.
 */
export type Sentiment = { 
/**
 * Each sentence, if asked for.
 */
sentences?: Array<Sentence>, 
/**
 * Whether one sentence is clearly positive and another clearly negative, if sentences were asked for.
 */
mixed?: boolean, 
/**
 * Each word's weight, if asked for.
 */
words?: Array<Word>, 
/**
 * Where the model looked, if it judged a picture too.
 * Heaviest first.
 */
regions?: Array<Region>, 
/**
 * The likeliest class, `"unknown"` or `"absent"`.
 */
label: string, 
/**
 * P(positive) − P(negative), where the classes are polarities or stars.
 * null for other classes, and without probabilities.
 */
score: number | null, 
/**
 * Each class's probability, in the model's order.
 * null for `"unknown"` and `"absent"`.
 */
probabilities: Record<string, number> | null, 
/**
 * The ISO 639-1 code of its language; null without letters, and in a language that the model lacks.
 */
language: string | null, 
/**
 * Why the label is `"unknown"`.
 */
reason?: Reason, };

/**
 * One judged aspect.
 */
export type Aspect = { 
/**
 * What the offsets select, or the name that was asked where there are none.
 */
term: string, 
/**
 * The name that was asked, if any. It differs from `term` when the text spells it in another way.
 */
name?: string, 
/**
 * First offset; null for an aspect that is implied, absent or in the title.
 */
start: number | null, 
/**
 * One past the last.
 */
end: number | null, 
/**
 * The words that carry its sentiment.
 */
opinions: Array<Span>, 
/**
 * For a topic that is present: the clause that shows it best.
 */
clause?: Span, 
/**
 * Where the model looked, if it judged a picture too.
 * Heaviest first.
 */
regions?: Array<Region>, 
/**
 * The likeliest class, `"unknown"` or `"absent"`.
 */
label: string, 
/**
 * P(positive) − P(negative), where the classes are polarities or stars.
 * null for other classes, and without probabilities.
 */
score: number | null, 
/**
 * Each class's probability, in the model's order.
 * null for `"unknown"` and `"absent"`.
 */
probabilities: Record<string, number> | null, };

/**
 * The answer of `aspects`.
 */
export type Aspects = { 
/**
 * In the order asked, or in the text's order when the model found them.
 */
aspects: Array<Aspect>, 
/**
 * The ISO 639-1 code of its language; null without letters, and in a language that the model lacks.
 */
language: string | null, 
/**
 * Why the label is `"unknown"`.
 */
reason?: Reason, };

/**
 * The answer of `sarcasm`.
 */
export type Sarcasm = { 
/**
 * `sincere`, `sarcastic` or `"unknown"`.
 */
label: string, 
/**
 * Each label's probability.
 * null for `"unknown"`.
 */
probabilities: Record<string, number> | null, 
/**
 * The ISO 639-1 code of its language; null without letters, and in a language that the model lacks.
 */
language: string | null, 
/**
 * Why the label is `"unknown"`.
 */
reason?: Reason, };

/**
 * The answer of `classify`.
 */
export type Classification = { 
/**
 * The likeliest of the taught labels and `"other"`, or `"unknown"`.
 */
label: string, 
/**
 * The probability of each of those.
 * null for `"unknown"`.
 */
probabilities: Record<string, number> | null, 
/**
 * The ISO 639-1 code of its language; null without letters, and in a language that the model lacks.
 */
language: string | null, 
/**
 * Why the label is `"unknown"`.
 */
reason?: Reason, };

/**
 * What a text is written in, or why it cannot be read.
 */
export type Legibility = { 
/**
 * The ISO 639-1 code of its language; null without letters, and in a language that the model lacks.
 */
language: string | null, 
/**
 * Why the label is `"unknown"`.
 */
reason?: Reason, };

/**
 * Why a text was not judged.
 */
export type Reason = "empty" | "language";

/**
 * A post's sentiment, topics and telling clauses. It depends on no other post.
 */
export type Finding = { 
/**
 * As in `sentiment`.
 */
label: string, 
/**
 * As in `sentiment`.
 */
score: number | null, 
/**
 * What those mean.
 */
tone: Tone, 
/**
 * The topics that it speaks of.
 */
mentions: Array<Mention>, 
/**
 * The clauses that complain or praise, in the text's order.
 */
clauses: Array<Clause>, 
/**
 * What taught labels and corrections are applied to. null if it was not read, or the model has no `embed`.
 */
gist: Gist | null, 
/**
 * The ISO 639-1 code of its language; null without letters, and in a language that the model lacks.
 */
language: string | null, 
/**
 * Why the label is `"unknown"`.
 */
reason?: Reason, };

/**
 * Enough of a post to judge it again after a correction, without its text.
 */
export type Gist = { 
/**
 * A hash of its text, by which a mark finds it again.
 */
key: number, 
/**
 * The direction of its embedding, in signed bytes.
 */
meaning: Uint8Array, 
/**
 * How likely it is negative, neutral and positive.
 */
tones: [number, number, number], 
/**
 * For each of its `aspects`, how likely it complains of that.
 */
complaints: Array<number>, };

/**
 * What a verdict means for good or bad.
 */
export type Tone = "negative" | "neutral" | "positive";

/**
 * What a post says of a topic.
 */
export type Mention = { 
/**
 * The topic's index among the post's `aspects`.
 */
topic: number, 
/**
 * As in `aspects`.
 */
tone: Tone, 
/**
 * How strongly, from 0 to 1.
 */
strength: number, 
/**
 * For a complaint, the clause that shows it best.
 */
clause: Excerpt | null, };

/**
 * A clause that complains or praises.
 */
export type Clause = { 
/**
 * Its words.
 */
excerpt: Excerpt, 
/**
 * Negative or positive.
 */
tone: Tone, 
/**
 * The probability of that tone.
 */
strength: number, 
/**
 * From about −0.5 for a clause that names a matter, as "the battery drains" does, to 0.5 for "never again".
 */
vagueness: number, 
/**
 * What it is about: the direction of its embedding, in signed bytes.
 */
meaning: Uint8Array, };

/**
 * Some words of a post.
 */
export type Excerpt = { 
/**
 * As they are written.
 */
text: string, 
/**
 * Where they are in the post's text; null in its title.
 */
offsets: { start: number, end: number } | null, };
