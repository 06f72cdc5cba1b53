// What wasm-bindgen generates for `crates/data-wasm`. `vite.config.ts` says where the files are.

declare module "reader:bindings" {
  export default function start(options: { module_or_path: string }): Promise<unknown>;

  /** Its strings, but for names, are JSON in the shapes of `reader-types.ts`. So is what it throws. */
  export class Table {
    constructor(bytes: Uint8Array, name: string, options: string);
    info(): string;
    line(row: number): number;
    posts(text: number, titles: Uint32Array): string;
    dates(column: number, order: string): string;
    groups(column: number): string;
    csv(added: string): Uint8Array<ArrayBuffer>;
    xlsx(added: string, sheet: string): Uint8Array<ArrayBuffer>;
    free(): void;
  }

  export class Analysis {
    constructor(topics: string[], taught?: Uint8Array);
    topics(): string[];
    taught(lessons: string): Uint8Array<ArrayBuffer>;
    mostTelling(lessons: string, topic: string | null): number | undefined;
    static open(json: string): Analysis;
    push(result: unknown): void;
    repeat(row: number): void;
    place(places: string): void;
    report(lessons: string, edits: string, group: string | null): string;
    free(): void;
  }
}

declare module "reader:wasm?url" {
  const url: string;
  export default url;
}
