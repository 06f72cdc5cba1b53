// The public types. Those of results come from Rust, by way of `engine-types.ts` and `report-types.ts`.

import type {
  AspectQuery,
  Aspects,
  Classification,
  EngineErrorCode,
  EnginePost,
  Finding,
  Sarcasm,
  Sentiment,
} from "./engine-types.js";
import type { Report } from "./report-types.js";

export type {
  Aspect,
  AspectQuery,
  Aspects,
  Classification,
  Clause,
  Excerpt,
  Finding,
  Gist,
  Legibility,
  Mention,
  Reason,
  Region,
  Sarcasm,
  Sentence,
  Sentiment,
  Span,
  Tone,
  Verdict,
  Word,
} from "./engine-types.js";
export type * from "./report-types.js";

/** Why a call failed. The codes are stable; the messages are for people. */
export type ErrorCode =
  | EngineErrorCode
  | "aborted"
  | "disposed"
  | "download-failed"
  | "engine-crashed"
  | "invalid-option"
  | "model-too-large";

/** Stands in a batch's results in the place of a post that could not be read. */
export interface Failure {
  /** `language` names the pack that the post needs, where that could not be had. */
  error: { code: ErrorCode; message: string; language?: string };
}

/** How much of a file has arrived, in bytes. `total` is 0 for as long as it is not known. */
export interface LoadProgress {
  file: string;
  loaded: number;
  total: number;
}

/** A model file: its URL, its path (Node) or its contents. */
export type ModelSource = string | URL | Blob | ArrayBuffer | ArrayBufferView;

export type Backend = "cpu" | "webgpu";

export interface LoadOptions {
  /** Default: the package's own model. */
  model?: ModelSource;
  /** A named backend that cannot start rejects. Default: `"auto"`, which sends each call where it measures faster. */
  backend?: "auto" | Backend;
  /** The most workers to use; 0 runs on the calling thread. Default: one, and up to four while a large batch runs. */
  workers?: number;
  /**
   * ISO 639-1 codes. Their packs are fetched now, and no others later: a post that needs another is an error.
   * Default: each pack is fetched on its first use, which tells the host that language.
   */
  languages?: readonly string[];
  /** Also called later, for an add-on or a pack that is fetched on its first use. */
  onProgress?: (progress: LoadProgress) => void;
  signal?: AbortSignal;
}

export interface CallOptions<Result> {
  /** Rejects the call and drops its remaining work. */
  signal?: AbortSignal;
  /** Counts posts. */
  onProgress?: (progress: { done: number; total: number }) => void;
  /** Called once for each post as its result arrives, which with several workers is not in order. */
  onResult?: (result: Result | Failure, index: number) => void;
}

export interface SentimentOptions extends CallOptions<Sentiment> {
  /** Adds `sentences` and `mixed` to the result. */
  sentences?: boolean;
  /** Adds `words` to the result. */
  explain?: boolean;
}

/** A picture file's contents or, in a browser, anything that a canvas can draw. */
export type ImageSource = ArrayBuffer | ArrayBufferView | ImageBitmapSource;

export interface PostFields extends Pick<EnginePost, "text" | "title"> {
  /** For `sentiment` and `aspects`. A model without `pictures` refuses the post. */
  image?: ImageSource;
  /** The aspects to judge, one result each. Left out, the model finds them. */
  aspects?: readonly AspectQuery[];
  /** For sarcasm: the earlier turns or the headline, oldest first. */
  context?: string | readonly string[];
  /** For sarcasm: other comments by this author. */
  authorHistory?: string | readonly string[];
  /** For sarcasm: other comments from this forum. */
  forumHistory?: string | readonly string[];
}

export type Post = string | PostFields;

/** What a post means, as a vector of length 1. Null where there is nothing to read. */
export type Embedding = Float32Array | null;

/** Takes a post or an array of posts and answers in kind, in order. */
export interface Verb<Result, Options = CallOptions<Result>> {
  (post: Post, options?: Options): Promise<Result>;
  (posts: readonly Post[], options?: Options): Promise<(Result | Failure)[]>;
}

/** A text with the label that it should get. */
export interface Example extends Pick<EnginePost, "text" | "title"> {
  label: string;
}

export type TeachOptions = Pick<CallOptions<never>, "signal" | "onProgress">;

export interface Taught {
  /** The file to keep. It holds the labels' names, and none of the texts. */
  bytes: Uint8Array<ArrayBuffer>;
  /** In the order of their first examples. */
  labels: string[];
  /** The share of examples that got their own label while they were held out, from 0 to 1. */
  accuracy: number;
  /** The indices of the examples that had nothing to read, or were in a language that the model lacks. */
  skipped: number[];
}

/** What `teach` gave, or its file: its contents, its URL or its path (Node). */
export type TaughtSource = Pick<Taught, "bytes"> | ModelSource;

export interface ClassifyOptions extends CallOptions<Classification> {
  taught: TaughtSource;
}

export interface ReviewFields extends Pick<EnginePost, "text" | "title"> {
  /** An ISO string counts on the day that it spells, and a `Date` on its day in UTC. */
  date?: Date | string | null;
  /** Its product, shop or the like. */
  group?: string | null;
}

/** A row of a report's input. */
export type Review = string | ReviewFields;

export interface ReportOptions extends Pick<CallOptions<never>, "signal" | "onProgress"> {
  /** Names whose complaints are counted beside the themes that are found. */
  topics?: readonly string[];
  /** Corrections that the page saved, or labels that `teach` gave, which are then counted as topics. */
  taught?: TaughtSource;
}

export interface Model {
  /** The backend that runs; under `"auto"`, the one that the latest call went to. */
  readonly backend: Backend;
  readonly labels: readonly string[];
  /** −1, 0 or 1 for each label that is a polarity or a number of stars. */
  readonly polarities: Readonly<Partial<Record<string, number>>>;
  /** The verbs that this model answers. The others reject with `"unsupported-task"`. */
  readonly tasks: readonly string[];
  readonly languages: readonly string[];
  /** Whether a post may have an `image`. */
  readonly pictures: boolean;
  readonly sentiment: Verb<Sentiment, SentimentOptions>;
  readonly aspects: Verb<Aspects>;
  readonly sarcasm: Verb<Sarcasm>;
  /** The dot product of two posts' vectors is their cosine: higher where they mean much the same. */
  readonly embed: Verb<Embedding>;
  /** Learns labels from a few examples of each. It needs `classify` among the `tasks`. */
  readonly teach: (examples: readonly Example[], options?: TeachOptions) => Promise<Taught>;
  /** Gives a post one of the taught labels, or `"other"`. */
  readonly classify: {
    (post: Post, options: ClassifyOptions): Promise<Classification>;
    (posts: readonly Post[], options: ClassifyOptions): Promise<(Classification | Failure)[]>;
  };
  /** What `report` reads in a post, in one pass: its sentiment, the topics in its `aspects`, and its telling clauses. */
  readonly findings: Verb<Finding>;
  /** Ranks what the reviews complain of, with quotes and trends. It needs `sentiment` and `embed` among the `tasks`. */
  readonly report: (rows: readonly Review[], options?: ReportOptions) => Promise<Report>;
  /** Ends the workers, frees the GPU's memory and rejects pending calls. May be called twice. */
  readonly dispose: () => void;
}
