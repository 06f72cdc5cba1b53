// The topics to look for, as typed. They are remembered for the next file.

import { words } from "../i18n/index.js";
import { splitNames } from "../names.js";
import { remembered } from "../preferences.js";

export const PRESETS = ["shop", "restaurant", "hotel", "app"] as const;

export const topicList = remembered("topics", words.value.presets.shop.topics);

// A preset that was not edited follows the interface's language.
let before = words.value;
words.subscribe((after) => {
  const preset = PRESETS.find((each) => before.presets[each].topics === topicList.peek());
  if (preset) topicList.value = after.presets[preset].topics;
  before = after;
});

/** A theme's name may hold commas, which would make several topics of it. */
const asTopic = (name: string) => splitNames(name).join(" ");

export function addTopic(name: string) {
  topicList.value = splitNames(`${topicList.value},${asTopic(name)}`).join(", ");
}

export function removeTopic(name: string) {
  topicList.value = splitNames(topicList.value)
    .filter((each) => each !== asTopic(name))
    .join(", ");
}
