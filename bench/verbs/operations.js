export const TOPICS = ["price", "delivery", "packaging", "service", "durability", "design"];

/** Each verb and option: as the package takes it, and as the command's flags. */
export const OPERATIONS = {
  sentiment: { verb: "sentiment" },
  sentences: { verb: "sentiment", options: { sentences: true }, flags: ["--sentences"] },
  explain: { verb: "sentiment", options: { explain: true }, flags: ["--explain"] },
  picture: { verb: "sentiment", picture: true },
  "found aspects": { verb: "aspects" },
  "6 topics": { verb: "aspects", fields: { aspects: TOPICS }, flags: ["--aspects", TOPICS.join(",")] },
  sarcasm: { verb: "sarcasm" },
  embed: { verb: "embed" },
};
