/** The form under which two spellings of a name count as one. */
export const foldName = (name: string) => name.normalize("NFKC").trim().replace(/\s+/g, " ").toLowerCase();

/** The distinct names in a list that was typed with commas, in any script. */
export function splitNames(list: string): string[] {
  const names = list.split(/[,;，；、،؛\n]/).map((name) => name.trim());
  const folded = names.map(foldName);
  return names.filter((name, index) => name !== "" && folded.indexOf(foldName(name)) === index);
}
