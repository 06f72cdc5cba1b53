// What wasm-bindgen generates for `crates/data-wasm`. `vite.config.ts` says where the files are.

declare module "reader:bindings" {
  export default function start(options: { module_or_path: string }): Promise<unknown>;

  /** Its strings, but for names and cells, are JSON in the shapes of `reader-types.ts`. So is what it throws. */
  export class Table {
    constructor(bytes: Uint8Array, name: string, options: string);
    info(): string;
    line(row: number): number;
    cell(row: number, column: number): string;
    posts(text: number, titles: Uint32Array): string;
    dates(column: number, order: string): string;
    groups(column: number): string;
    csv(added: string): Uint8Array<ArrayBuffer>;
    xlsx(added: string): Uint8Array<ArrayBuffer>;
    free(): void;
  }
}

declare module "reader:wasm?url" {
  const url: string;
  export default url;
}
