/** Why a call failed. The codes are stable; the messages are for people. */
export type ErrorCode =
  | "aborted"
  | "backend-failed"
  | "backend-unavailable"
  | "damaged-model"
  | "disposed"
  | "download-failed"
  | "engine-crashed"
  | "history-too-long"
  | "image-too-large"
  | "invalid-image"
  | "invalid-input"
  | "invalid-option"
  | "model-too-large"
  | "not-a-model"
  | "text-too-long"
  | "too-many-aspects"
  | "unsupported-model"
  | "unsupported-task";

/** Stands in a batch's results in the place of a post that could not be read. */
export interface Failure {
  error: { code: ErrorCode; message: string };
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
  /** Also called later, for an add-on that is fetched on its first use. */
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

/** An aspect to judge: a name, which need not stand in the text, or a span of the text. */
export type AspectQuery = string | { term?: string; start: number; end: number };

/** A picture file's contents or, in a browser, anything that a canvas can draw. */
export type ImageSource = ArrayBuffer | ArrayBufferView | ImageBitmapSource;

export interface PostFields {
  text: string;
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

/** A piece of the caller's own string: `post.slice(start, end) === text`. */
export interface Span {
  text: string;
  start: number;
  end: number;
}

export interface Verdict {
  /** One of the model's labels; `"unknown"` if there was nothing to read; `"absent"` for an aspect not spoken of. */
  label: string;
  /** P(positive) − P(negative). Null without probabilities, and for labels that are neither polarities nor stars. */
  score: number | null;
  /** By label. Null for `"unknown"` and `"absent"`. */
  probabilities: Record<string, number> | null;
}

/** A box in the upright picture's own pixels. */
export interface Region {
  x: number;
  y: number;
  width: number;
  height: number;
  /** Its share of the attention that was paid to all regions. */
  weight: number;
}

export interface Sentiment extends Verdict {
  sentences?: (Span & Verdict)[];
  /** Whether one sentence is clearly positive and another clearly negative. */
  mixed?: boolean;
  /** A weight above zero pulled towards positive or, with labels that are no polarities, towards `label`. */
  words?: (Span & { weight: number })[];
  /** Where the model looked, heaviest first, if it judged a picture too. */
  regions?: Region[];
}

export interface Aspect extends Verdict {
  /** What the offsets select, or the name that was asked where there are none. */
  term: string;
  /** The name that was asked, if any. The text may spell it in another way. */
  name?: string;
  /** Null, like `end`, for an aspect that is only implied, or absent. */
  start: number | null;
  end: number | null;
  opinions: Span[];
  /** Where the model looked, heaviest first, if it judged a picture too. */
  regions?: Region[];
}

export interface Aspects {
  aspects: Aspect[];
}

export type Sarcasm = Omit<Verdict, "score">;

/** Takes a post or an array of posts and answers in kind, in order. */
export interface Verb<Result, Options = CallOptions<Result>> {
  (post: Post, options?: Options): Promise<Result>;
  (posts: readonly Post[], options?: Options): Promise<(Result | Failure)[]>;
}

export interface Model {
  /** The backend that runs; under `"auto"`, the one that the latest call went to. */
  readonly backend: Backend;
  readonly labels: readonly string[];
  /** The verbs that this model answers. The others reject with `"unsupported-task"`. */
  readonly tasks: readonly string[];
  readonly languages: readonly string[];
  /** Whether a post may have an `image`. */
  readonly pictures: boolean;
  readonly sentiment: Verb<Sentiment, SentimentOptions>;
  readonly aspects: Verb<Aspects>;
  readonly sarcasm: Verb<Sarcasm>;
  /** Ends the workers, frees the GPU's memory and rejects pending calls. May be called twice. */
  readonly dispose: () => void;
}
